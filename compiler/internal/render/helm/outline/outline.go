// Package outline describes a Helm chart as plain data, for checks that read a
// chart without rendering it.
package outline

import "github.com/garboard/garboard/internal/manifest"

// Chart is a chart or a subchart. It is shared: treat it as read-only.
type Chart struct {
	// Name is the key of a subchart in its parent's values: its alias, if it has one.
	Name string
	// Library marks a chart that only lends its "_" templates to others.
	Library bool
	// Templates and Files hold the original text by path within the chart, as in
	// "templates/service.yaml". Files is what a template sees as .Files.
	Templates, Files map[string]string
	// Defaults is values.yaml, with float64 numbers. Schema is values.schema.json, or nil.
	Defaults map[string]any
	Schema   []byte
	// DefaultsText is values.yaml as it is written, with its comments.
	DefaultsText []byte
	// Conditions, Tags and ImportValues are what the parent declares for this
	// subchart. A condition is a dotted path in the parent's values, and a tag is
	// a key under "tags" in the top chart's.
	Conditions, Tags []string
	ImportValues     []Import
	// Subcharts holds every subchart, enabled or not, once for each alias.
	Subcharts []*Chart
}

// AllDefaults returns the chart's defaults, over those of its subcharts.
func (c *Chart) AllDefaults() map[string]any {
	ofSubcharts := map[string]any{}
	for _, subchart := range c.Subcharts {
		ofSubcharts[subchart.Name] = subchart.AllDefaults()
	}
	return manifest.Merge(ofSubcharts, c.Defaults)
}

// Import copies the subchart's defaults at the dotted path Child to the path
// Parent of its parent's. Parent is "." for the top.
type Import struct {
	Child, Parent string
}
