package earlier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/manifest"
)

// key is the same for a root, Application or ApplicationSet in both revisions.
type key struct{ argoCD, host, kind, namespace, name string }

// deployer is a model.Deployer with its identity across revisions.
type deployer struct {
	*model.Deployer
	key, parent key
	place       hydrated.Place
}

func (d *deployer) isRoot() bool { return d.Parent == nil }

// side is what one revision deploys.
type side struct {
	all   []*deployer
	byKey map[key]*deployer
}

// newSide takes the name of the Argo CD that each root is for.
func newSide(deployers []*model.Deployer, argoCDs map[string]string) *side {
	byName := func(d *model.Deployer) key {
		if d.Parent == nil {
			return key{argoCD: argoCDs[d.Root], name: d.Root}
		}
		return key{argoCDs[d.Root], d.Host, d.Kind, cmp.Or(d.Namespace, argo.DefaultNamespace), d.Name}
	}
	namesakes := map[key]int{}
	for _, each := range deployers {
		namesakes[byName(each)]++
	}
	keyOf := func(d *model.Deployer) key {
		k := byName(d)
		// One stand-in cluster may be tried with several folders.
		if isForStandIn(d) && namesakes[k] > 1 {
			k.name += "~" + label(inputsOf(d))
		}
		return k
	}
	s := &side{byKey: map[key]*deployer{}}
	for _, each := range deployers {
		d := &deployer{Deployer: each, key: keyOf(each)}
		if each.Parent != nil {
			d.parent = keyOf(each.Parent)
		}
		if s.byKey[d.key] == nil {
			s.put(d)
		}
	}
	return s
}

// isForStandIn reports whether an ApplicationSet has made an Application for a cluster that the input lacks.
func isForStandIn(d *model.Deployer) bool {
	return d.Application != nil && d.Application.StandIn && d.Application.Set != nil
}

// inputsOf names the folders and values files that an Application reads.
func inputsOf(d *model.Deployer) string {
	var inputs []string
	for _, at := range argo.SourcePaths(d.Body()) {
		source := manifest.Get(d.Body(), at...)
		inputs = append(inputs, manifest.String(source, "path"))
		inputs = append(inputs, manifest.Strings(source, "helm", "valueFiles")...)
	}
	return strings.Trim(strings.Join(inputs, "+"), "+")
}

func (s *side) put(d *deployer) {
	if known := s.byKey[d.key]; known != nil {
		*known = *d
		return
	}
	s.byKey[d.key] = d
	s.all = append(s.all, d)
}

func (s *side) children() map[key][]*deployer {
	children := map[key][]*deployer{}
	for _, d := range s.all {
		children[d.parent] = append(children[d.parent], d)
	}
	return children
}

// ancestors returns the Applications and ApplicationSets above a deployer, nearest first.
func (s *side) ancestors(d *deployer) []key {
	var above []key
	for d = s.byKey[d.parent]; d != nil && !d.isRoot() && !slices.Contains(above, d.key); d = s.byKey[d.parent] {
		above = append(above, d.key)
	}
	return above
}

// assignPlaces gives each deployer its cluster and name. One that an earlier side has keeps those, even if it deploys
// elsewhere now. earlier may be nil.
func (s *side) assignPlaces(earlier *side) {
	taken := map[hydrated.Place]bool{}
	var others []*deployer
	for _, d := range s.all {
		if earlier != nil && earlier.byKey[d.key] != nil {
			d.place = earlier.byKey[d.key].place
			taken[d.place] = true
		} else {
			others = append(others, d)
		}
	}
	for _, d := range others {
		d.place = d.ownPlace()
		for n := 2; taken[d.place] && !d.isRoot(); n++ {
			d.place.Addon = fmt.Sprintf("%s~%d", d.ownPlace().Addon, n)
		}
		taken[d.place] = true
	}
}

func (d *deployer) ownPlace() hydrated.Place {
	switch {
	case d.isRoot():
		return hydrated.Place{Cluster: d.hub()}
	case d.Application == nil:
		return hydrated.Place{Cluster: d.hub(), Addon: diff.SetPrefix + label(d.Name)}
	}
	return hydrated.Place{Cluster: d.cluster(), Addon: label(d.key.name)}
}

// hub names the cluster that holds the manifest.
func (d *deployer) hub() string { return d.clusterName(cmp.Or(d.Host, argo.InClusterName)) }

// cluster names the cluster that it deploys to.
func (d *deployer) cluster() string {
	if d.Application == nil || d.Application.Destination.Server == argo.InClusterServer {
		return d.hub()
	}
	return d.clusterName(cmp.Or(d.Application.Destination.Name, d.Application.Destination.Server))
}

func (d *deployer) clusterName(address string) string {
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		// A URL may hold credentials.
		address = strings.TrimSuffix(rest[strings.LastIndex(rest, "@")+1:], "/")
		// This is the domain of stand-ins.
		address = strings.TrimSuffix(address, ".invalid")
	}
	if d.key.argoCD != "" {
		address += "@" + d.key.argoCD
	}
	return label(address)
}

// label makes a name fit for one step of a path, and for one word of a list.
func label(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '/' || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			return ':'
		}
		return r
	}, name)
	return cmp.Or(strings.Trim(name, "."), "unnamed")
}
