package clone

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"

	"github.com/garboard/garboard/internal/git/objects"
)

// lockTimeout is how long a ref's lock is waited for. Git holds one for milliseconds.
const lockTimeout = time.Second

// Update moves a ref if it still points to old, under the lock that git uses.
//
// That lock is a file, which a killed process leaves behind. So garboard also
// holds a journal locked through the operating system, and notes there which ref
// it is about to lock. Whoever finds such a note knows that its writer is dead.
func (c *Clone) Update(ref string, old, next objects.Hash) error {
	journal, err := osfs.Default.OpenFile(filepath.Join(c.commonDir, "garboard-journal"), os.O_RDWR|os.O_CREATE, 0o666)
	if err == nil {
		defer journal.Close()
		err = journal.Lock()
	}
	if err == nil {
		err = c.update(journal, ref, old, next)
	}
	if err != nil {
		return fmt.Errorf("cannot update %s: %w", ref, withoutPath(err))
	}
	return nil
}

func (c *Clone) update(journal billy.File, ref string, old, next objects.Hash) error {
	if err := c.clearAbandonedLock(journal); err != nil {
		return err
	}
	if err := c.checkNameIsFree(ref); err != nil {
		return err
	}
	path := filepath.Join(c.commonDir, filepath.FromSlash(ref))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if !waitUntilGone(path + ".lock") {
		return fmt.Errorf("git has locked it; if no git command is running, remove %s.lock from the .git folder", ref)
	}

	if _, err := fmt.Fprintf(journal, "%s %s", ref, next); err != nil {
		return err
	}
	defer func() { _ = journal.Truncate(0) }()

	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	err = writeAndClose(lock, []byte(next.String()+"\n"))
	if err == nil {
		err = c.expect(ref, old)
	}
	if err == nil {
		if isFolder(path) {
			os.Remove(path) // git leaves the empty folder of deleted branches
		}
		err = os.Rename(lock.Name(), path)
	}
	if err != nil {
		os.Remove(lock.Name())
	}
	return err
}

func (c *Clone) expect(ref string, old objects.Hash) error {
	current, err := c.Ref(ref)
	if err == nil && current != old {
		return errors.New("it has moved")
	}
	return err
}

// checkNameIsFree refuses a ref such as a/b beside a, which git cannot keep together.
func (c *Clone) checkNameIsFree(ref string) error {
	packed, err := c.packedRefs()
	for name := range packed {
		if strings.HasPrefix(name, ref+"/") || strings.HasPrefix(ref, name+"/") {
			return fmt.Errorf("%s is in its way", name)
		}
	}
	return err
}

func (c *Clone) clearAbandonedLock(journal billy.File) error {
	note, err := io.ReadAll(journal)
	if err != nil {
		return err
	}
	if ref, hash, ok := strings.Cut(string(note), " "); ok && filepath.IsLocal(ref) {
		lock := filepath.Join(c.commonDir, filepath.FromSlash(ref)) + ".lock"
		content, err := os.ReadFile(lock)
		// An empty lock may be one that git has only just taken.
		if err == nil && (string(content) == hash+"\n" || len(content) == 0 && !waitUntilGone(lock)) {
			if err := os.Remove(lock); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if _, err := journal.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return journal.Truncate(0)
}

// waitUntilGone reports whether a file is absent, or becomes so within lockTimeout.
func waitUntilGone(path string) bool {
	for deadline := time.Now().Add(lockTimeout); exists(path); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
