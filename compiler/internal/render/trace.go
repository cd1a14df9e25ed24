package render

import (
	"errors"
	"reflect"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// blameValues moves each failure that is a value's fault to the line that sets it.
func blameValues(err error, layers []model.Layer) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []error
		for _, each := range joined.Unwrap() {
			all = append(all, blameValues(each, layers))
		}
		return errors.Join(all...)
	}
	value, ok := errors.AsType[*helm.ValueError](err)
	if !ok {
		return err
	}
	layer, _ := fleet.Winner(layers, value.Path)
	at := layer.Origin.At(value.Path...)
	return &diag.Finding{Message: value.Message, Hint: value.Hint, Rewrites: value.Rewrites, At: at}
}

// traceToValue finds the value that a field of a rendered object was copied
// from: one that is equal to it, and whose path ends most like the field's.
func traceToValue(object *model.Object, field model.Path, layers []model.Layer) model.Position {
	want := manifest.Get(object.Body(), field...)
	if len(field) == 0 || want == nil {
		return model.Position{}
	}
	var best func() model.Position
	longest := 0
	var visit func(layer model.Layer, value any, path model.Path)
	visit = func(layer model.Layer, value any, path model.Path) {
		if shared := commonSuffix(path, field); shared > 0 && shared >= longest && reflect.DeepEqual(value, want) {
			longest = shared
			best = func() model.Position { return layer.Origin.At(path...) }
		}
		for _, key := range manifest.Keys(value) {
			visit(layer, manifest.Get(value, key), append(slices.Clip(path), key))
		}
		for i, item := range manifest.List(value) {
			visit(layer, item, append(slices.Clip(path), strconv.Itoa(i)))
		}
	}
	for _, layer := range layers {
		visit(layer, layer.Values, nil)
	}
	if best == nil {
		return model.Position{}
	}
	return best()
}

func commonSuffix(a, b model.Path) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
