// Package transform applies a fleet's transforms to the objects of an addon.
package transform

import (
	"context"
	"errors"
	"slices"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/image"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// Transformer serves one run, and is safe for concurrent use. It changes each distinct object once.
type Transformer struct {
	sources *source.Resolver
	store   *cache.Store

	edited    memo.Map[model.Digest, *model.Object]
	images    memo.Map[model.Digest, []image.Use]
	selectors memo.Map[model.Digest, []string]
}

// New returns a transformer. store and clock may be nil.
func New(sources *source.Resolver, store *cache.Store, clock *memo.Clock) *Transformer {
	t := &Transformer{sources: sources, store: store}
	t.edited.Clock = clock
	t.images.Clock = clock
	t.selectors.Clock = clock
	return t
}

// Patcher applies patches to an addon's objects, and settles their namespaces.
type Patcher func([]model.Resource, []fleet.Patch) ([]model.Resource, error)

// Result is an addon's objects, with what the transforms did to them.
type Result struct {
	Resources []model.Resource
	Changes   []model.Transformation
	// EffectivePatches holds the ID of a patch for each object that it has changed.
	EffectivePatches []string
}

// Apply runs transforms in order. Each applies its patches first, so that an image which they add is moved too.
func (t *Transformer) Apply(
	ctx context.Context, transforms []*fleet.Transform, resources []model.Resource, patch Patcher,
) (Result, error) {
	result := Result{Resources: resources}
	for _, transform := range transforms {
		err := result.patch(transform, patch)
		if err == nil {
			err = result.edit(transform, t.fieldSetter(transform.Fields, result.Resources))
		}
		if err == nil && transform.Pin {
			pin := func(object *model.Object) (*model.Object, error) { return t.pin(ctx, object, transform) }
			err = result.edit(transform, pin)
		}
		if err != nil {
			return Result{}, err
		}
	}
	return result, nil
}

func (r *Result) patch(transform *fleet.Transform, apply Patcher) error {
	for _, each := range transform.Patches {
		patch := each.Patch
		patch.Optional = true
		patched, err := apply(r.Resources, []fleet.Patch{patch})
		if err != nil {
			return err
		}
		for i, before := range r.Resources {
			after := survivor(patched, before.Object)
			if len(patched) == len(r.Resources) {
				after = patched[i].Object // the patch may have renamed it
			}
			if after == nil || after.Digest != before.Digest {
				each.HasEffect.Store(true)
				r.EffectivePatches = append(r.EffectivePatches, each.ID)
				r.record(transform, patch.Origin, before.Object, after)
			}
		}
		r.Resources = patched
	}
	return nil
}

// survivor returns what has become of an object among resources, or nil.
func survivor(resources []model.Resource, object *model.Object) *model.Object {
	for _, each := range resources {
		sameKind := each.Kind == object.Kind && each.APIVersion == object.APIVersion
		if sameKind && each.Name == object.Name && each.Namespace == object.Namespace {
			return each.Object
		}
	}
	return nil
}

// editor returns an object as it should be.
type editor func(*model.Object) (*model.Object, error)

func (r *Result) edit(transform *fleet.Transform, edit editor) error {
	r.Resources = slices.Clone(r.Resources)
	var failures []error
	for i, before := range r.Resources {
		after, err := edit(before.Object)
		if err != nil {
			failures = append(failures, err)
		} else if after.Digest != before.Digest {
			r.Resources[i] = model.Resource{Object: after, Origin: originAfter(before, after, transform)}
			r.record(transform, transform.Origin, before.Object, after)
		}
	}
	return errors.Join(failures...)
}

func (r *Result) record(transform *fleet.Transform, origin model.Origin, before, after *model.Object) {
	change := model.Transformation{Transform: transform.Name, Origin: origin, Before: before, After: after}
	r.Changes = append(r.Changes, change)
}

// originAfter sends a finding about a field that a transform has set to that transform's line.
func originAfter(before model.Resource, after *model.Object, transform *fleet.Transform) model.Origin {
	origin := before.Origin
	origin.Locate = func(field model.Path) model.Position {
		if !fields.ChangedAt(before.Body(), after.Body(), field) {
			return before.Origin.At(field...)
		}
		for _, name := range []string{"labels", "annotations", "tolerations", "nodeSelector", "imagePullSecrets"} {
			if slices.Contains(field, name) {
				return transform.Origin.At(name)
			}
		}
		// A list that merely holds a changed field, such as the containers, is still the addon's.
		if manifest.List(before.Body(), field...) != nil {
			return before.Origin.At(field...)
		}
		return transform.Origin.At("images")
	}
	return origin
}

// withEdit returns an object after a change to a copy of its body, cached in memory and on disk.
// inputs stands for all that the change depends on.
func (t *Transformer) withEdit(
	object *model.Object, inputs model.Digest, change func(body map[string]any),
) (*model.Object, error) {
	key := memo.Key("transform", object.Digest, inputs)
	return t.edited.Do(key, func() (*model.Object, error) {
		return t.store.Object(key, func() (*model.Object, error) {
			body := (&model.Object{JSON: object.JSON}).Body()
			change(body)
			return manifest.New(body)
		})
	})
}
