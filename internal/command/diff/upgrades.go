package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

type upgrade struct{ addon, before, after string }

// isChange is false where either side is unknown.
func (u upgrade) isChange() bool { return u.before != u.after && u.before != "" && u.after != "" }

func upgrades(found *tally[upgrade]) []Upgrade {
	list := []Upgrade{}
	for u, clusters := range found.All {
		list = append(list, Upgrade{Addon: u.addon, Old: u.before, New: u.after, Clusters: clusters})
	}
	slices.SortFunc(list, func(a, b Upgrade) int {
		return cmp.Or(cmp.Compare(a.Addon, b.Addon), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	return list
}

// charts goes by an addon's Application and, where that names no chart, by its objects' labels.
func (c *comparison) charts() []Upgrade {
	var found tally[upgrade]
	named := map[hydrated.Place]bool{}
	for place, application := range c.applications {
		u := upgrade{place.Addon, chartInfo(application.Before), chartInfo(application.After)}
		if u.isChange() {
			found.Add(u, place.Cluster)
			named[place] = true
		}
	}

	for _, p := range c.pairs {
		if !p.editedInAddon() || named[p.place()] {
			continue
		}
		u := upgrade{p.place().Addon, chartLabel(p.Before), chartLabel(p.After)}
		if u.isChange() {
			u.before = splitChartLabel(u.before)
			u.after = splitChartLabel(u.after)
			found.Add(u, p.place().Cluster)
		}
	}
	return upgrades(&found)
}

func chartInfo(application *hydrated.File) string {
	if application == nil {
		return ""
	}
	for _, item := range manifest.List(application.Body, "spec", "info") {
		if manifest.String(item, "name") == "chart" {
			return manifest.String(item, "value")
		}
	}
	return ""
}

func chartLabel(object *hydrated.File) string {
	return object.Text("metadata", "labels", "helm.sh/chart")
}

var chartAndVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?)-(v?\d+\.\d+.*)$`) })

// splitChartLabel turns "web-1.2.0" into "web 1.2.0".
func splitChartLabel(label string) string { return chartAndVersion().ReplaceAllString(label, "$1 $2") }

func (c *comparison) images() []Upgrade {
	var found tally[upgrade]
	for _, p := range c.pairs {
		if !p.editedInAddon() || p.After.IsCRD() {
			continue
		}
		for _, field := range p.fields {
			before, wasText := field.Old.(string)
			after, isText := field.New.(string)
			if wasText && isText && strings.HasSuffix(field.Path, ".image") {
				found.Add(upgrade{p.place().Addon, before, after}, p.place().Cluster)
			}
		}
	}
	return upgrades(&found)
}

func (c *comparison) restarts() []Restart {
	type workload struct{ addon, object string }
	var found tally[workload]
	for _, p := range slices.Concat(c.pairs, c.reached) {
		if p.After != nil && restartsPods(p) {
			found.Add(workload{p.place().Addon, p.After.String()}, p.place().Cluster)
		}
	}

	list := []Restart{}
	for w, clusters := range found.All {
		list = append(list, Restart{Addon: w.addon, Object: w.object, Clusters: clusters})
	}
	slices.SortFunc(list, func(a, b Restart) int {
		return cmp.Or(cmp.Compare(a.Addon, b.Addon), cmp.Compare(a.Object, b.Object))
	})
	return list
}

func restartsPods(p *pair) bool {
	workload := p.After
	if !workload.Is("apps", "Deployment", "StatefulSet", "DaemonSet") && !workload.Is(argo.Group, "Rollout") {
		return false
	}
	switch p.object.Effect {
	case predict.Replaced:
		return true
	case predict.Refused:
		return false
	}
	onDelete := workload.Text("spec", "updateStrategy", "type") == "OnDelete"
	paused := manifest.Get(workload.Body, "spec", "paused") == true
	return p.Before != nil && !onDelete && !paused && slices.ContainsFunc(p.fields, inPodTemplate)
}

func inPodTemplate(field fields.Field) bool { return strings.HasPrefix(field.Path, "spec.template.") }
