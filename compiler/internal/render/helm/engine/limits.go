package engine

import (
	"fmt"
	"reflect"
)

// The limits on one run. They count work, not time, so that every machine agrees.
const (
	MaxSteps = 1_000_000
	MaxDepth = 1000
	MaxBytes = 64 << 20
)

// LimitError ends a run that has passed a limit.
type LimitError struct{ Message string }

func (e *LimitError) Error() string { return e.Message }

func tooManySteps() error {
	return &LimitError{fmt.Sprintf("the templates loop or call each other more than the limit of %d times", MaxSteps)}
}

func tooLarge() error {
	return &LimitError{fmt.Sprintf("the templates build more than the limit of %d MiB of text", MaxBytes>>20)}
}

// step counts a turn of a loop, or a call of a template.
func (r *Run) step() error {
	r.steps++
	if r.steps > MaxSteps {
		return tooManySteps()
	}
	return r.ctx.Err()
}

func (r *Run) spend(bytes int) error {
	r.bytes += bytes
	if r.bytes > MaxBytes {
		return tooLarge()
	}
	return r.ctx.Err()
}

// spendTimes is spend for a product that may overflow.
func (r *Run) spendTimes(count, size int) error {
	return r.spend(int(min(max(float64(count)*float64(size), 0), MaxBytes+1)))
}

// spendOn counts a value that was built or is about to be printed.
func (f *frame) spendOn(value reflect.Value) {
	size, err := weighReflected(value)
	f.check(err)
	f.check(f.run.spend(size))
}

// weigh estimates the bytes of a value as text.
func weigh(value any, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, &LimitError{"a map holds itself, so it cannot be printed or copied"}
	}

	const perItem = 16
	size := 0
	add := func(key string, item any) error {
		itemSize, err := weigh(item, depth+1)
		size += len(key) + itemSize + perItem
		if err == nil && size > MaxBytes {
			return tooLarge()
		}
		return err
	}

	switch value := value.(type) {
	case string:
		return len(value), nil
	case []any:
		for _, item := range value {
			if err := add("", item); err != nil {
				return size, err
			}
		}
	case map[string]any:
		for key, item := range value {
			if err := add(key, item); err != nil {
				return size, err
			}
		}
	case [][]any:
		for _, chunk := range value {
			if err := add("", chunk); err != nil {
				return size, err
			}
		}
	case []string:
		for _, item := range value {
			size += len(item) + perItem
		}
	default:
		if table, ok := asTable(value); ok {
			return weigh(table, depth)
		}
	}
	return size, nil
}

func weighReflected(value reflect.Value) (int, error) {
	if value.Kind() == reflect.String {
		return value.Len(), nil
	}
	if !value.IsValid() {
		return 0, nil
	}
	return weigh(value.Interface(), 0)
}
