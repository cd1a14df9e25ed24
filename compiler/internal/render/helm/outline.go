package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
)

// Outline returns the chart and its subcharts as plain data. Each call copies their text.
func (c *Chart) Outline() (*outline.Chart, error) {
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	return program.root.outline(), nil
}

func (u *unit) outline() *outline.Chart {
	result := &outline.Chart{
		Name:      u.chart.Name(),
		Library:   u.isLibrary(),
		Templates: texts(u.chart.Templates),
		Files:     texts(u.chart.Files),
		Defaults:  u.chart.Values,
		Schema:    u.chart.Schema,
	}
	declared := u.chart.Metadata.Dependencies
	for _, dependency := range declared {
		if i := slices.IndexFunc(u.subcharts, func(s *unit) bool { return s.satisfies(dependency) }); i >= 0 {
			result.Subcharts = append(result.Subcharts, declare(u.subcharts[i].outline(), dependency))
		}
	}
	for _, subchart := range u.subcharts {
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

func (u *unit) isLibrary() bool { return strings.EqualFold(u.chart.Metadata.Type, "library") }

func (u *unit) satisfies(dependency *chart.Dependency) bool {
	return u.chart.Name() == dependency.Name && chartutil.IsCompatibleRange(dependency.Version, u.chart.Metadata.Version)
}

func declare(subchart *outline.Chart, dependency *chart.Dependency) *outline.Chart {
	subchart.Name = cmp.Or(dependency.Alias, dependency.Name)
	subchart.Conditions = strings.FieldsFunc(strings.TrimSpace(dependency.Condition), func(r rune) bool { return r == ',' })
	subchart.Tags = dependency.Tags
	for _, entry := range dependency.ImportValues {
		switch entry := entry.(type) {
		case string:
			subchart.ImportValues = append(subchart.ImportValues, outline.Import{Child: "exports." + entry, Parent: "."})
		case map[string]any:
			subchart.ImportValues = append(subchart.ImportValues, outline.Import{Child: fmt.Sprint(entry["child"]), Parent: fmt.Sprint(entry["parent"])})
		}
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
