package engine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// File is a template of an enabled chart.
type File struct {
	*Source
	// Path is Helm's name for the template, and ChartPath that for its chart.
	Path, ChartPath string
}

// Set is the templates of a chart and its enabled subcharts. It is safe for concurrent use.
type Set struct {
	templates *namespace
	// printing holds the files that are not only helpers, in the order in which they run.
	printing []*printingFile
}

type printingFile struct {
	File
	history history
}

// NewSet takes files in Helm's order: the deepest first, so that a parent's defines replace a subchart's.
func NewSet(files []File) *Set {
	slices.SortFunc(files, func(a, b File) int {
		return cmp.Or(strings.Count(b.Path, "/")-strings.Count(a.Path, "/"), cmp.Compare(b.Path, a.Path))
	})
	set := &Set{templates: &namespace{own: map[string]definition{}}}
	for _, file := range files {
		set.templates.add(file.Path, definition{file.root, file.Source})
		set.templates.addDefines(file.Source)
		if !strings.HasPrefix(path.Base(file.Path), "_") {
			set.printing = append(set.printing, &printingFile{File: file})
		}
	}
	return set
}

// Render returns what each template of a chart prints, by Helm's name for it. top holds
// Values, Release and Capabilities, which the templates may change. An error is a *Failure.
func (r *Run) Render(set *Set, instance *chart.Chart, top chartutil.Values) (map[string]*Output, error) {
	r.templates = set.templates
	r.capabilities = top["Capabilities"]
	dots := map[string]chartutil.Values{}
	r.addDots(instance, top, dots)

	outputs := make(map[string]*Output, len(set.printing))
	for _, file := range set.printing {
		dot := dots[file.ChartPath]
		dot["Template"] = chartutil.Values{"Name": file.Path, "BasePath": file.ChartPath + "/templates"}
		r.file.Store(file.Source)
		output, err := r.output(file, dot)
		if err != nil {
			return nil, err
		}
		outputs[file.Path] = output
	}
	return outputs, nil
}

type definition struct {
	*template
	source *Source
}

// namespace holds templates by name. A text passed to tpl lays its own over the chart's.
type namespace struct {
	own   map[string]definition
	outer *namespace
}

func (n *namespace) find(name string) (definition, bool) {
	for ; n != nil; n = n.outer {
		if found, ok := n.own[name]; ok {
			return found, true
		}
	}
	return definition{}, false
}

// add replaces an earlier template of the name, unless the new one is empty.
func (n *namespace) add(name string, added definition) {
	if _, exists := n.find(name); !exists || !added.isEmpty {
		n.own[name] = added
	}
}

func (n *namespace) addDefines(source *Source) {
	for name, template := range source.defines {
		n.add(name, definition{template, source})
	}
}
