package program

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/git/objects"
)

// Scratch is a bare repository for one fetch or push.
type Scratch struct {
	git *Git
	dir string
	// seed is the pack that garboard put there, if any.
	seed string
}

// NewScratch makes an empty repository, which Remove removes.
func (g *Git) NewScratch() (*Scratch, error) {
	dir, err := os.MkdirTemp("", "garboard-git-")
	if err != nil {
		return nil, err
	}
	s := &Scratch{git: g}
	s.dir, err = filepath.Abs(dir)
	err = errors.Join(err,
		s.write("HEAD", []byte("ref: refs/heads/main\n")),
		s.write("config", []byte("[core]\nbare = true\n")),
		os.MkdirAll(s.path("refs"), 0o700),
		os.MkdirAll(s.path("objects/pack"), 0o700))
	if err != nil {
		s.Remove()
	}
	return s, err
}

// Remove deletes the repository.
func (s *Scratch) Remove() { os.RemoveAll(s.dir) }

func (s *Scratch) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *Scratch) write(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.path(name), data, 0o600)
}

// Seed gives the repository some commits, without their history. Their objects
// are in memory or in borrowed, the object folder of a clone, which is only read.
func (s *Scratch) Seed(commits []objects.Hash, memory objects.Memory, borrowed string) error {
	pack := memory.Pack()
	index, err := pack.Index()
	name := "objects/pack/pack-" + pack.Checksum.String()
	s.seed = s.path(name + ".pack")
	err = errors.Join(err, s.write(name+".pack", pack.Data), s.write(name+".idx", index))
	if borrowed != "" {
		err = errors.Join(err, s.write("objects/info/alternates", []byte(filepath.ToSlash(borrowed)+"\n")))
	}
	for i, commit := range commits {
		err = errors.Join(err, s.write(fmt.Sprint("refs/known/", i), []byte(commit.String()+"\n")))
	}
	if len(commits) > 0 {
		err = errors.Join(err, s.write("shallow", []byte(Lines(commits))))
	}
	return err
}

// Lines lists hashes as git reads them.
func Lines(hashes []objects.Hash) string {
	var text strings.Builder
	for _, hash := range hashes {
		text.WriteString(hash.String() + "\n")
	}
	return text.String()
}

// Packs returns the files of the packs that git has received.
func (s *Scratch) Packs() []string {
	names, _ := fs.Glob(os.DirFS(s.dir), "objects/pack/*.pack")
	for i, name := range names {
		names[i] = s.path(name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == s.seed })
}

// size counts the bytes that git has received or printed.
func (s *Scratch) size() (total int64) {
	_ = filepath.WalkDir(s.dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != s.seed && filepath.Ext(name) != ".idx" {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// HasLooseObjects reports whether git has received objects outside a pack.
func (s *Scratch) HasLooseObjects() bool {
	names, _ := fs.Glob(os.DirFS(s.dir), "objects/??/*")
	return len(names) > 0
}
