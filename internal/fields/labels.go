package fields

import (
	"maps"
	"slices"
	"strings"
)

// SplitLabels replaces a map of labels or the like that comes or goes whole by a field for each of its entries.
func SplitLabels(changed []Field) []Field {
	var split []Field
	for _, field := range changed {
		before, _ := field.Old.(map[string]any)
		after, _ := field.New.(map[string]any)
		if field.Action == Changed || len(before)+len(after) == 0 || !holdsLabels(field.Path) {
			split = append(split, field)
			continue
		}

		keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
		slices.Sort(keys)
		var entries []Field
		for _, key := range keys {
			path := join(field.Path, key)
			entries = append(entries, Field{Path: path, Action: field.Action, Old: before[key], New: after[key]})
		}
		split = append(split, SplitLabels(entries)...)
	}
	return split
}

func holdsLabels(path string) bool {
	last := path[strings.LastIndex(path, ".")+1:]
	return slices.Contains([]string{"metadata", "labels", "annotations", "nodeSelector"}, last)
}
