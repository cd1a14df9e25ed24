package appset

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/garboard/garboard/compiler/internal/merging"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/ruleid"
)

// beginTemplate begins the step that runs the template at a path.
func (e *expansion) beginTemplate(path model.Path) (end func()) {
	return limit.Begin(e.ctx, limit.Step{Describe: func() model.Diagnostic {
		return model.Diagnostic{
			Rule:     ruleid.ApplicationSet.String(),
			Position: e.set.Origin.At(path...),
			Message:  fmt.Sprintf("a template of %s", e.set),
			Hint:     "look for a function that gets a very long list or text, or that a loop calls very often",
		}
	}})
}

// boundedMerge wraps one of sprig's merges so that it refuses a map that holds itself.
func boundedMerge(merge any) merging.Function {
	return func(into map[string]any, sources ...map[string]any) (any, error) {
		return merging.Merge(merge.(merging.Function), into, sources...)
	}
}

// bounded wraps a function so that it refuses to build too much. text/template turns the panic into an error.
func bounded(name string, function reflect.Value) any {
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		if estimateSize(name, arguments) > MaxBytes {
			panic(errTooLarge())
		}
		call := function.Call
		if function.Type().IsVariadic() {
			call = function.CallSlice
		}
		results := call(arguments)
		if budget := MaxBytes; !fits(results[0], &budget, 0) {
			panic(errTooLarge())
		}
		return results
	}).Interface()
}

// estimateSize bounds the size of a result that can be far larger than the arguments.
func estimateSize(name string, arguments []reflect.Value) float64 {
	number := func(value reflect.Value) float64 { return math.Abs(float64(value.Int())) }
	switch name {
	case "repeat":
		return number(arguments[0]) * float64(arguments[1].Len())
	case "indent", "nindent":
		return number(arguments[0]) * float64(strings.Count(arguments[1].String(), "\n")+1)
	case "replace":
		return float64(strings.Count(arguments[2].String(), arguments[0].String())) * float64(arguments[1].Len())
	case "regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return float64(arguments[1].Len()) * float64(arguments[2].Len()) / 16
	case "seq":
		var bounds []reflect.Value
		for _, bound := range arguments[0].Seq2() {
			bounds = append(bounds, bound)
		}
		return estimateSize("until", bounds)
	case "until", "untilStep":
		sum := 0.0
		for _, bound := range arguments {
			sum += number(bound) * itemSize
		}
		return sum
	}
	return 0
}

const itemSize = 16

// fits subtracts a value's size from budget, and reports whether it was enough. A cyclic map never fits.
func fits(value reflect.Value, budget *int, depth int) bool {
	const maxDepth = 100
	*budget -= itemSize
	if *budget < 0 || depth > maxDepth {
		return false
	}
	switch value.Kind() {
	case reflect.String:
		*budget -= value.Len()
	case reflect.Interface:
		return fits(value.Elem(), budget, depth)
	case reflect.Map, reflect.Slice:
		for _, item := range value.Seq2() {
			if !fits(item, budget, depth+1) {
				return false
			}
		}
	}
	return *budget >= 0
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > MaxBytes {
		return 0, errTooLarge()
	}
	return b.text.Write(data)
}

func errTooLarge() error {
	message := fmt.Sprintf("it builds more than the limit of %d MiB of text", MaxBytes>>20)
	return &templateError{message: message, notChecked: true}
}
