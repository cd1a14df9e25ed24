package importer

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/clone"
)

// checkRevisions guards against converting what does not run: local sources are
// read from the work tree, and Argo CD reads them at their targetRevision.
func (c *conversion) checkRevisions(p *placement) (problem string) {
	for _, source := range p.Sources {
		if source.URL != "" || source.Version == "" || source.Version == "HEAD" {
			continue
		}
		switch changed, known := c.changedSince(source, p); {
		case changed != "":
			return fmt.Sprintf("it follows %s, at which %s is not as in the work tree; "+
				"check that revision out to import it", source.Version, changed)
		case !known:
			p.missingRevisions = append(p.missingRevisions, source.Version)
		}
	}
	return ""
}

// changedSince returns a file that is different at a source's revision.
// Without any history there is nothing to compare with, so the work tree counts as unchanged.
func (c *conversion) changedSince(source model.Source, p *placement) (changed string, known bool) {
	repo, err := clone.Open(c.onDisk(source.Path))
	if err != nil {
		return "", true
	}
	defer repo.Close()
	head, _ := repo.Resolve("HEAD")
	commit, _ := repo.Resolve(source.Version)
	if commit.IsZero() {
		commit, _ = repo.Resolve("origin/" + source.Version)
	}
	if commit == head || head.IsZero() {
		return "", true
	}
	if commit.IsZero() {
		return "", false
	}
	status, err := repo.Status(commit)
	if err != nil {
		return "", false
	}

	inRepo := func(name string) string {
		relative, _ := filepath.Rel(repo.Top, c.onDisk(name))
		return filepath.ToSlash(relative)
	}
	names := committedUnder(status, inRepo(source.Path))
	read := slices.Clone(p.files)
	for _, layer := range source.Values {
		if file := layer.Origin.File; file != p.Origin.File && c.wasRead(file) {
			read = append(read, file)
		}
	}
	for _, name := range read {
		if relative := inRepo(name); filepath.IsLocal(relative) {
			names = append(names, relative)
		}
	}
	for _, name := range names {
		if state, err := status.Of(name); err != nil || state != clone.Clean {
			return name, true
		}
	}
	return "", true
}

func committedUnder(status *clone.Status, folder string) (names []string) {
	entries, _ := status.Committed(folder) // what cannot be read shows when its files are compared
	for _, entry := range entries {
		if name := path.Join(folder, entry.Name); entry.IsDir() {
			names = append(names, committedUnder(status, name)...)
		} else {
			names = append(names, name)
		}
	}
	return names
}
