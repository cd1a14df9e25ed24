package probe

import (
	"errors"

	"github.com/garboard/garboard/compiler/internal/merging"
)

// MustMerge is sprig's mustMerge, within the limits.
func (Call) MustMerge(into map[string]any, sources ...map[string]any) (any, error) {
	return merge("mustMerge", into, sources)
}

// MustMergeOverwrite is sprig's mustMergeOverwrite, within the limits.
func (Call) MustMergeOverwrite(into map[string]any, sources ...map[string]any) (any, error) {
	return merge("mustMergeOverwrite", into, sources)
}

// Merge is sprig's merge, within the limits.
func (c Call) Merge(into map[string]any, sources ...map[string]any) (any, error) {
	return emptyOnFailure(c.MustMerge(into, sources...))
}

// MergeOverwrite is sprig's mergeOverwrite, within the limits.
func (c Call) MergeOverwrite(into map[string]any, sources ...map[string]any) (any, error) {
	return emptyOnFailure(c.MustMergeOverwrite(into, sources...))
}

func merge(name string, into map[string]any, sources []map[string]any) (any, error) {
	merged, err := merging.Merge(sprigFunctions()[name].(merging.Function), into, sources...)
	if errors.Is(err, merging.ErrEndless) {
		return nil, &LimitError{err.Error()}
	}
	return merged, err
}

// emptyOnFailure hides an error as sprig does, unless it is that of a limit.
func emptyOnFailure(merged any, err error) (any, error) {
	if _, isLimit := errors.AsType[*LimitError](err); err != nil && !isLimit {
		return "", nil
	}
	return merged, err
}
