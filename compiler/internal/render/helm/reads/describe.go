package reads

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// Describe returns the values that a chart reads or gives a default. Like Check, it allows what is in doubt.
func (r *Reads) Describe(chart *outline.Chart) *model.ValueSchema {
	d := describer{reads: r, notes: chart.Notes()}
	top := d.describe(nil, chart.AllDefaults(), []*Key{r.Values}, false)
	top.Types = []string{"object"}
	return top
}

type describer struct {
	reads *Reads
	notes map[string]outline.Note
}

// describe covers the value at a path, for which keys stand. isFree says that anything may be set at and below it.
func (d describer) describe(path model.Path, defaultValue any, keys []*Key, isFree bool) *model.ValueSchema {
	note := d.notes[path.String()]
	schema := &model.ValueSchema{
		Description: secret.Conceal(note.Description, secret.Hidden),
		Default:     shownDefault(path, defaultValue),
		Fields:      map[string]*model.ValueSchema{},
	}
	if len(keys) == 0 && !isFree {
		schema.Description = strings.TrimSpace(schema.Description + "\nNo template of the chart reads this.")
		isFree = true
	}

	names := manifest.Keys(defaultValue)
	readsAnyKey := false
	for _, key := range keys {
		names = slices.AppendSeq(names, maps.Keys(key.Named))
		isFree = isFree || key.Whole || key.Loose
		readsAnyKey = readsAnyKey || key.Any != nil
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		childPath := append(slices.Clip(path), name)
		childKeys := below(slices.Clip(keys), name)
		schema.Fields[name] = d.describe(childPath, manifest.Get(defaultValue, name), childKeys, isFree)
	}
	schema.Closed = !isFree && !readsAnyKey

	schema.Types = note.Types
	if schema.Types == nil {
		schema.Types = d.likelyTypes(path, defaultValue, schema)
	}
	return schema
}

// likelyTypes goes by the default, which proves little: charts often take "25%" for a number, or text for a list.
func (d describer) likelyTypes(path model.Path, defaultValue any, schema *model.ValueSchema) []string {
	switch defaultValue := defaultValue.(type) {
	case map[string]any:
		if schema.Closed || len(defaultValue) > 0 {
			return []string{"object"}
		}
	case bool:
		if d.reads.IsSwitch(path) {
			return []string{"boolean"}
		}
	case float64:
		if len(schema.Fields) == 0 {
			return []string{"number", "string"}
		}
	}
	return nil
}

// shownDefault returns a default that is a scalar, unless it may be a credential.
func shownDefault(path model.Path, value any) any {
	isNamedAsSecret := slices.ContainsFunc(path, secret.Suspect)
	switch value := value.(type) {
	case bool:
		return value
	case float64:
		if !isNamedAsSecret {
			return value
		}
	case string:
		if !isNamedAsSecret && secret.Conceal(value, secret.Hidden) == value {
			return value
		}
	}
	return nil
}
