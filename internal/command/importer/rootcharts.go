package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// rootChart is a parent that something outside the input installs, such as Helm or Terraform.
type rootChart struct {
	model.RootChart
	// parent stands for the installer, whose sync policy is not known and so is manual.
	parent *model.Application
}

// addRootCharts notes the root charts of which an Application is converted, and returns their heirs.
func (c *conversion) addRootCharts() (heirs []*placement) {
	for _, chart := range c.original.RootCharts {
		i := slices.IndexFunc(c.active(), func(p *placement) bool { return isFrom(chart, topOf(p.Application)) })
		if i < 0 {
			continue
		}
		namespace := c.argoCDOf(topOf(c.active()[i].Application)).namespace
		object, err := manifest.New(map[string]any{
			"apiVersion": argo.APIVersion,
			"kind":       "Application",
			"metadata":   map[string]any{"name": path.Base(c.onDisk(chart.Path)), "namespace": namespace},
		})
		if err != nil {
			continue
		}
		at := model.Position{File: path.Join(chart.Path, "Chart.yaml"), Line: 1}
		parent := &model.Application{
			Resource:    model.Resource{Object: object, Origin: model.Origin{Position: at}},
			Hub:         chart.Hub,
			Destination: model.Destination{Server: argo.InClusterServer, Namespace: cmp.Or(chart.Namespace, namespace)},
			Resources:   chart.Resources,
		}
		if heir := c.heirOf(parent); heir != nil {
			heirs = append(heirs, heir)
		}
		parent.Resources = slices.Concat(chart.Resources, chart.Unsure)
		c.rootCharts = append(c.rootCharts, rootChart{chart, parent})
	}
	return heirs
}

func topOf(application *model.Application) *model.Application {
	for application.Parent != nil {
		application = application.Parent
	}
	return application
}

// isFrom reports whether a root chart holds an Application, or the ApplicationSet that makes it.
func isFrom(chart model.RootChart, application *model.Application) bool {
	held := cmp.Or(application.Set, application.Object)
	isHeld := func(resource model.Resource) bool { return resource.Kind == held.Kind && resource.Name == held.Name }
	return application.Hub == chart.Hub && application.Parent == nil &&
		(slices.ContainsFunc(chart.Resources, isHeld) || slices.ContainsFunc(chart.Unsure, isHeld))
}

// releaseRootCharts returns the comments that ask for each root chart's installer to be stopped.
func (c *conversion) releaseRootCharts(instance string) (steps []string) {
	for _, chart := range lists.Filter(c.rootCharts, func(each rootChart) bool { return each.Hub == instance }) {
		steps = append(steps, fmt.Sprintf("# Stop whatever installs the chart %s, without uninstalling it "+
			"or deleting what it made.", chart.Path))
		var lost []string
		for _, p := range c.placements {
			if p.skipReason != "" && isFrom(chart.RootChart, p.Application) {
				lost = append(lost, p.Name)
			}
		}
		if lost = append(lost, c.unmanagedObjects(chart.parent)...); len(lost) > 0 {
			steps = append(steps, fmt.Sprintf("# It also holds what the fleet does not: %s.", words.List(lost)))
		}
	}
	return steps
}

// leftInRootCharts lists the objects of root charts that no addon takes over.
func (c *conversion) leftInRootCharts() (left []string) {
	for _, chart := range c.rootCharts {
		others := c.unmanagedObjects(chart.parent)
		if len(others) == 0 {
			continue
		}
		line := fmt.Sprintf("%s: the fleet replaces this chart, but not its %s", chart.Path, words.List(others))
		if slices.ContainsFunc(chart.Unsure, func(each model.Resource) bool { return !isOwnKind(each) }) {
			line += "; give its namespace, releaseName and values under roots in .garboard.yaml, and import again"
		}
		if !slices.Contains(left, line) {
			left = append(left, line)
		}
	}
	return left
}
