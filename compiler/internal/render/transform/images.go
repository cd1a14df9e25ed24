package transform

import (
	"context"
	"errors"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/image"
	"github.com/garboard/garboard/internal/memo"
)

// imagesOf is image.Uses, cached in memory and on disk.
func (t *Transformer) imagesOf(object *model.Object) []image.Use {
	if !image.MayName(object) {
		return nil
	}
	return t.images.Get(object.Digest, func() []image.Use {
		find := func() ([]image.Use, error) { return image.Uses(object), nil }
		uses, _ := cache.Value(t.store, memo.Key("images", object.Digest), find)
		return uses
	})
}

// pin adds the digests that an object's images lack. It asks for them even if
// the result is cached, since that is how the lock learns that they are in use.
func (t *Transformer) pin(ctx context.Context, object *model.Object, by *fleet.Transform) (*model.Object, error) {
	digests := map[string]string{}
	var failures []error
	for _, use := range t.imagesOf(object) {
		reference, ok := image.Parse(use.Text)
		if !ok || use.Form != image.Whole || reference.Digest != "" {
			continue
		}
		digest, err := t.sources.ImageDigest(ctx, reference.Name(), reference.Tag)
		if err != nil {
			failures = append(failures, diag.Place(err, by.Origin.At("images", "pin")))
		}
		digests[use.Text] = digest
	}
	if len(digests) == 0 || len(failures) > 0 {
		return object, errors.Join(failures...)
	}
	return t.withEdit(object, memo.Key("pin", digests), func(body map[string]any) {
		image.Replace(object, body, func(use image.Use) string {
			if digest := digests[use.Text]; digest != "" && use.Form == image.Whole {
				return use.Text + "@" + digest
			}
			return use.Text
		})
	})
}
