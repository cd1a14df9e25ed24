package helm

import (
	"cmp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
	"github.com/garboard/garboard/internal/manifest"
)

// settleSubcharts4 leaves an instance with the subcharts that Helm 4 renders, and the values that it imports
// from them. Helm 3 decides on other values, and lets the aliases of a chart share its subcharts.
func (p *program) settleSubcharts4(instance *chart.Chart, given map[string]any) error {
	if err := p.selectSubcharts(instance, given, ""); err != nil {
		return err
	}
	return importValues(instance)
}

// selectSubcharts applies aliases, tags and conditions. prefix leads from the top of the values to the chart's.
func (p *program) selectSubcharts(instance *chart.Chart, given map[string]any, prefix string) error {
	declared := instance.Metadata.Dependencies
	if declared == nil {
		return nil
	}
	p.applyAliases(instance)
	// At any depth, Helm lays the chart's defaults under the top of the values.
	values, err := coalesce4(instance, given)
	if err != nil {
		return err
	}

	isOff := map[string]bool{}
	for _, dependency := range declared {
		dependency.Enabled = isEnabled(dependency, values, prefix)
		isOff[dependency.Name] = isOff[dependency.Name] || !dependency.Enabled
	}
	instance.Metadata.Dependencies = nil
	for _, dependency := range declared {
		if !isOff[dependency.Name] {
			instance.Metadata.Dependencies = append(instance.Metadata.Dependencies, dependency)
		}
	}
	isLeftOut := func(subchart *chart.Chart) bool { return isOff[subchart.Name()] }
	instance.SetDependencies(slices.DeleteFunc(instance.Dependencies(), isLeftOut)...)

	for _, subchart := range instance.Dependencies() {
		if err := p.selectSubcharts(subchart, values, prefix+subchart.Name()+"."); err != nil {
			return err
		}
	}
	return nil
}

// applyAliases gives each declared dependency a subchart of its own, after those that nothing declares.
func (p *program) applyAliases(instance *chart.Chart) {
	declared := instance.Metadata.Dependencies
	available := p.parsedOf(instance).subcharts
	isDeclared := func(subchart *chart.Chart) bool {
		return slices.ContainsFunc(declared, p.parsedOf(subchart).satisfies)
	}
	instance.SetDependencies(slices.DeleteFunc(instance.Dependencies(), isDeclared)...)

	for _, dependency := range declared {
		i := slices.IndexFunc(available, func(subchart *parsedChart) bool { return subchart.satisfies(dependency) })
		dependency.Name = cmp.Or(dependency.Alias, dependency.Name)
		if i >= 0 {
			subchart := available[i].instance()
			subchart.Metadata.Name = dependency.Name
			instance.AddDependency(subchart)
		}
	}
}

// isEnabled goes by the first condition that is a boolean. Without one, only tags that are all false turn a chart off.
func isEnabled(dependency *chart.Dependency, values chartutil.Values, prefix string) bool {
	for _, condition := range conditionsOf(dependency) {
		value, _ := values.PathValue(prefix + condition)
		if isOn, isBoolean := value.(bool); isBoolean {
			return isOn
		}
	}
	tags := manifest.Map(values.AsMap(), "tags")
	hasTag := func(state bool) bool {
		return slices.ContainsFunc(dependency.Tags, func(tag string) bool { return tags[tag] == state })
	}
	return hasTag(true) || !hasTag(false)
}

func conditionsOf(dependency *chart.Dependency) []string {
	return strings.FieldsFunc(strings.TrimSpace(dependency.Condition), func(r rune) bool { return r == ',' })
}

// importValues adds to each chart's defaults those of its subcharts, and then what it imports from them.
func importValues(instance *chart.Chart) error {
	for _, subchart := range instance.Dependencies() {
		if err := importValues(subchart); err != nil {
			return err
		}
	}
	if instance.Metadata.Dependencies == nil {
		return nil
	}
	defaults, err := chartutil.MergeValues(instance, nil)
	if err != nil {
		return err
	}

	imported := map[string]any{}
	for _, dependency := range instance.Metadata.Dependencies {
		imports := importsOf(dependency)
		// Templates see the entries in their long form.
		dependency.ImportValues = nil
		for _, each := range imports {
			longForm := map[string]string{"child": each.Child, "parent": each.Parent}
			dependency.ImportValues = append(dependency.ImportValues, longForm)
			if table, err := defaults.Table(dependency.Name + "." + each.Child); err == nil {
				chartutil.MergeTables(imported, placedAt(each.Parent, table.AsMap()))
			}
		}
	}
	instance.Values = chartutil.MergeTables(plain.Copy(defaults.AsMap()).(map[string]any), imported)
	return nil
}

// placedAt returns values that hold a table at a dotted path, where "." is the top.
func placedAt(dotted string, table map[string]any) map[string]any {
	if dotted == "." {
		return table
	}
	for _, key := range slices.Backward(strings.Split(dotted, ".")) {
		table = map[string]any{key: table}
	}
	return table
}
