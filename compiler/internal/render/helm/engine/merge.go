package engine

import (
	"errors"

	"github.com/garboard/garboard/compiler/internal/merging"
)

// MustMerge is sprig's mustMerge, within the limits.
func (c Call) MustMerge(into map[string]any, sources ...map[string]any) (any, error) {
	return c.merge("mustMerge", into, sources)
}

// MustMergeOverwrite is sprig's mustMergeOverwrite, within the limits.
func (c Call) MustMergeOverwrite(into map[string]any, sources ...map[string]any) (any, error) {
	return c.merge("mustMergeOverwrite", into, sources)
}

// Merge is sprig's merge, within the limits.
func (c Call) Merge(into map[string]any, sources ...map[string]any) (any, error) {
	return emptyOnFailure(c.MustMerge(into, sources...))
}

// MergeOverwrite is sprig's mergeOverwrite, within the limits.
func (c Call) MergeOverwrite(into map[string]any, sources ...map[string]any) (any, error) {
	return emptyOnFailure(c.MustMergeOverwrite(into, sources...))
}

func (c Call) merge(name string, into map[string]any, sources []map[string]any) (any, error) {
	mergeLevel := func(into map[string]any, sources ...map[string]any) (any, error) {
		// Nested maps that hold anything are a level of their own. An empty one is filled in here.
		c.frame.run.recorder.change(into)
		for key := range sources[0] {
			c.frame.run.recorder.change(into[key])
		}
		return sprigFunctions()[name].(merging.Function)(into, sources...)
	}
	merged, err := merging.Merge(mergeLevel, into, sources...)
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
