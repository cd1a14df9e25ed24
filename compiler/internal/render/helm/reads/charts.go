package reads

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
)

// chart is a chart or subchart being followed.
type chart struct {
	*outline.Chart
	parent *chart
	// path is where its values are in those of the top chart.
	path    []string
	values  *place
	context *table
	// defined holds the templates of the chart and its subcharts by name.
	defined map[string]*parse.Tree
	// strings holds the literals and files of the chart that may be given to tpl.
	strings map[string]bool
}

// templateFile is a template file of a chart.
type templateFile struct {
	*source
	name       string
	chart      *chart
	isRendered bool
}

// source is a parsed text with the templates that it defines.
type source struct {
	tree    *parse.Tree
	defined map[string]*parse.Tree
}

// load parses a chart and its subcharts.
func (a *analysis) load(described *outline.Chart) *chart {
	top := a.addChart(described, nil, described.Name)

	// Helm parses the deepest files first, so that a parent's define replaces a subchart's.
	depth := func(p templateFile) int { return strings.Count(p.name, "/") }
	slices.SortFunc(a.templateFiles, func(x, y templateFile) int {
		return cmp.Or(cmp.Compare(depth(y), depth(x)), cmp.Compare(y.name, x.name))
	})
	for _, each := range a.templateFiles {
		for owner := each.chart; owner != nil; owner = owner.parent {
			owner.defined[each.name] = each.tree
			for name, tree := range each.defined {
				if owner.defined[name] == nil || !parse.IsEmptyTree(tree.Root) {
					owner.defined[name] = tree
				}
			}
		}
	}
	return top
}

func (a *analysis) addChart(described *outline.Chart, parent *chart, folder string) *chart {
	c := &chart{
		Chart:   described,
		parent:  parent,
		values:  &place{},
		defined: map[string]*parse.Tree{},
		strings: map[string]bool{},
	}
	if parent != nil {
		c.path = append(slices.Clip(parent.path), c.Name)
		c.values = parent.values.child(c.Name)
		a.connect(c)
	}
	c.values.isChart = true
	a.charts = append(a.charts, c)

	subcharts := &table{}
	c.context = newContext(c, folder, subcharts)
	a.addTemplates(c, folder)
	for _, each := range c.Subcharts {
		subchart := a.addChart(each, c, folder+"/charts/"+each.Name)
		a.store(subcharts, value{literal(each.Name)}, value{subchart.context})
	}
	return c
}

// newContext returns the "$" of a chart's templates.
func newContext(c *chart, folder string, subcharts *table) *table {
	metadata := &table{fields: map[string]value{"Name": {literal(c.Name)}}}
	template := &table{fields: map[string]value{"BasePath": {literal(folder + "/templates")}, "Name": anyScalar}}
	return &table{isContext: true, fields: map[string]value{
		"Values":       {c.values},
		"Files":        {files{c}},
		"Subcharts":    {subcharts},
		"Chart":        {metadata},
		"Template":     {template},
		"Release":      anyScalar,
		"Capabilities": anyScalar,
	}}
}

func (a *analysis) addTemplates(c *chart, folder string) {
	for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
		isPartial := strings.HasPrefix(path.Base(name), "_")
		if c.Library && !isPartial {
			continue
		}
		parsed := a.parse(c.Templates[name])
		if parsed == nil {
			a.giveUp()
			continue
		}
		file := templateFile{source: parsed, name: folder + "/" + name, chart: c, isRendered: !isPartial}
		a.templateFiles = append(a.templateFiles, file)
	}
}

// connect notes what Helm itself reads and copies for a subchart.
func (a *analysis) connect(c *chart) {
	parent := c.parent.values
	a.merge(value{c.values.child("global")}, value{parent.child("global")})
	for _, condition := range c.Conditions {
		test(value{parent.descend(condition)})
	}
	for _, tag := range c.Tags {
		test(value{a.charts[0].values.child("tags").child(tag)})
	}
	for _, each := range c.ImportValues {
		a.merge(value{parent.descend(each.Parent)}, value{c.values.descend(each.Child)})
	}
}

// parse returns nil for text that is no template.
func (a *analysis) parse(text string) *source {
	parsed, known := a.parsed[text]
	if known {
		return parsed
	}
	defined := map[string]*parse.Tree{}
	tree := parse.New(hole)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", defined); err == nil {
		delete(defined, hole)
		parsed = &source{tree, defined}
	}
	a.parsed[text] = parsed
	return parsed
}
