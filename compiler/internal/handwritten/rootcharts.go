package handwritten

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/configfile"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

// rootChart is what is known of an entry that is one installation of a chart.
type rootChart struct {
	// variant tells it from the chart's other installations, each of which is for another Argo CD.
	variant string
	// isConfigured is set if .garboard.yaml names it.
	isConfigured bool
	// isFallback marks a chart with only its own values, beside its environments.
	isFallback bool
	// isIdle marks a guess that has templates of Applications, and makes none.
	isIdle bool
	// blanks are the keys of the blank values that it passes on, which its installer may fill in.
	blanks  []string
	objects *rootObjects
	// handsOnValues is set for a guess that gives its Applications all of its values, and so its installer's too.
	handsOnValues bool
}

// title names an entry among the installations of its chart.
func (e *entry) title() string {
	if e.variant == "" {
		return e.name
	}
	return e.name + " with " + e.variant
}

// withConfiguredRoots adds the charts that .garboard.yaml names, as far as they are linted.
func (r *reader) withConfiguredRoots(entries []*entry) []*entry {
	for _, root := range r.Config.Roots {
		isKnown := func(each *entry) bool { return each.tool == model.Helm && each.name == root.Chart }
		isLinted := slices.Contains(r.paths, root.Chart) || r.isBelowPath(root.Chart)
		if isLinted && !slices.ContainsFunc(entries, isKnown) {
			entries = append(entries, &entry{name: root.Chart, tool: model.Helm})
		}
	}
	return entries
}

func (r *reader) configuredRoots(folder string) []config.Root {
	return slices.DeleteFunc(slices.Clone(r.Config.Roots), func(root config.Root) bool { return root.Chart != folder })
}

// readChart returns an entry for each installation of a chart: as configured, or else as a person would guess.
func (r *reader) readChart(ctx context.Context, folder string) []*entry {
	if roots := r.configuredRoots(folder); len(roots) > 0 {
		return r.readConfigured(ctx, roots)
	}
	if data, _ := r.Space.ReadFile(path.Join(folder, chartFile)); libraryType.Match(data) {
		return nil
	}
	own := config.Root{Chart: folder}
	environments := r.environmentsOf(folder)
	if len(environments) == 0 {
		return r.readGuessed(ctx, own, r.blanksIn(own))
	}

	// What some environment sets is not the installer's to fill in.
	blanks := r.blanksIn(environments...)
	read := make([][]*entry, len(environments))
	parallel.Each(ctx, len(environments), func(i int) { read[i] = r.readGuessed(ctx, environments[i], blanks) })
	entries := slices.Concat(read...)
	alone := r.renderRoot(ctx, own)
	if r.wantsDefaults(folder) || alone.isComplete() && deploysMore(alone.resources, entries) {
		fallback := r.guessedEntry(own, alone)
		fallback.isFallback = true
		entries = append(entries, fallback)
	}
	return entries
}

func (r *reader) wantsDefaults(chart string) bool { return r.Focus != nil && r.Focus.Defaults[chart] }

var libraryType = regexp.MustCompile(`(?m)^type: *["']?library\b`)

func (r *reader) readConfigured(ctx context.Context, roots []config.Root) []*entry {
	entries := make([]*entry, len(roots))
	parallel.Each(ctx, len(roots), func(i int) {
		rendered := r.renderRoot(ctx, roots[i])
		entries[i] = &entry{name: roots[i].Chart, tool: model.Helm, resources: rendered.resources, err: rendered.err}
		entries[i].isConfigured = true
		entries[i].objects = rendered.objects
		for _, unset := range rendered.unset {
			entries[i].err = errors.Join(entries[i].err, &diag.Finding{
				Rule:     ruleid.MissingKey,
				Severity: model.Warning,
				At:       unset.At,
				Message:  fmt.Sprintf("the chart prints %s, which its entry in roots does not set", unset.Expression),
				Hint:     "if its installer gives that, add it under the entry's values in " + configfile.Name,
			})
		}
	})
	for i, variant := range variantsOf(roots) {
		entries[i].variant = variant
	}
	return entries
}

// deploysMore reports whether some objects name a source that those of the entries do not.
func deploysMore(resources []model.Resource, entries []*entry) bool {
	known := map[string]bool{}
	for _, each := range entries {
		for _, name := range sourcesNamedBy(each.resources) {
			known[name] = true
		}
	}
	return slices.ContainsFunc(sourcesNamedBy(resources), func(name string) bool { return !known[name] })
}

func sourcesNamedBy(resources []model.Resource) (names []string) {
	for _, resource := range resources {
		if !isApplicationOrSet(resource.Object) {
			continue
		}
		for _, spec := range sourcesOf(asApplication(resource)) {
			names = append(names, spec.RepoURL+" "+spec.Chart+" "+spec.Path)
		}
	}
	return names
}

// withoutDeployedCharts drops the guessed installations of a chart that a root names outright.
// To follow them would only cost time, since they are no roots themselves.
func (r *reader) withoutDeployedCharts(entries []*entry) []*entry {
	namedBy := map[string][]*entry{}
	for _, each := range entries {
		for _, resource := range each.resources {
			if each.tool != model.Helm || each.isFallback || resource.Kind != "Application" {
				continue
			}
			for _, named := range r.ownPaths(resource) {
				if name := named.repository.roots[0].join(named.name).name; named.isFolder && name != each.name {
					namedBy[name] = append(namedBy[name], each)
				}
			}
		}
	}
	isRoot := func(each *entry) bool { return namedBy[each.name] == nil }
	return slices.DeleteFunc(entries, func(each *entry) bool {
		return each.variant != "" && !each.isConfigured && slices.ContainsFunc(namedBy[each.name], isRoot)
	})
}

// withoutFailedFallbacks drops a chart with only its own values if those lead nowhere, and so are only defaults.
func (r *reader) withoutFailedFallbacks(trees []*appTree) []*appTree {
	// A blank at the end of a path leaves the folder that holds the environments.
	endsInBlank := func(spec *sourceSpec) bool { return strings.HasSuffix(spec.Path, "/") }
	fails := func(n *node) bool {
		isEmpty := len(n.output.Resources) == 0 && n.outOfFocus == nil && n.err == nil
		return !n.isSet() && (isFailure(n.err) || isEmpty && slices.ContainsFunc(sourcesOf(n.Resource), endsInBlank))
	}
	return slices.DeleteFunc(trees, func(t *appTree) bool {
		return t.isFallback && !r.wantsDefaults(t.name) && slices.ContainsFunc(t.nodes, fails)
	})
}

// renderedRoot is what one installation of a chart gives Argo CD.
type renderedRoot struct {
	resources []model.Resource
	objects   *rootObjects
	unset     []helm.Unset
	err       error
}

func (r renderedRoot) isComplete() bool { return r.err == nil && len(r.unset) == 0 }

// valuesOf returns the values that an installation is given.
func (r *reader) valuesOf(root config.Root) (layers []model.Layer, err error) {
	for _, name := range root.ValuesFiles {
		read, failed := r.readValues(location{r.Space, name})
		layers = append(layers, read...)
		err = errors.Join(err, diag.Place(failed, root.At))
	}
	return append(layers, root.Values), err
}

func (r *reader) renderRoot(ctx context.Context, root config.Root) renderedRoot {
	layers, err := r.valuesOf(root)
	if err != nil {
		return renderedRoot{err: err}
	}
	output, err := r.renderChart(ctx, render.ChartRequest{
		Ref:    helm.Ref{Space: r.Space, Path: root.Chart},
		At:     model.Position{File: path.Join(root.Chart, chartFile), Line: 1},
		Values: layers,
		Release: helm.Release{
			Name:         cmp.Or(root.ReleaseName, guessedRelease),
			Namespace:    cmp.Or(root.Namespace, argo.DefaultNamespace),
			Capabilities: r.capabilities(nil),
		},
	})
	r.argoCDs.add(output.Resources)
	rendered := renderedRoot{err: err, objects: &rootObjects{root, slices.Clone(output.Resources), output.Charts}}
	for _, use := range output.Charts {
		rendered.unset = use.Unset
	}
	resources := r.traceToValues(output.Resources, location{r.Space, root.Chart}, layers)
	rendered.resources = slices.DeleteFunc(resources, isChartsOwn)
	return rendered
}
