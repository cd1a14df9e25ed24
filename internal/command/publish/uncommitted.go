package publish

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/git/objects"
)

// inspection compares a fleet's inputs with a commit. Its names are relative to the fleet's root.
type inspection struct {
	status *clone.Status
	root   string
	// base is the root's path in the work tree.
	base string
}

// uncommitted names the inputs that differ from a commit, each with its state.
func (p *publisher) uncommitted(head objects.Hash) ([]string, error) {
	base, err := p.base()
	if err != nil {
		return nil, err
	}
	in := inspection{root: p.Root, base: base}
	if in.status, err = p.clone.Status(head); err != nil {
		return nil, err
	}
	var files, searched []string
	for _, name := range p.options.Inputs {
		if strings.HasSuffix(name, "/") {
			searched = append(searched, name)
		} else {
			files = append(files, path.Clean(name))
		}
	}
	names, err := in.missingInputs(searched)
	if err != nil {
		return nil, err
	}
	names = append(names, files...)
	slices.Sort(names)
	var changes []string
	for _, name := range slices.Compact(names) {
		state, err := in.status.Of(path.Join(in.base, name))
		if err != nil {
			return nil, fmt.Errorf("%s cannot be compared with HEAD: %w", name, err)
		}
		if state != clone.Clean {
			changes = append(changes, fmt.Sprintf("%s (%s)", name, state))
		}
	}
	return changes, nil
}

// missingInputs returns the committed files that are gone from a folder that
// was searched: a deleted file is not among the inputs, yet changes the output.
func (in inspection) missingInputs(searched []string) ([]string, error) {
	missing, err := in.gone(".", false, func(name string) bool { return strings.EqualFold(path.Ext(name), ".cue") })
	// These two are searched only if they exist.
	for _, folder := range append(searched, "clusters", "addons") {
		if err != nil {
			break
		}
		var more []string
		more, err = in.gone(path.Clean(folder), true, func(name string) bool { return path.Ext(name) != ".md" })
		missing = append(missing, more...)
	}
	return missing, err
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// gone returns the matching files that a folder has in the commit and not on disk.
func (in inspection) gone(folder string, deep bool, matches func(string) bool) ([]string, error) {
	entries, err := in.status.Committed(path.Join(in.base, folder))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		switch {
		case strings.HasPrefix(entry.Name, "."):
		case entry.IsDir() && deep:
			inner, err := in.gone(name, deep, matches)
			if err != nil {
				return nil, err
			}
			names = append(names, inner...)
		case !entry.IsDir() && matches(name):
			if _, err := os.Lstat(filepath.Join(in.root, filepath.FromSlash(name))); err != nil {
				names = append(names, name)
			}
		}
	}
	return names, nil
}
