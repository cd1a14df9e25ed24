package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
	"github.com/garboard/garboard/compiler/internal/render/helm/reads"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// Outline returns the chart and its subcharts as plain data. Each call copies their text.
func (c *Chart) Outline() (*outline.Chart, error) {
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	return program.root.outline(), nil
}

// DefaultValues returns what the chart's values.yaml sets, or nil if it cannot be loaded. It must not be changed.
func (c *Chart) DefaultValues() map[string]any {
	program, err := c.program()
	if err != nil {
		return nil
	}
	if c.version == model.Helm4 {
		return manifest.Map(withoutNulls(program.root.chart.Values))
	}
	return program.root.chart.Values
}

func (c *parsedChart) outline() *outline.Chart {
	result := &outline.Chart{
		Name:      c.chart.Name(),
		Library:   c.isLibrary(),
		Templates: texts(c.chart.Templates),
		Files:     texts(c.chart.Files),
		Defaults:  c.chart.Values,
		Schema:    c.chart.Schema,

		DefaultsText: c.defaultsText,
	}
	declared := c.chart.Metadata.Dependencies
	for _, dependency := range declared {
		i := slices.IndexFunc(c.subcharts, func(subchart *parsedChart) bool { return subchart.satisfies(dependency) })
		if i >= 0 {
			result.Subcharts = append(result.Subcharts, declare(c.subcharts[i].outline(), dependency))
		}
	}
	for _, subchart := range c.subcharts {
		if slices.ContainsFunc(declared, subchart.satisfies) {
			continue
		}
		// Helm renders it under its own name, and still heeds the condition declared for that name.
		undeclared := subchart.outline()
		for _, dependency := range declared {
			if dependency.Name == undeclared.Name && dependency.Alias == "" {
				declare(undeclared, dependency)
			}
		}
		result.Subcharts = append(result.Subcharts, undeclared)
	}
	return result
}

func (c *parsedChart) isLibrary() bool { return strings.EqualFold(c.chart.Metadata.Type, "library") }

func (c *parsedChart) satisfies(dependency *chart.Dependency) bool {
	return c.chart.Name() == dependency.Name &&
		chartutil.IsCompatibleRange(dependency.Version, c.chart.Metadata.Version)
}

// declare adds to a subchart what its parent's Chart.yaml says of it.
func declare(subchart *outline.Chart, dependency *chart.Dependency) *outline.Chart {
	subchart.Name = cmp.Or(dependency.Alias, dependency.Name)
	subchart.Conditions = conditionsOf(dependency)
	subchart.Tags = dependency.Tags
	subchart.ImportValues = append(subchart.ImportValues, importsOf(dependency)...)
	return subchart
}

func importsOf(dependency *chart.Dependency) []outline.Import {
	var imports []outline.Import
	for _, entry := range dependency.ImportValues {
		switch entry := entry.(type) {
		case string:
			imports = append(imports, outline.Import{Child: "exports." + entry, Parent: "."})
		case map[string]any:
			child, parent := fmt.Sprint(entry["child"]), fmt.Sprint(entry["parent"])
			imports = append(imports, outline.Import{Child: child, Parent: parent})
		}
	}
	return imports
}

func texts(files []*chart.File) map[string]string {
	byName := make(map[string]string, len(files))
	for _, file := range files {
		byName[file.Name] = string(file.Data)
	}
	return byName
}

// Reads returns the values that the chart can read.
func (c *Chart) Reads() (*reads.Reads, error) { return c.reads() }

// DescribeValues returns the values that the chart reads or gives a default.
func (c *Chart) DescribeValues() (*model.ValueSchema, error) {
	outline, err := c.Outline()
	if err != nil {
		return nil, err
	}
	reads, err := c.Reads()
	if err != nil {
		return nil, err
	}
	return reads.Describe(outline), nil
}

func (c *Chart) findReads() (*reads.Reads, error) {
	return cache.Value(c.store, memo.Key("reads", c.digest), func() (*reads.Reads, error) {
		outline, err := c.Outline()
		if err != nil {
			return nil, err
		}
		return reads.Analyze(outline), nil
	})
}
