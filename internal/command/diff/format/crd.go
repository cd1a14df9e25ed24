package format

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/words"
)

// crdEditLines folds the change of a CRD. What goes or changes can break existing objects, so it precedes what is new.
func crdEditLines(changed []fields.Field) []line {
	var existing, added []line
	descriptions := 0
	for _, field := range changed {
		if isDescription(field) {
			descriptions++
			continue
		}
		field.Old = withoutDescriptions(field.Old)
		field.New = withoutDescriptions(field.New)
		if field.Action == fields.Added {
			added = append(added, fieldLines(field)...)
		} else {
			existing = append(existing, fieldLines(field)...)
		}
	}

	lines := fold(slices.Concat(existing, added), crdLines)
	if descriptions > 0 {
		lines = append(lines, line{remark, words.Count(descriptions, "changed description") + " folded"})
	}
	return lines
}

// isDescription is false for a property that is called "description", as its value is a schema and not text.
func isDescription(field fields.Field) bool {
	_, wasText := field.Old.(string)
	_, isText := field.New.(string)
	hasText := wasText || isText || field.Lines != nil
	return hasText && inSpec(field) && strings.HasSuffix(field.Path, ".description")
}

func inSpec(field fields.Field) bool { return strings.HasPrefix(field.Path, "spec.") }

func withoutDescriptions(schema any) any {
	switch schema := schema.(type) {
	case map[string]any:
		kept := make(map[string]any, len(schema))
		for key, value := range schema {
			if _, isText := value.(string); key != "description" || !isText {
				kept[key] = withoutDescriptions(value)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(schema))
		for i, value := range schema {
			kept[i] = withoutDescriptions(value)
		}
		return kept
	}
	return schema
}
