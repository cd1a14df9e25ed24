package publish

import (
	"fmt"
	"maps"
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
	base   string
	inputs map[string]bool
}

// uncommitted names the inputs that differ from a commit, each with its state.
func (p *publisher) uncommitted(head objects.Hash) ([]string, error) {
	base, err := p.base()
	if err != nil {
		return nil, err
	}
	in := inspection{root: p.Root, base: base, inputs: map[string]bool{}}
	if in.status, err = p.clone.Status(head); err != nil {
		return nil, err
	}
	for _, name := range p.options.Inputs {
		in.inputs[path.Clean(name)] = true
	}
	names, err := in.missingInputs()
	if err != nil {
		return nil, err
	}
	names = slices.AppendSeq(names, maps.Keys(in.inputs))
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

// missingInputs returns the committed files that are gone from disk and would
// have been read: a deleted file is not among the inputs, yet changes the output.
func (in inspection) missingInputs() ([]string, error) {
	searches := map[string]func(name string) bool{"clusters": isFleetFile, "addons": isFleetFile}
	for name := range in.inputs {
		folder := path.Dir(name)
		switch {
		case path.Base(name) == "Chart.yaml":
			searches[folder+"/"] = func(name string) bool { return path.Ext(name) != ".md" }
		case isManifest(name) && folder != "." && searches[folder] == nil:
			searches[folder] = in.readWhole(folder)
		}
	}
	missing, err := in.gone(".", false, func(name string) bool { return isFleetFile(name) || name == "garboard.lock" })
	for folder, wouldRead := range searches {
		if err != nil {
			break
		}
		var more []string
		more, err = in.gone(path.Clean(folder), true, wouldRead)
		missing = append(missing, more...)
	}
	return missing, err
}

func isFleetFile(name string) bool {
	return strings.EqualFold(path.Ext(name), ".cue") && !strings.HasSuffix(name, "_tool.cue") || path.Dir(name) == "clusters" && isManifest(name)
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// readWhole matches the manifests of a folder if the compiler read all that are still there.
func (in inspection) readWhole(folder string) func(string) bool {
	entries, _ := os.ReadDir(filepath.Join(in.root, filepath.FromSlash(folder)))
	whole := !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return isManifest(entry.Name()) && !in.inputs[path.Join(folder, entry.Name())]
	})
	return func(name string) bool { return whole && isManifest(name) && path.Dir(name) == folder }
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
