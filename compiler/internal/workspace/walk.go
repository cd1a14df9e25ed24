package workspace

import (
	"errors"
	"io/fs"
	"path"
	"slices"
)

// Walk calls visit for each file and folder below dir, in lexical order.
// Returning fs.SkipDir for a folder passes over it. Symbolic links are followed
// within the boundary, except one to a folder that is already being walked; a
// link that is broken or leads outside is visited as a file that cannot be read.
func (s *Space) Walk(dir string, visit func(name string, isDir bool) error) error {
	return s.walk(dir, nil, visit)
}

func (s *Space) walk(dir string, parents []string, visit func(string, bool) error) error {
	// A remote space does not resolve links, so only this limit ends a loop of them there.
	const maxDepth = 100
	resolved, _, _ := s.stat(dir)
	if slices.Contains(parents, resolved) || len(parents) > maxDepth {
		return nil
	}
	entries, err := s.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		name := path.Join(dir, entry.Name())
		isDir := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := s.Stat(name)
			isDir = err == nil && info.IsDir()
		}
		err := visit(name, isDir)
		if err == nil && isDir {
			err = s.walk(name, append(parents, resolved), visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}
