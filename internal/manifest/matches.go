package manifest

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// Matches yields each value at a pattern such as "spec.ports.*.name", with its path.
// A * stands for every item of a list, or every entry of a map. The empty pattern is the value itself.
func Matches(value any, pattern string) iter.Seq2[model.Path, any] {
	return func(yield func(model.Path, any) bool) { match(value, nil, pattern, yield) }
}

func match(value any, path model.Path, pattern string, yield func(model.Path, any) bool) bool {
	if value == nil {
		return true
	}
	if pattern == "" {
		return yield(slices.Clip(slices.Clone(path)), value)
	}
	step, rest, _ := strings.Cut(pattern, ".")
	if step != "*" {
		return match(Map(value)[step], append(path, step), rest, yield)
	}
	for i, item := range List(value) {
		if !match(item, append(path, strconv.Itoa(i)), rest, yield) {
			return false
		}
	}
	for _, key := range Keys(value) {
		if !match(Map(value)[key], append(path, key), rest, yield) {
			return false
		}
	}
	return true
}
