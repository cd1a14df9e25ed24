package source

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/compiler/internal/cachedir"
	"github.com/garboard/garboard/internal/memo"
)

const digestPrefix = "sha256:"

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return digestPrefix + hex.EncodeToString(sum[:])
}

func isDigest(text string) bool {
	digits, ok := strings.CutPrefix(text, digestPrefix)
	return ok && len(digits) == 2*sha256.Size && isHex(digits)
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// cache is a folder of downloads, or empty for none. It can only save time:
// what cannot be read or is damaged is a miss, and what cannot be written is dropped.
//
//	blobs/<sha256>    a chart, a file, a git pack or a pack's index
//	commits/<commit>  the digests of the pack that holds it, and of its index
//	names/<hash>      the lock entry that an input last resolved to
type cache string

const sourcesFolder = "sources"

// cachedName matches the names of garboard's files in those folders: a hash, or a file that was never finished.
var cachedName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64}|\.partial-[0-9]+)$`)

// Prune removes the downloads in a cache folder that were last used before a time, and returns their size.
func Prune(cacheDir string, before time.Time) (freed int64, err error) {
	dir := filepath.Join(cacheDir, sourcesFolder)
	for _, name := range []string{"blobs", "commits", "names"} {
		size, failure := cachedir.Folder{Path: filepath.Join(dir, name), Owns: cachedName.MatchString}.Prune(before)
		freed += size
		err = errors.Join(err, failure)
	}
	cachedir.RemoveIfEmpty(dir)
	return freed, err
}

func newCache(dir string) cache {
	if dir == "" {
		return ""
	}
	return cache(filepath.Join(dir, sourcesFolder))
}

func (c cache) load(wanted input, pinned pin) (content, bool) {
	if pinned.digest == "" {
		return content{}, false
	}
	if wanted.kind != gitKind {
		data, ok := c.blob(pinned.digest)
		return content{pin: pinned, data: data}, ok
	}
	objects, ok := c.pack(pinned.digest)
	if !ok {
		return content{}, false
	}
	commit, err := newSnapshot(objects, plumbing.NewHash(pinned.digest))
	return content{pin: pinned, snapshot: commit}, err == nil
}

func (c cache) store(found content) {
	if c == "" {
		return
	}
	if found.snapshot == nil {
		c.storeBlob(found.digest, found.data)
		return
	}
	if _, ok := c.pack(found.digest); ok {
		return
	}
	objects, err := found.snapshot.packed()
	if err != nil {
		return
	}
	dataDigest := digestOf(objects.data)
	indexDigest := digestOf(objects.index)
	c.storeBlob(dataDigest, objects.data)
	c.storeBlob(indexDigest, objects.index)
	c.write("commits", found.digest, []byte(dataDigest+" "+indexDigest))
}

func (c cache) pack(commit string) (*pack, bool) {
	dataDigest, indexDigest, _ := strings.Cut(string(c.read("commits", commit)), " ")
	data, hasData := c.blob(dataDigest)
	index, hasIndex := c.blob(indexDigest)
	if !hasData || !hasIndex {
		return nil, false
	}
	objects, err := openPack(data, index)
	return objects, err == nil
}

func (c cache) blob(digest string) ([]byte, bool) {
	if !isDigest(digest) {
		return nil, false
	}
	data := c.read("blobs", strings.TrimPrefix(digest, digestPrefix))
	return data, data != nil && digestOf(data) == digest
}

func (c cache) storeBlob(digest string, data []byte) {
	if _, ok := c.blob(digest); !ok {
		c.write("blobs", strings.TrimPrefix(digest, digestPrefix), data)
	}
}

func (c cache) remember(wanted input, pinned pin) {
	// The URL is left out, as its query may hold a token.
	entry := formatEntry(input{kind: wanted.kind}, pinned)
	c.write("names", nameOf(wanted), []byte(entry))
}

func (c cache) recall(wanted input) pin {
	if _, pinned, ok := parseEntry(string(c.read("names", nameOf(wanted)))); ok {
		return pinned
	}
	return pin{}
}

func nameOf(wanted input) string {
	key := memo.Key(string(wanted.kind), wanted.url, wanted.name, wanted.version)
	return hex.EncodeToString(key[:])
}

func (c cache) read(folder, name string) []byte {
	if c == "" {
		return nil
	}
	path := filepath.Join(string(c), folder, name)
	data, err := os.ReadFile(path)
	if err == nil {
		// Prune goes by this time.
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
	return data
}

func (c cache) write(folder, name string, data []byte) {
	if c != "" {
		// Private charts are kept here too.
		_ = writeAtomically(filepath.Join(string(c), folder, name), data, 0o600)
	}
}

// writeAtomically lets other processes see all of a file or none of it.
func writeAtomically(name string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(mode), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
