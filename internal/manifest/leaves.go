package manifest

import (
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
)

// EachLeaf visits the scalars of a value.
func EachLeaf(value any, path model.Path, visit func(model.Path, any)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range Keys(value) {
			EachLeaf(value[key], append(slices.Clip(path), key), visit)
		}
	case []any:
		for i, item := range value {
			EachLeaf(item, append(slices.Clip(path), strconv.Itoa(i)), visit)
		}
	case nil:
	default:
		visit(path, value)
	}
}
