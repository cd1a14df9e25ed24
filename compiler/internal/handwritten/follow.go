package handwritten

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/internal/standin"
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

// node is an Application or ApplicationSet, with what it leads to.
type node struct {
	model.Resource
	// parent deploys it or, if an ApplicationSet, generates it.
	parent *node
	// hostCluster is the cluster that holds the object, or "" for the one that its entry is applied to.
	hostCluster string
	rendering
	// generated holds an ApplicationSet's Applications.
	generated []model.Resource
	standIns  standIns
	// isForStandIn marks an Application that its set has made for a stand-in cluster.
	isForStandIn bool
	// rootBlanks are the keys of the blank values that its root chart passes on.
	rootBlanks []string
}

func (n *node) isSet() bool { return n != nil && n.Kind == "ApplicationSet" }

// ancestor returns the nearest of a node and those above it that passes a test.
func (n *node) ancestor(test func(*node) bool) *node {
	for n != nil && !test(n) {
		n = n.parent
	}
	return n
}

// copyKey is the same for a document as it is written and as a parent deploys it.
type copyKey struct {
	hostCluster, kind, name string
	at                      model.Position
	spec                    model.Digest
}

func keyOf(hostCluster string, resource model.Resource) copyKey {
	return copyKey{
		hostCluster: hostCluster,
		kind:        resource.Kind,
		name:        resource.Name,
		at:          model.Position{File: resource.Origin.File, Line: resource.Origin.Line},
		spec:        memo.Key(resource.Body()["spec"]),
	}
}

// appTree is an entry with all the Applications and ApplicationSets that it leads to.
type appTree struct {
	*entry
	nodes []*node
	seen  map[copyKey]*node
}

// follow renders and expands all that an entry leads to, one level at a time.
func (r *reader) follow(ctx context.Context, from *entry) *appTree {
	t := &appTree{entry: from, seen: map[copyKey]*node{}}
	t.addChildren(nil, "", from.resources)
	for depth, done := 0, 0; done < len(t.nodes) && ctx.Err() == nil; depth++ {
		level := slices.Clone(t.nodes[done:])
		done = len(t.nodes)
		if depth > MaxDepth || done > MaxApplications {
			const format = "Applications lead to one another past the limit of %d levels or %d in all"
			message := fmt.Sprintf(format, MaxDepth, MaxApplications)
			level[0].err = &diag.Finding{Rule: ruleid.NotChecked, Message: message}
			break
		}
		parallel.Each(ctx, len(level), func(i int) {
			if each := level[i]; each.isSet() {
				r.expand(ctx, each)
			} else {
				each.rendering = r.renderInFocus(ctx, each)
				each.err = errors.Join(each.err, checkDestination(each.Resource))
				r.excuseHandedOn(t, each)
				r.leaveToRoots(each)
				t.doubtVariables(each)
			}
		})
		for _, each := range level {
			t.addChildren(each, each.hostCluster, each.generated)
			t.addStandIns(each)
			t.addChildren(each, r.destinationOf(each), each.output.Resources)
		}
	}
	return t
}

// addChildren adds the Applications and ApplicationSets among a parent's objects, each once.
func (t *appTree) addChildren(parent *node, hostCluster string, resources []model.Resource) {
	for _, resource := range resources {
		if !isApplicationOrSet(resource.Object) || !argo.PhasesOf(resource.Object).Applied() {
			continue
		}
		child := &node{Resource: resource, parent: parent, hostCluster: hostCluster, rootBlanks: t.blanks}
		if parent.isSet() {
			t.nodes = append(t.nodes, child) // duplicates are kept, for duplicate-application to report
			continue
		}
		// A root that manages itself is applied by hand once, often from a copy.
		isSameRoot := func(above *node) bool {
			isSameObject := above.Kind == child.Kind && above.Name == child.Name
			return above.parent == nil && above.hostCluster == hostCluster && isSameObject
		}
		if parent.ancestor(isSameRoot) != nil {
			continue
		}
		key := keyOf(hostCluster, resource)
		if known := t.seen[key]; known == nil {
			t.seen[key] = child
			t.nodes = append(t.nodes, child)
		} else if known.parent == nil && parent.ancestor(func(above *node) bool { return above == known }) == nil {
			known.parent = parent
		}
	}
}

func isApplicationOrSet(object *model.Object) bool {
	return argo.IsOwnKind(object) && object.Kind != "AppProject"
}

// destinationOf returns the cluster that an Application deploys to, or "" for the one that its entry is applied to.
func (r *reader) destinationOf(n *node) string {
	address := r.clusters.resolve(argo.ReadDestination(n.Body()))
	switch {
	case address.Server == argo.InClusterServer:
		return n.hostCluster
	case address.Name != "":
		return address.Name
	}
	return address.Server
}

func checkDestination(application model.Resource) error {
	failure := &diag.Finding{Rule: ruleid.InvalidObject}
	switch to := argo.ReadDestination(application.Body()); {
	case standin.In(to.Server + to.Name):
		return nil
	case to.Server != "" && to.Name != "":
		failure.Message = "the destination has both a server and a name, which Argo CD refuses"
		failure.Hint = "remove one of them"
	case to.Server == "" && to.Name == "" && manifest.Map(application.Body(), "spec", "destination") != nil:
		failure.Message = "the destination has neither a server nor a name"
		failure.Hint = "add  server: " + argo.InClusterServer
	default:
		return nil
	}
	failure.At = application.Origin.At("spec", "destination")
	return failure
}
