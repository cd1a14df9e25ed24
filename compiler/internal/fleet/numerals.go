package fleet

import (
	"bytes"
	"encoding/json"
	"regexp"

	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// valuesSpec is Helm values as CUE gives them.
type valuesSpec struct {
	values map[string]any
	// decimals has, by path, the numbers such as 1.10, whose last zero the values have lost.
	decimals map[string]json.Number
}

var lastZero = regexp.MustCompile(`\.[0-9]*0([,}\]]|$)`)

func (v *valuesSpec) UnmarshalJSON(data []byte) error {
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &v.values); err != nil || !lastZero.Match(data) {
		return err
	}
	var exact any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&exact)
	v.decimals = map[string]json.Number{}
	manifest.EachLeaf(exact, nil, func(path model.Path, leaf any) {
		if digits, isNumber := leaf.(json.Number); isNumber && lastZero.MatchString(digits.String()) {
			v.decimals[path.String()] = digits
		}
	})
	return err
}

// layer returns the values as a cluster gets them. A numeral that one of its vars has too is located there.
func (v *valuesSpec) layer(name string, origin model.Origin, cluster *ClusterSpec) model.Layer {
	layer := model.Layer{Name: name, Values: v.values, Origin: origin}
	if len(v.decimals) == 0 {
		return layer
	}
	layer.Numerals = map[string]model.Numeral{}
	manifest.EachLeaf(v.values, nil, func(path model.Path, _ any) {
		if digits, isKnown := v.decimals[path.String()]; isKnown {
			locate := func(model.Path) model.Position { return cluster.locateVar(digits).Or(origin.At(path...)) }
			layer.Numerals[path.String()] = model.Numeral{Text: digits.String(), Origin: model.Origin{Locate: locate}}
		}
	})
	return layer
}

// locateVar returns where the var with some digits is set, if there is exactly one.
func (c *ClusterSpec) locateVar(digits json.Number) model.Position {
	var paths []model.Path
	manifest.EachLeaf(c.input["vars"], model.Path{"vars"}, func(path model.Path, leaf any) {
		if leaf == digits {
			paths = append(paths, path)
		}
	})
	if len(paths) != 1 {
		return model.Position{}
	}
	return c.locateInput(paths[0])
}
