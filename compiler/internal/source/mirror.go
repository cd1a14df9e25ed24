package source

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/suggest"
)

// mirror is a folder that stands in for the network, or empty for none.
type mirror string

// mirrorNames returns where a mirror may hold an address. Vendor writes the
// first, which is legal on Windows and tells apart URLs that differ in their query.
func mirrorNames(a address) []string {
	inside := path.Clean("/" + a.url.Path)
	portable := path.Join(strings.ReplaceAll(a.url.Host, ":", "_"), inside)
	names := []string{portable, path.Join(a.url.Host, inside)}
	if a.url.RawQuery != "" {
		const digits = 12
		queryHash := strings.TrimPrefix(digestOf([]byte(a.url.RawQuery)), digestPrefix)
		names = slices.Insert(names, 0, portable+"@"+queryHash[:digits])
	}
	return names
}

// path returns the place of a name on disk, if it is inside the mirror.
func (m mirror) path(name string) (string, bool) {
	local, err := filepath.Localize(name)
	return filepath.Join(string(m), local), err == nil
}

// find returns the first of the names that exists.
func (m mirror) find(names []string) (string, bool) {
	for _, name := range names {
		if _, err := fs.Stat(os.DirFS(string(m)), name); err == nil {
			return name, true
		}
	}
	return "", false
}

func (m mirror) list(dir string) []string {
	entries, _ := fs.ReadDir(os.DirFS(string(m)), dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// nearName returns a hint with the name beside an absent one that is spelt nearly like it.
func (m mirror) nearName(name string) string {
	return suggest.Hint(path.Base(name), m.list(path.Dir(name)))
}

// lacks is the fault of an input that should be at name.
func (m mirror) lacks(what, name, hint string) error {
	if info, err := os.Stat(string(m)); err != nil || !info.IsDir() {
		return environmentFault("GARBOARD_MIRROR does not name a folder")
	}
	if hint == "" {
		hint = fmt.Sprintf("it belongs at %s; `garboard vendor DIR` fills a mirror", name)
	}
	return missing(hint, "the mirror has no %s", what)
}

func (m mirror) read(name string) ([]byte, error) {
	file, err := os.DirFS(string(m)).Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, missing("", "%s in the mirror is a folder, not a file", name)
	}
	return readAtMost(file, info.Size(), maxDownload)
}

func (m mirror) file(from address) ([]byte, error) {
	names := mirrorNames(from)
	name, ok := m.find(names)
	if !ok {
		return nil, m.lacks("file "+Redact(from.canonical), names[0], m.nearName(names[0]))
	}
	data, err := m.read(name)
	return data, explain(err, input{kind: fileKind, url: from.canonical})
}

// mirroredChart is a chart's archives in the mirror: <prefix><version>.tgz.
type mirroredChart struct {
	mirror       mirror
	repo         address
	name, prefix string
	versions     []string
}

var archiveName = regexp.MustCompile(`^(.+?)-v?\d+\.\d.*\.tgz$`)

func (m mirror) openChart(repo address, name string) (chartStore, error) {
	dirs := mirrorNames(repo)
	dir, ok := m.find(dirs)
	if !ok {
		dir = dirs[0]
	}
	found := mirroredChart{mirror: m, repo: repo, name: name, prefix: path.Join(dir, name) + "-"}
	var others []string
	for _, file := range m.list(path.Dir(found.prefix)) {
		rest, isOurs := strings.CutPrefix(file, path.Base(found.prefix))
		if version, isArchive := strings.CutSuffix(rest, ".tgz"); isOurs && isArchive && isVersion(version) {
			found.versions = append(found.versions, version)
		} else if match := archiveName.FindStringSubmatch(file); match != nil {
			others = append(others, match[1])
		}
	}
	if len(found.versions) == 0 {
		hint := suggest.Hint(path.Base(name), others)
		return nil, m.lacks("chart "+name+" from "+Redact(repo.canonical), found.prefix+"<version>.tgz", hint)
	}
	return found, nil
}

func (s mirroredChart) resolveVersion(_ context.Context, version string) (string, error) {
	return chooseVersion(s.name, version, s.versions, s.repo, "the mirror of "+Redact(s.repo.canonical))
}

func (s mirroredChart) archive(_ context.Context, version string) ([]byte, error) {
	return s.mirror.read(s.prefix + version + ".tgz")
}
