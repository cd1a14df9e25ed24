package importer

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

const localServer = "https://kubernetes.default.svc"

// cluster is a cluster of the fleet.
type cluster struct {
	name string
	// hub is nil for a hub.
	hub *cluster
	// argo names the Argo CD that deploys here, as the original does, and address is how that knows the cluster.
	argo    string
	address model.Destination
	labels  map[string]string
}

func (c *cluster) file() string { return "clusters/" + c.name + ".cue" }

func (c *conversion) clusterOf(application *model.Application) *cluster {
	hub := c.addCluster(application.Hub, model.Destination{Server: localServer}, nil)
	if application.Destination.Server == localServer {
		return hub
	}
	return c.addCluster(application.Hub, model.Destination{Server: application.Destination.Server, Name: application.Destination.Name}, hub)
}

func (c *conversion) addCluster(argo string, address model.Destination, hub *cluster) *cluster {
	if i := slices.IndexFunc(c.clusters, func(each *cluster) bool { return each.argo == argo && each.address == address }); i >= 0 {
		return c.clusters[i]
	}
	added := &cluster{hub: hub, argo: argo, address: address}
	name := address.Name
	for _, known := range c.original.Clusters {
		if known.Server == address.Server && (hub != nil || argo == "") {
			name, added.labels = known.Name, maps.Clone(known.Labels)
			delete(added.labels, secretTypeLabel)
		}
	}
	if server, err := url.Parse(address.Server); hub == nil {
		name = cmp.Or(name, path.Base(cmp.Or(strings.TrimSuffix(argo, path.Ext(argo)), "in-cluster")))
	} else if name == "" && err == nil {
		name, _, _ = strings.Cut(server.Hostname(), ".")
	}
	added.name = unique(name, func(name string) bool {
		return slices.ContainsFunc(c.clusters, func(each *cluster) bool { return each.name == name })
	})
	c.clusters = append(c.clusters, added)
	return added
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// unique returns a DNS label like name that is not taken.
func unique(name string, taken func(string) bool) string {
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

func (a *addon) on(c *cluster) *placement {
	if i := slices.IndexFunc(a.placements, func(p *placement) bool { return p.cluster == c }); i >= 0 {
		return a.placements[i]
	}
	return nil
}

// stem is an Application's name without that of its cluster.
func (p *placement) stem() string {
	return cmp.Or(strings.Trim(strings.Replace("-"+p.Name+"-", "-"+p.cluster.name+"-", "-", 1), "-"), p.Name)
}

// subject is equal for Applications that one addon can stand for.
func (p *placement) subject() string {
	var parts []string
	if p.chart != nil {
		parts = append(parts, p.chart.URL, p.chart.Chart, p.chart.Path, fmt.Sprint(p.skipCRDs))
	}
	if p.kustomization != nil {
		// Each cluster may have an overlay of its own.
		parts = append(parts, "kustomize", p.stem())
	}
	for _, directory := range p.directories {
		parts = append(append(parts, directory.URL, directory.Resolved), directory.Files...)
	}
	return strings.Join(parts, "\x00")
}

func groupAddons(placements []*placement) []*addon {
	// A chart that one cluster has twice is told apart by name on all of them.
	seen, twice := map[[2]string]bool{}, map[string]bool{}
	for _, p := range placements {
		key := [2]string{p.subject(), p.cluster.name}
		twice[key[0]], seen[key] = twice[key[0]] || seen[key], true
	}
	var addons []*addon
	for _, p := range placements {
		key := p.subject()
		if twice[key] {
			key += "\x00" + p.stem()
		}
		i := slices.IndexFunc(addons, func(each *addon) bool { return each.key == key && each.on(p.cluster) == nil })
		if i < 0 {
			i, addons = len(addons), append(addons, &addon{key: key})
		}
		p.addon, addons[i].placements = addons[i], append(addons[i].placements, p)
	}
	for _, each := range addons {
		first := each.placements[0]
		name, agreed := same(each.placements, (*placement).stem)
		if !agreed {
			name = cmp.Or(first.Sources[0].Chart, path.Base(first.Sources[0].Path))
		}
		each.name = unique(name, func(name string) bool {
			return slices.ContainsFunc(addons, func(other *addon) bool { return other.name == name })
		})
	}
	return addons
}

// same returns the first placement's value, and whether all have it.
func same[T comparable](placements []*placement, of func(*placement) T) (T, bool) {
	first := of(placements[0])
	return first, !slices.ContainsFunc(placements, func(p *placement) bool { return of(p) != first })
}
