package importer

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// argoCD is one Argo CD of the original. instance names the cluster that it runs on, as Application.Hub does.
type argoCD struct{ instance, namespace string }

// cluster is a cluster of the fleet.
type cluster struct {
	name string
	// knownAs is its name in the original, which need not be unique or a DNS label. It may be empty.
	knownAs string
	// hub is nil for a hub.
	hub *cluster
	// argoCD deploys here, and knows the cluster by address.
	argoCD
	address model.Destination
	labels  map[string]string
	// ownWords stand for the cluster in the names of its Applications, as "prd" may.
	ownWords []string
}

func (c *cluster) file() string { return "clusters/" + c.name + ".cue" }

// home returns the cluster whose Argo CD deploys here.
func (c *cluster) home() *cluster { return cmp.Or(c.hub, c) }

// argoCDOf returns the Argo CD that reads an Application. That is the one in the Application's
// own namespace, unless a project elsewhere admits the namespace's Applications.
func (c *conversion) argoCDOf(application *model.Application) argoCD {
	found := argoCD{application.Hub, application.Namespace}
	if found.namespace == "" {
		neighbours := lists.Filter(c.original.Applications, func(each *model.Application) bool {
			return each.Hub == application.Hub && each.Namespace != ""
		})
		usual := mostCommon(neighbours, func(each *model.Application) string { return each.Namespace })
		return argoCD{application.Hub, cmp.Or(usual, argo.DefaultNamespace)}
	}
	if project, ok := c.projectOn(found, application.Project); ok {
		admits := func(pattern string) bool {
			matches, _ := path.Match(pattern, application.Namespace)
			return matches
		}
		if slices.ContainsFunc(manifest.Strings(project.Body(), "spec", "sourceNamespaces"), admits) {
			found.namespace = cmp.Or(project.Namespace, argo.DefaultNamespace)
		}
	}
	return found
}

func (c *conversion) clusterOf(application *model.Application) *cluster {
	reader := c.argoCDOf(application)
	hub := c.addCluster(reader, model.Destination{Server: argo.InClusterServer}, nil)
	if application.Destination.Server == argo.InClusterServer {
		return hub
	}
	address := model.Destination{Server: application.Destination.Server, Name: application.Destination.Name}
	return c.addCluster(reader, address, hub)
}

func (c *conversion) addCluster(reader argoCD, address model.Destination, hub *cluster) *cluster {
	for _, existing := range c.clusters {
		if existing.argoCD == reader && existing.address == address {
			return existing
		}
	}
	added := &cluster{knownAs: address.Name, hub: hub, argoCD: reader, address: address}
	for _, known := range c.original.Clusters {
		if known.Server == address.Server && (hub != nil || reader.instance == "") {
			added.knownAs = known.Name
			added.labels = maps.Clone(known.Labels)
			delete(added.labels, argo.SecretTypeLabel)
		}
	}
	c.clusters = append(c.clusters, added)
	return added
}

// nameClusters gives each cluster a name of its own. Spokes choose first, since their hubs may address them by name.
func (c *conversion) nameClusters() {
	taken := map[string]bool{}
	give := func(each *cluster, name string) {
		each.name = uniqueLabel(name, func(name string) bool { return taken[name] })
		taken[each.name] = true
	}
	spokes := lists.Filter(c.clusters, func(each *cluster) bool { return each.hub != nil })
	nameOf := func(spoke *cluster) string { return cmp.Or(spoke.knownAs, hostLabel(spoke.address.Server)) }
	var namesakes []*cluster
	for _, spoke := range spokes {
		isNamesake := func(other *cluster) bool { return other.hub != spoke.hub && nameOf(other) == nameOf(spoke) }
		if slices.ContainsFunc(spokes, isNamesake) {
			namesakes = append(namesakes, spoke)
		} else {
			give(spoke, nameOf(spoke))
		}
	}

	environments := c.environmentNames()
	named := map[string]bool{}
	for _, hub := range lists.Filter(c.clusters, func(each *cluster) bool { return each.hub == nil }) {
		name := cmp.Or(environments[hub.instance], hub.knownAs, instanceLabel(hub.instance), argo.InClusterName)
		if named[hub.instance] {
			name += "-" + hub.namespace
		}
		named[hub.instance] = true
		give(hub, name)
	}
	for _, spoke := range namesakes {
		give(spoke, spoke.hub.name+"-"+nameOf(spoke))
	}
}

// hostLabel returns the first part of a server's host name that tells it from others.
func hostLabel(server string) string {
	parsed, err := url.Parse(server)
	if err != nil {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(parsed.Hostname(), "api."), ".")
	return name
}

func instanceLabel(instance string) string {
	parts := strings.Fields(instance)
	if len(parts) == 0 {
		return ""
	}
	return environmentIn(parts[len(parts)-1])
}

// environmentIn returns "prd" for values-prd.yaml, prd.values.yaml and overlays/prd.
func environmentIn(file string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".yaml"), ".yml")
	return strings.Trim(strings.TrimSuffix(strings.TrimPrefix(name, "values"), "values"), "-_.")
}

// environmentNames names each of several instances by a word that most of its Applications use, and no others do.
func (c *conversion) environmentNames() map[string]string {
	uses := map[string][]string{}
	sizes := map[string]int{}
	users := map[string]map[string]bool{}
	for _, p := range lists.Filter(c.active(), func(p *placement) bool { return p.replaces == nil }) {
		sizes[p.Hub]++
		for _, word := range environmentWords(p.Application) {
			uses[p.Hub] = append(uses[p.Hub], word)
			if users[word] == nil {
				users[word] = map[string]bool{}
			}
			users[word][p.Hub] = true
		}
	}
	names := map[string]string{}
	if len(sizes) < 2 {
		return names
	}
	for instance, words := range uses {
		counts := map[string]int{}
		for _, word := range words {
			counts[word]++
		}
		i := slices.IndexFunc(words, func(word string) bool {
			return len(users[word]) == 1 && 2*counts[word] > sizes[instance]
		})
		if i >= 0 {
			names[instance] = words[i]
		}
	}
	return names
}

// environmentWords returns what may name an Application's environment, the likeliest first.
func environmentWords(application *model.Application) []string {
	var files, values, folders []string
	for each := application; each != nil; each = each.Parent {
		for _, source := range each.Sources {
			for _, layer := range source.Values {
				if isFile(layer) {
					files = append(files, environmentIn(layer.Name), path.Base(path.Dir(layer.Name)))
				}
				for _, key := range manifest.Keys(layer.Values) {
					if name := strings.ToLower(key); name == "env" || strings.HasSuffix(name, "environment") {
						values = append(values, manifest.String(layer.Values, key))
					}
				}
			}
			folders = append(folders, path.Base(source.Path), path.Base(path.Dir(source.Path)))
		}
	}
	var words []string
	for _, word := range slices.Concat(files, values, folders) {
		if strings.Trim(word, "./") != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// usedClusters returns the clusters that have an addon, and their hubs.
func (c *conversion) usedClusters() []*cluster {
	used := map[*cluster]bool{}
	for _, p := range c.active() {
		used[p.cluster] = true
		used[p.cluster.hub] = true
	}
	return lists.Filter(c.clusters, func(each *cluster) bool { return used[each] })
}

func (c *conversion) usedHubs() []*cluster {
	return lists.Filter(c.usedClusters(), func(each *cluster) bool { return each.hub == nil })
}

// argoNamespace returns the one for fleet.argoNamespace.
func (c *conversion) argoNamespace() string {
	return mostCommon(c.active(), func(p *placement) string { return p.cluster.namespace })
}

// applicationNamespaces returns those, besides its own, from which a hub's Argo CD reads Applications.
func (c *conversion) applicationNamespaces(hub *cluster) (names []string) {
	for _, p := range c.active() {
		if p.cluster.home() == hub && p.Namespace != "" && p.Namespace != hub.namespace {
			names = append(names, p.Namespace)
		}
	}
	return lists.SortedSet(names)
}
