package outdir

import (
	"os"
	"path"
	"slices"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// Foreign returns the files that the plan removes and that garboard did not write. Call it between Finish and Apply.
func (p *Plan) Foreign() []string {
	indexes := map[string][]string{}
	var foreign []string
	for _, name := range p.extra {
		folder := path.Dir(name)
		if _, known := indexes[folder]; !known {
			indexes[folder] = manifest.Strings(p.readYAML(folder+"/"+tree.Index), "resources")
		}
		if !p.wasGenerated(name, indexes[folder]) {
			foreign = append(foreign, name)
		}
	}
	return foreign
}

// wasGenerated goes by the index that is still in the file's folder.
func (p *Plan) wasGenerated(name string, listed []string) bool {
	base := path.Base(name)
	switch {
	case !tree.HoldsObjects(path.Dir(name)):
		return false
	case base == tree.Index || slices.Contains(listed, base):
		return true
	}
	// An index leaves out what kubectl should not be given.
	object, err := manifest.New(p.readYAML(name))
	return err == nil && !tree.IsForKubectl(object)
}

// readYAML returns nil for anything but a regular file that holds a map.
func (p *Plan) readYAML(name string) map[string]any {
	if info, err := os.Lstat(p.path(name)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(p.path(name))
	value, _ := manifest.Decode(manifest.Document{Text: manifest.Text(data), Line: 1})
	return manifest.Map(value)
}
