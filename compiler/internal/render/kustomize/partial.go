package kustomize

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// isHidden reports whether a fault is about an input that a partial build does without: one that
// Argo CD may be able to read though garboard cannot, or a resource that does not exist.
func isHidden(fault diag.Finding) bool {
	return fault.Unavailable() || fault.Cause == model.CausePlugin || fault.Missing != ""
}

// hiddenSince reports whether any of the faults from an index on is about such an input.
func (g *gatherer) hiddenSince(index int) bool {
	return slices.ContainsFunc(diag.All(errors.Join(g.faults[index:]...)), isHidden)
}

// canBuild reports whether the faults so far leave something to build.
func (g *gatherer) canBuild() bool {
	isReal := func(fault diag.Finding) bool { return !g.request.Partial || !isHidden(fault) }
	return !slices.ContainsFunc(diag.All(errors.Join(g.faults...)), isReal)
}

// withoutHidden removes the entries that gathering has left empty.
//
//nolint:staticcheck // kustomizations still use the deprecated fields
func withoutHidden(k *types.Kustomization) {
	isEmpty := func(entry string) bool { return entry == "" }
	for _, entries := range []*[]string{&k.Resources, &k.Components, &k.Crds, &k.Configurations} {
		*entries = slices.DeleteFunc(*entries, isEmpty)
	}
	isEmptyPatch := func(patch types.Patch) bool { return patch.Path == "" && patch.Patch == "" }
	k.Patches = slices.DeleteFunc(k.Patches, isEmptyPatch)
	k.PatchesJson6902 = slices.DeleteFunc(k.PatchesJson6902, isEmptyPatch)
	k.PatchesStrategicMerge = slices.DeleteFunc(k.PatchesStrategicMerge, func(patch types.PatchStrategicMerge) bool {
		return patch == ""
	})
	withoutFiles := func(sources *types.KvPairSources) {
		lacksPath := func(entry string) bool { return strings.HasSuffix(entry, "=") }
		sources.FileSources = slices.DeleteFunc(sources.FileSources, lacksPath)
		sources.EnvSources = slices.DeleteFunc(sources.EnvSources, isEmpty)
	}
	for i := range k.ConfigMapGenerator {
		withoutFiles(&k.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range k.SecretGenerator {
		withoutFiles(&k.SecretGenerator[i].KvPairSources)
	}
	if k.OpenAPI["path"] == "" {
		delete(k.OpenAPI, "path")
	}
}

// lacksObject matches the library's errors about an object or a field that is not there.
var lacksObject = regexp.MustCompile(`no resource matches|no matches for Id|failed to find unique target` +
	`|does not exist; cannot merge|does not match a config with|nothing selected by|is missing for replacement source` +
	`|unable to find field|doc is missing|error in \w+ for path|cannot be mapped to a field`)

// runPartial builds without the steps that fail for lack of what is hidden, such as a patch of a remote base.
func (g *gatherer) runPartial(root *layer) ([]built, error) {
	g.repeatDrops()
	for {
		documents, err := g.buildOnce(g.tree, root)
		if err == nil {
			return documents, nil
		}
		l := g.layerOf(root, err)
		if !l.seesHidden() || !lacksObject.MatchString(err.Error()) {
			return nil, g.diagnose(root, err)
		}
		failed, found := g.stepToDrop(l, err)
		if !found {
			return nil, nil // nothing of it is certain
		}
		g.drop(l, failed)
		if g.standsAlone(l) {
			g.drops.Store(l.key(), slices.Clone(l.dropped))
		}
	}
}

// standsAlone reports whether a layer builds alike wherever it is included.
func (g *gatherer) standsAlone(l *layer) bool {
	isEdited := l.parent == nil && g.request.Edits != nil
	return l.body["kind"] == types.KustomizationKind && !isEdited && !g.usesCluster
}

// repeatDrops drops the steps that have failed in other builds, so that each overlay of a base need not find them.
func (g *gatherer) repeatDrops() {
	for _, each := range g.parts {
		if each.layer == nil || !g.standsAlone(each.layer) {
			continue
		}
		known, _ := g.drops.Load(each.layer.key())
		steps, _ := known.([]step)
		for _, dropped := range steps {
			g.drop(each.layer, dropped)
		}
	}
}

func (g *gatherer) stepToDrop(l *layer, failure error) (_ step, found bool) {
	if named, found := g.namedStep(l, failure); found {
		return named, true
	}
	// Building only the layer that fails is much faster.
	_, failure = g.buildOnce(g.tree, l.builtWith())
	if failure == nil {
		return step{}, false
	}
	return g.failingStep(l.builtWith(), l, failure)
}

// builtWith returns the kustomization whose objects a layer works on: itself, unless it is a component.
func (l *layer) builtWith() *layer {
	for l.body["kind"] == types.ComponentKind && l.parent != nil {
		l = l.parent
	}
	return l
}

func (l *layer) seesHidden() bool { return l.builtWith().hasHidden }

func (g *gatherer) drop(l *layer, dropped step) {
	if entries := manifest.List(l.body, dropped.field); len(entries) > 1 {
		l.body[dropped.field] = slices.Delete(entries, dropped.index, dropped.index+1)
	} else {
		delete(l.body, dropped.field)
	}
	l.dropped = append(l.dropped, dropped)
	g.tree[l.path()] = manifest.Encode(l.body)
}

// writtenIndex returns the index that a step had before others were dropped.
func (l *layer) writtenIndex(of step) int {
	for _, dropped := range slices.Backward(l.dropped) {
		if dropped.field == of.field && dropped.index <= of.index {
			of.index++
		}
	}
	return of.index
}
