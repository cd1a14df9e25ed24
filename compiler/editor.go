package compiler

import (
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
)

const (
	// SchemaFile is the copy of the schema, in a fleet's root, that the cue program and editors read.
	SchemaFile = fleet.SchemaFile
	// SchemaMark is the line that tells that copy from a user's file. Compile passes over the copy.
	SchemaMark = fleet.SchemaMark
)

// EditorFiles returns a fleet's root, and by slash path the files that make its schema known to the cue program:
// SchemaFile and, if the fleet needs one, a module file. They also name moreAddons, which the fleet may yet gain.
func EditorFiles(dir string, moreAddons []string) (root string, files map[string][]byte, err error) {
	space, err := openFleet(dir)
	if err != nil {
		return "", nil, err
	}
	files, err = fleet.EditorFiles(space, moreAddons)
	return space.Root(), files, err
}

// ChartValues describes the values of an addon's chart. It returns nil if no chart was loaded for the addon.
func (r *Result) ChartValues(cluster, addon string) (*model.ValueSchema, error) {
	return r.run.ChartValues(cluster, addon)
}
