package kustomize

import (
	"cmp"
	"context"
	"path"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
)

// maxLayers is the limit on the kustomizations of one build, each counted as often as it is included.
const maxLayers = 1000

// gatherer collects the inputs of one build. It notes a fault and carries on,
// so that one run reports them all.
type gatherer struct {
	*Builder
	request Request

	tree tree
	// parts holds what each name in the tree stands for: see nameOf.
	parts  []part
	layers int
	origins

	remotes     []model.Source
	impurities  []helm.Impurity
	uses        []helm.Use
	usesCluster bool
	faults      []error
}

// part is a file or, with layer set, a folder of the tree.
type part struct {
	// written is the reference as it stands at entry.
	written string
	entry   site
	parent  *layer
	layer   *layer
	// objects is set for a file of resources.
	objects *file
}

// layer is one visit to a kustomization, with a folder of its own in the tree.
type layer struct {
	folder
	name   string
	parent *layer
	at     site
	// written is the kustomization as decoded, and body what the library is given.
	written, body map[string]any
	// namespace is the nearest one set here or above, which helmCharts inherit.
	namespace string
	// hasHidden is set if a partial build lacks an input here or below, and dropped holds the steps that needed one.
	hasHidden bool
	dropped   []step
}

const namePrefix = "garboard-part-"

func (g *gatherer) nameOf(p part) string {
	g.parts = append(g.parts, p)
	return namePrefix + strconv.Itoa(len(g.parts)-1)
}

// add puts a file into a layer's folder, and returns the reference to it.
func (g *gatherer) add(p part, data []byte) string {
	name := g.nameOf(p)
	g.tree["/"+p.parent.name+"/"+name] = data
	return name
}

func (l *layer) path() string { return "/" + l.name + "/" + kustomizationFile }

func isKustomization(name string) bool { return path.Base(name) == kustomizationFile }

func (g *gatherer) fail(err error) { g.faults = append(g.faults, err) }

// kustomization gathers a folder that entry refers to. It returns nil after a fault.
func (g *gatherer) kustomization(ctx context.Context, in folder, parent *layer, entry site) *layer {
	g.layers++
	if g.layers == maxLayers+1 {
		g.fail(entry.fault("", "the build includes more than the limit of %d kustomizations", maxLayers))
	}
	if g.layers > maxLayers {
		return nil
	}
	if err := checkCycle(in, parent, entry); err != nil {
		g.fail(err)
		return nil
	}

	l := &layer{folder: in, parent: parent}
	k, err := g.read(l, entry)
	if err == nil && parent == nil {
		err = g.request.Edits.apply(k, in)
	}
	if err != nil {
		g.fail(err)
		return nil
	}
	g.noteEditor(l.at.file)
	l.name = g.nameOf(part{written: in.dir, entry: entry, parent: parent, layer: l})
	l.namespace = k.Namespace
	if parent != nil {
		l.namespace = cmp.Or(k.Namespace, parent.namespace)
	}

	faultsBefore := len(g.faults)
	g.rewrite(ctx, l, k)
	l.hasHidden = g.hiddenSince(faultsBefore)
	if l.hasHidden {
		withoutHidden(k)
	}
	l.body, err = manifest.Plain(k)
	if err != nil {
		g.fail(l.at.place(err))
		return nil
	}
	g.tree[l.path()] = manifest.Encode(l.body)
	return l
}

// checkCycle refuses a folder that is, or contains, one of the kustomizations that lead to it.
func checkCycle(in folder, parent *layer, entry site) error {
	base := in.space.Base()
	for above := parent; above != nil; above = above.parent {
		if above.space == in.space && dirs.Within(path.Join(base, above.dir), path.Join(base, in.dir)) {
			const hint = "a base cannot be, or contain, a folder that includes it"
			return entry.fault(hint, "%s leads back to %s, which makes a cycle", in.dir, above.dir)
		}
	}
	return nil
}

// site returns a field of the kustomization, or the zero site for one that came from Request.Edits.
func (l *layer) site(field string, index int) site {
	at := l.at.field(field)
	if index >= 0 {
		at = l.at.item(field, index)
	}
	if l.parent == nil && manifest.Get(l.written, at.path...) == nil {
		return site{}
	}
	return at
}
