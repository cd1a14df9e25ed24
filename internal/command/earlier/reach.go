package earlier

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// reach is the Applications that must be rendered although no changed file is among their inputs.
// What one reading shows can widen it, and the repository is then read again.
type reach struct {
	everything bool
	manifests  map[model.Digest]bool
}

func (r *reach) wants(application *model.Object) bool {
	return r.everything || r.manifests[application.Digest]
}

func (r *reach) add(d *deployer) {
	if d != nil && d.Application != nil {
		r.manifests[d.Digest] = true
	}
}

// isCovered reports whether a reading has rendered all that is wanted.
func (r *reach) isCovered(result *compiler.Result) bool {
	return result != nil && !slices.ContainsFunc(result.Deployers, func(d *model.Deployer) bool {
		return d.OutOfFocus && r.wants(d.Object)
	})
}

// reading is both revisions, as far as a change reaches.
type reading struct {
	earlier, later *compiler.Result
	before, after  *side
}

func (r *reach) read(ctx context.Context, options compiler.LintOptions, revision model.Revision) (reading, error) {
	options.Focus = &model.Focus{Files: slices.Sorted(maps.Keys(revision)), Wants: r.wants}
	defaults := map[string]bool{}
	options.Focus.Defaults = defaults
	var found reading
	for {
		var err error
		if !r.isCovered(found.later) {
			found.later, err = compiler.Lint(ctx, options)
		}
		if err != nil || found.later.Coverage == nil {
			return found, err
		}
		if !r.isCovered(found.earlier) {
			found.earlier, err = lint(ctx, options, revision)
		}
		if err != nil {
			return found, err
		}

		known := len(defaults)
		addLoneDefaults(defaults, found.earlier.Deployers, found.later.Deployers)
		addLoneDefaults(defaults, found.later.Deployers, found.earlier.Deployers)
		if len(defaults) > known {
			found = reading{}
			continue
		}

		found.before, found.after = pairSides(found.earlier.Deployers, found.later.Deployers)
		r.everything = r.everything || found.earlier.Fleet.HelmVersion != found.later.Fleet.HelmVersion
		r.widen(found.before, found.after)
		r.widen(found.after, found.before)
		if r.isCovered(found.earlier) && r.isCovered(found.later) {
			return found, nil
		}
	}
}

// addLoneDefaults adds the root charts that only one side takes to be installed with their own values too, although
// no environment has taken that place. It is the guess that has changed then, and no Argo CD comes or goes.
func addLoneDefaults(charts map[string]bool, this, other []*model.Deployer) {
	rootsOf := func(deployers []*model.Deployer, chart string) (roots []string) {
		for _, d := range deployers {
			if d.Parent == nil && d.Origin.File == chart {
				roots = append(roots, d.Root)
			}
		}
		return roots
	}
	for _, d := range this {
		if !d.IsDefaults {
			continue
		}
		own, others := rootsOf(this, d.Origin.File), rootsOf(other, d.Origin.File)
		if len(others) > 0 && len(others) < len(own) && !slices.Contains(others, d.Root) {
			charts[d.Origin.File] = true
		}
	}
}

// widen adds what one side's differences from the other make necessary.
func (r *reach) widen(this, other *side) {
	for _, d := range this.all {
		if d.Application == nil {
			continue
		}
		twin := other.byKey[d.key]
		stays := twin != nil && slices.Equal(this.ancestors(d), other.ancestors(twin))
		isEdited := !stays || !hasSameSpec(d, twin)
		if isEdited || d.OutOfFocus != twin.OutOfFocus {
			r.add(d)
			r.add(twin)
		}
		if d.OutOfFocus || twin != nil && twin.OutOfFocus {
			continue
		}

		changed := d.Objects
		var kept []model.Resource
		if stays {
			kept = twin.Objects
			changed = missingFrom(kept, d.Objects, func(object *model.Object) model.Digest { return object.Digest })
		}
		if isEdited || d.Reached || len(changed) > 0 {
			r.addProviders(this, d, changed)
		}
		// A Namespace takes the objects of others with it, and a new API changes what their charts render.
		if len(missingFrom(kept, changed, sharedFact)) > 0 {
			r.addCluster(this, d)
		}
	}
}

func hasSameSpec(a, b *deployer) bool {
	return a.Digest == b.Digest || reflect.DeepEqual(a.Body()["spec"], b.Body()["spec"])
}

// missingFrom returns the objects whose identity no other has. One with the zero identity is never missing.
func missingFrom[K comparable](others, objects []model.Resource, identify func(*model.Object) K) []model.Resource {
	var zero K
	known := map[K]bool{zero: true}
	for _, each := range others {
		known[identify(each.Object)] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(each model.Resource) bool {
		return known[identify(each.Object)]
	})
}

// sharedFact returns what an object means for the rest of its cluster, or "".
func sharedFact(object *model.Object) string {
	switch object.Kind {
	case "Namespace":
		return object.String()
	case "CustomResourceDefinition":
		fact := object.String() + manifest.String(object.Body(), "spec", "scope")
		for _, version := range manifest.List(object.Body(), "spec", "versions") {
			fact += fmt.Sprint(manifest.String(version, "name"), manifest.Get(version, "served"))
		}
		return fact
	}
	return ""
}

func (r *reach) addCluster(in *side, d *deployer) {
	for _, other := range in.all {
		if other.OutOfFocus && other.cluster() == d.cluster() {
			r.add(other)
		}
	}
}

// addProviders adds the Applications that may have the CRDs on which some objects of another depend.
func (r *reach) addProviders(in *side, d *deployer, objects []model.Resource) {
	if d.AsksForAPIs {
		r.addCluster(in, d)
	}
	groups := map[string]bool{}
	for _, object := range objects {
		if isCustom(object.Group()) {
			groups[object.Group()] = true
			groups[""] = true
		}
	}
	for _, other := range in.all {
		isProvider := slices.ContainsFunc(other.CRDGroups, func(group string) bool { return groups[group] })
		if isProvider && other.cluster() == d.cluster() {
			r.add(other)
		}
	}
}

func isCustom(group string) bool {
	isOfGroup := func(api string) bool { return strings.HasPrefix(api, group+"/") }
	return group != "" && group != argo.Group && !slices.ContainsFunc(builtinAPIs(), isOfGroup)
}

var builtinAPIs = sync.OnceValue(func() []string { return kube.BuiltinAPIs(kube.Version{}) })
