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

func (c *parsedChart) outline() *outline.Chart {
	result := &outline.Chart{
		Name:      c.chart.Name(),
		Library:   c.isLibrary(),
		Templates: texts(c.chart.Templates),
		Files:     texts(c.chart.Files),
		Defaults:  c.chart.Values,
		Schema:    c.chart.Schema,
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
	isComma := func(r rune) bool { return r == ',' }
	subchart.Name = cmp.Or(dependency.Alias, dependency.Name)
	subchart.Conditions = strings.FieldsFunc(strings.TrimSpace(dependency.Condition), isComma)
	subchart.Tags = dependency.Tags

	for _, entry := range dependency.ImportValues {
		var imported outline.Import
		switch entry := entry.(type) {
		case string:
			imported = outline.Import{Child: "exports." + entry, Parent: "."}
		case map[string]any:
			imported = outline.Import{Child: fmt.Sprint(entry["child"]), Parent: fmt.Sprint(entry["parent"])}
		default:
			continue
		}
		subchart.ImportValues = append(subchart.ImportValues, imported)
	}
	return subchart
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

func (c *Chart) findReads() (*reads.Reads, error) {
	return cache.Value(c.store, memo.Key("reads", c.digest), func() (*reads.Reads, error) {
		outline, err := c.Outline()
		if err != nil {
			return nil, err
		}
		return reads.Analyze(outline), nil
	})
}
