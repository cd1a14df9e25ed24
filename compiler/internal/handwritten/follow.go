package handwritten

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

// The limits on what one file leads to. They end a chart that deploys itself under ever new names.
const (
	MaxDepth        = 12
	MaxApplications = appset.MaxApplications
)

// defaultNamespace is where Argo CD is taken to be when an object names no namespace.
const defaultNamespace = "argocd"

// node is an Application or ApplicationSet, with what it leads to.
type node struct {
	model.Resource
	// parent deploys it or, if an ApplicationSet, makes it.
	parent *node
	// away is the cluster that holds it, if that is not the one that its entry is applied to.
	away string
	rendering
	// made holds an ApplicationSet's Applications.
	made []model.Resource
}

func (n *node) isSet() bool { return n != nil && n.Kind == "ApplicationSet" }

// ancestor returns the nearest of a node and those above it that passes a test.
func (n *node) ancestor(test func(*node) bool) *node {
	for ; n != nil && !test(n); n = n.parent {
	}
	return n
}

// copyKey is the same for a document as it is written and as a parent deploys it.
type copyKey struct {
	away, kind, name string
	at               model.Position
	spec             model.Digest
}

func keyOf(away string, resource model.Resource) copyKey {
	return copyKey{away, resource.Kind, resource.Name, model.Position{File: resource.Origin.File, Line: resource.Origin.Line}, memo.Key(resource.Body()["spec"])}
}

// family is an entry with all that it leads to.
type family struct {
	*entry
	nodes []*node
	seen  map[copyKey]*node
}

// follow goes from an entry down, a generation at a time.
func (r *reader) follow(ctx context.Context, from *entry) *family {
	f := &family{entry: from, seen: map[copyKey]*node{}}
	f.adopt(nil, "", from.resources)
	for depth, done := 0, 0; done < len(f.nodes) && ctx.Err() == nil; depth++ {
		generation := slices.Clone(f.nodes[done:])
		done = len(f.nodes)
		if depth > MaxDepth || done > MaxApplications {
			generation[0].err = &diag.Finding{Rule: ruleid.NotChecked, Message: fmt.Sprintf("Applications lead to one another past the limit of %d levels or %d in all", MaxDepth, MaxApplications)}
			break
		}
		parallel.Each(ctx, len(generation), func(i int) {
			if each := generation[i]; each.isSet() {
				each.made, each.err = appset.Expand(each.Resource, r.world(ctx))
			} else {
				each.rendering = r.deploy(ctx, each, "")
				each.err = errors.Join(each.err, checkDestination(each.Resource))
			}
		})
		for _, each := range generation {
			f.adopt(each, each.away, each.made)
			f.adopt(each, r.awayOf(each), each.output.Resources)
		}
	}
	return f
}

// adopt adds the Applications and ApplicationSets among a parent's objects, each once.
func (f *family) adopt(parent *node, away string, resources []model.Resource) {
	for _, resource := range resources {
		if !argo.IsOwnKind(resource.Object) || resource.Kind == "AppProject" || !argo.PhasesOf(resource.Object).Applied() {
			continue
		}
		child := &node{Resource: resource, parent: parent, away: away}
		if parent.isSet() {
			f.nodes = append(f.nodes, child) // two that are alike are a fault of their own
			continue
		}
		// A root that manages itself is applied by hand once, often from a copy.
		if parent.ancestor(func(above *node) bool {
			return above.parent == nil && above.away == away && above.Kind == child.Kind && above.Name == child.Name
		}) != nil {
			continue
		}
		key := keyOf(away, resource)
		if known := f.seen[key]; known == nil {
			f.seen[key], f.nodes = child, append(f.nodes, child)
		} else if known.parent == nil && parent.ancestor(func(above *node) bool { return above == known }) == nil {
			known.parent = parent
		}
	}
}

// awayOf returns the cluster that an Application deploys to, or "" for the one that its entry is applied to.
func (r *reader) awayOf(n *node) string {
	address := r.clusters.resolve(argo.ReadDestination(n.Body()))
	switch {
	case address.Server == argo.InClusterServer:
		return n.away
	case address.Name != "":
		return address.Name
	}
	return address.Server
}

func checkDestination(application model.Resource) error {
	failure := &diag.Finding{Rule: ruleid.InvalidObject, At: application.Origin.At("spec", "destination")}
	switch to := argo.ReadDestination(application.Body()); {
	case to.Server != "" && to.Name != "":
		failure.Message, failure.Hint = "the destination has both a server and a name, which Argo CD refuses", "remove one of them"
	case to.Server == "" && to.Name == "" && manifest.Map(application.Body(), "spec", "destination") != nil:
		failure.Message, failure.Hint = "the destination has neither a server nor a name", "add  server: "+argo.InClusterServer
	default:
		return nil
	}
	return failure
}
