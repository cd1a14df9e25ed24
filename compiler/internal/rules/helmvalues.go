package rules

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// helmValue is a scalar that a chart is given, once the layers are merged.
type helmValue struct {
	path  model.Path
	value any
	// use has no chart if that was not rendered.
	use helm.Use
}

// chartUses returns an Application's charts with their values or, if none was rendered, the values alone.
func chartUses(application *deployment.Application) []helm.Use {
	uses := application.Evidence.Charts
	if len(uses) == 0 {
		for _, source := range application.Sources {
			uses = append(uses, helm.Use{Values: source.Values})
		}
	}
	return uses
}

// eachHelmValue visits what an Application's charts are given.
func eachHelmValue(application *deployment.Application, visit func(helmValue)) {
	for _, use := range chartUses(application) {
		var merged map[string]any
		for _, layer := range use.Values {
			merged = manifest.Merge(merged, layer.Values)
		}
		manifest.EachLeaf(merged, nil, func(path model.Path, leaf any) { visit(helmValue{path, leaf, use}) })
	}
}

// layer returns the layer that sets the value.
func (v helmValue) layer() model.Layer {
	for _, layer := range slices.Backward(v.use.Values) {
		if manifest.Get(layer.Values, v.path...) != nil {
			return layer
		}
	}
	return model.Layer{}
}

func (v helmValue) position() model.Position { return v.layer().Origin.At(v.path...) }

// inputs points to the vars and params that the value is made from, where it may have to be mended.
func (v helmValue) inputs() []model.Note {
	layer := v.layer()
	if layer.Inputs == nil {
		return nil
	}
	notes := layer.Inputs(v.path)
	for i := range notes {
		notes[i].Message = "it comes from " + notes[i].Message
	}
	return notes
}
