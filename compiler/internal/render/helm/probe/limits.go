package probe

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

// Step counts a turn of a loop, or a call, that prints some bytes of fixed text.
func (f *Frame) Step(bytes int) (string, error) {
	if f.run.steps++; f.run.steps > MaxSteps {
		return "", tooManySteps()
	}
	return "", f.run.spend(bytes)
}

func (r *Run) spend(bytes int) error {
	if r.bytes += bytes; r.bytes > MaxBytes {
		return tooLarge()
	}
	return r.ctx.Err()
}

// spendTimes is spend for a product that may overflow.
func (r *Run) spendTimes(count, size int) error {
	return r.spend(int(min(max(float64(count)*float64(size), 0), MaxBytes+1)))
}

// Spend counts a value that was built or is about to be printed.
func (f *Frame) Spend(value reflect.Value) (reflect.Value, error) {
	size, err := weighReflected(value)
	if err != nil {
		return value, err
	}
	return value, f.run.spend(size)
}

// Check refuses a value that is too large to walk through.
func (f *Frame) Check(value reflect.Value) (reflect.Value, error) {
	_, err := weighReflected(value)
	return value, err
}

// weigh estimates the bytes of a value as text.
func weigh(value any, depth int) (size int, err error) {
	const perItem = 16
	add := func(item any, label int) bool {
		var n int
		n, err = weigh(item, depth+1)
		if size += n + label + perItem; err == nil && size > MaxBytes {
			err = tooLarge()
		}
		return err == nil
	}
	if depth > MaxDepth {
		return 0, &LimitError{"a map holds itself, so it cannot be printed or copied"}
	}
	switch value := value.(type) {
	case string:
		return len(value), nil
	case []any:
		for i := 0; i < len(value) && add(value[i], 0); {
			i++
		}
	case map[string]any:
		for key, item := range value {
			if !add(item, len(key)) {
				break
			}
		}
	case []string:
		for _, item := range value {
			size += len(item) + perItem
		}
	default:
		if table, ok := AsTable(reflect.ValueOf(value)); ok {
			return weigh(table, depth)
		}
	}
	return size, err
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
