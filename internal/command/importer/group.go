package importer

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// cluster is a cluster of the fleet.
type cluster struct {
	name string
	// hub is nil for a hub.
	hub *cluster
	// instance names the Argo CD that deploys here, as the original does. address is how that knows the cluster.
	instance string
	address  model.Destination
	labels   map[string]string
}

func (c *cluster) file() string { return "clusters/" + c.name + ".cue" }

func (c *conversion) clusterOf(application *model.Application) *cluster {
	hub := c.addCluster(application.Hub, model.Destination{Server: argo.InClusterServer}, nil)
	if application.Destination.Server == argo.InClusterServer {
		return hub
	}
	address := model.Destination{Server: application.Destination.Server, Name: application.Destination.Name}
	return c.addCluster(application.Hub, address, hub)
}

func (c *conversion) addCluster(instance string, address model.Destination, hub *cluster) *cluster {
	for _, existing := range c.clusters {
		if existing.instance == instance && existing.address == address {
			return existing
		}
	}

	added := &cluster{hub: hub, instance: instance, address: address}
	name := address.Name
	for _, known := range c.original.Clusters {
		if known.Server == address.Server && (hub != nil || instance == "") {
			name = known.Name
			added.labels = maps.Clone(known.Labels)
			delete(added.labels, argo.SecretTypeLabel)
		}
	}
	added.name = uniqueLabel(cmp.Or(name, added.fallbackName()), func(name string) bool {
		return slices.ContainsFunc(c.clusters, func(each *cluster) bool { return each.name == name })
	})
	c.clusters = append(c.clusters, added)
	return added
}

// fallbackName names a hub after its Argo CD, and a spoke after its server.
func (c *cluster) fallbackName() string {
	if c.hub == nil {
		return path.Base(cmp.Or(strings.TrimSuffix(c.instance, path.Ext(c.instance)), argo.InClusterName))
	}
	server, err := url.Parse(c.address.Server)
	if err != nil {
		return ""
	}
	name, _, _ := strings.Cut(server.Hostname(), ".")
	return name
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// uniqueLabel returns a DNS label like name that is not taken.
func uniqueLabel(name string, taken func(string) bool) string {
	const longest = 58 // leaves room for a number
	name = notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	name = cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "unnamed")
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = fmt.Sprintf("%s-%d", name, n)
	}
	return candidate
}

// addon is the Applications that deploy the same thing, each to another cluster.
type addon struct {
	name, key  string
	placements []*placement
}

func (a *addon) file() string { return "addons/" + a.name + ".cue" }

func (a *addon) placementOn(c *cluster) *placement {
	if i := slices.IndexFunc(a.placements, func(p *placement) bool { return p.cluster == c }); i >= 0 {
		return a.placements[i]
	}
	return nil
}

// covers reports whether an addon is on every cluster that another is on.
func (a *addon) covers(other *addon) bool {
	return !slices.ContainsFunc(other.placements, func(p *placement) bool { return a.placementOn(p.cluster) == nil })
}

func (a *addon) wave() int {
	number, _ := strconv.Atoi(a.placements[0].Annotations[argo.WaveAnnotation])
	return number
}

// stem is an Application's name without that of its cluster.
func (p *placement) stem() string {
	withoutCluster := strings.Replace("-"+p.Name+"-", "-"+p.cluster.name+"-", "-", 1)
	return cmp.Or(strings.Trim(withoutCluster, "-"), p.Name)
}

// sourcesKey is equal for Applications that one addon can stand for.
func (p *placement) sourcesKey() string {
	var parts []string
	if p.chart != nil {
		parts = append(parts, p.chart.URL, p.chart.Chart, p.chart.Path, fmt.Sprint(p.skipCRDs))
	}
	if p.kustomization != nil {
		// Each cluster may have an overlay of its own.
		parts = append(parts, "kustomize", p.stem())
	}
	for _, directory := range p.directories {
		parts = append(parts, directory.URL, directory.Resolved)
		parts = append(parts, directory.Files...)
	}
	return strings.Join(parts, "\x00")
}

func groupAddons(placements []*placement) []*addon {
	// A chart that one cluster has twice is told apart by name on all of them.
	type use struct{ sources, cluster string }
	seen := map[use]bool{}
	twice := map[string]bool{}
	for _, p := range placements {
		this := use{p.sourcesKey(), p.cluster.name}
		if seen[this] {
			twice[this.sources] = true
		}
		seen[this] = true
	}

	var addons []*addon
	for _, p := range placements {
		key := p.sourcesKey()
		if twice[key] {
			key += "\x00" + p.stem()
		}
		i := slices.IndexFunc(addons, func(each *addon) bool {
			return each.key == key && each.placementOn(p.cluster) == nil
		})
		if i < 0 {
			i = len(addons)
			addons = append(addons, &addon{key: key})
		}
		p.addon = addons[i]
		p.addon.placements = append(p.addon.placements, p)
	}
	nameAddons(addons)
	return addons
}

func nameAddons(addons []*addon) {
	for _, each := range addons {
		first := each.placements[0]
		name, agreed := commonValue(each.placements, (*placement).stem)
		if !agreed {
			name = cmp.Or(first.Sources[0].Chart, path.Base(first.Sources[0].Path))
		}
		each.name = uniqueLabel(name, func(name string) bool {
			return slices.ContainsFunc(addons, func(other *addon) bool { return other.name == name })
		})
	}
}

// commonValue returns the first placement's value, and whether all have it.
func commonValue[T comparable](placements []*placement, of func(*placement) T) (T, bool) {
	first := of(placements[0])
	return first, !slices.ContainsFunc(placements, func(p *placement) bool { return of(p) != first })
}
