package probe

import (
	"reflect"
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm/rewrite"
)

// Miss is a value that was printed although it is not set.
type Miss struct {
	// Site is in Source, and the text went to the output of File.
	Source, File *Source
	Site         *rewrite.Site
	// Parent is the last map on the way to the value, if known, and Rest the keys from there on.
	Parent map[string]any
	Rest   []string
	// AsData is set if it was printed by toYaml or its like.
	AsData bool
}

// Null reports whether the value is an explicit null, and not an absent key.
func (m Miss) Null() bool {
	if len(m.Rest) == 0 {
		return m.Site.Keys != nil || m.Site.Text == "."
	}
	_, present := m.Parent[m.Rest[0]]
	return present
}

// Printed passes on a value that is printed. The site's keys lead to it from base.
func (f *Frame) Printed(index int, base, value reflect.Value) reflect.Value {
	if concrete(value).IsValid() {
		return value
	}
	site := &f.source.Sites[index]
	miss := Miss{Source: f.source, File: f.run.File(), Site: site, AsData: site.AsData}
	for i, key := range site.Keys {
		table, ok := AsTable(base)
		if !ok {
			break
		}
		miss.Parent = table
		miss.Rest = site.Keys[i:]
		base = reflect.ValueOf(table[key])
	}
	f.run.Misses = append(f.run.Misses, miss)
	return value
}

// AsTable returns a map of values, whatever Helm has named its type.
func AsTable(value reflect.Value) (map[string]any, bool) {
	plain := reflect.TypeFor[map[string]any]()
	value = concrete(value)
	if value.Kind() != reflect.Map || !value.CanConvert(plain) {
		return nil, false
	}
	return reflect.TypeAssert[map[string]any](value.Convert(plain))
}

// Unprinted passes on the result of an include that is tested or parsed, and forgets its misses.
func (f *Frame) Unprinted(text string) string {
	f.run.Misses = f.run.Misses[:min(f.run.leftAt, len(f.run.Misses))]
	return text
}

// Assigning begins an assignment.
func (f *Frame) Assigning() string {
	f.assigningAt = len(f.run.Misses)
	return ""
}

// Assigned ends an assignment. Its misses wait until the variable is printed.
func (f *Frame) Assigned(variable string) string {
	start := min(f.assigningAt, len(f.run.Misses))
	delete(f.held, variable)
	if misses := f.run.Misses[start:]; len(misses) > 0 {
		if f.held == nil {
			f.held = map[string][]Miss{}
		}
		// A variable that is added to itself in a loop must not double its misses for ever.
		const limit = 100
		f.held[variable] = slices.Clone(misses[:min(len(misses), limit)])
	}
	f.run.Misses = f.run.Misses[:start]
	return ""
}

// Variable passes on the value of a variable that is printed.
func (f *Frame) Variable(name string, asData bool, value reflect.Value) reflect.Value {
	for _, miss := range f.held[name] {
		miss.AsData = miss.AsData || asData
		f.run.Misses = append(f.run.Misses, miss)
	}
	return value
}
