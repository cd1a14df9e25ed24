package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
)

// These are the functions of text/template, which it does not export.

func isTrue(value reflect.Value) bool {
	switch value = concrete(value); value.Kind() {
	case reflect.Invalid:
		return false
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return value.Len() > 0
	case reflect.Struct:
		return true
	case reflect.Float32, reflect.Float64:
		return value.Float() != 0
	}
	return !value.IsZero()
}

func length(value reflect.Value) (int, error) {
	switch value = indirect(value); value.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return value.Len(), nil
	case reflect.Pointer, reflect.Interface:
		return 0, errors.New("len of nil pointer")
	}
	return 0, fmt.Errorf("len of type %s", value.Type())
}

// Index is text/template's index.
func (c Call) Index(value reflect.Value, keys ...reflect.Value) (reflect.Value, error) {
	if value = concrete(value); !value.IsValid() {
		return value, errors.New("index of untyped nil")
	}
	for _, key := range keys {
		key = concrete(key)
		switch value = indirect(value); value.Kind() {
		case reflect.Pointer, reflect.Interface:
			return value, errors.New("index of nil pointer")
		case reflect.Array, reflect.Slice, reflect.String:
			i, err := position(key, value.Len()-1)
			if err != nil {
				return value, err
			}
			value = value.Index(i)
		case reflect.Map:
			if !key.IsValid() {
				return value, errors.New("value is nil; should be of type string")
			} else if key.Type() != stringType {
				return value, fmt.Errorf("value has type %s; should be string", key.Type())
			}
			if table, ok := AsTable(value); ok {
				value = c.frame.item(table, key.String())
			} else {
				value = mapItem(value, key)
			}
		default:
			return value, fmt.Errorf("can't index item of type %s", value.Type())
		}
	}
	return value, nil
}

func position(key reflect.Value, last int) (int, error) {
	if !key.IsValid() {
		return 0, errors.New("cannot index slice/array with nil")
	}
	if classOf(key) != reflect.Int {
		return 0, fmt.Errorf("cannot index slice/array with type %s", key.Type())
	}
	i := int(key.Convert(reflect.TypeFor[int]()).Int())
	if i < 0 || i > last {
		return 0, fmt.Errorf("index out of range: %d", i)
	}
	return i, nil
}

// callValue is text/template's call. No value that Helm gives a template is a function.
func callValue(reflect.Value, ...reflect.Value) (any, error) {
	return nil, errors.New("its argument is not a function")
}

var (
	errInvalidComparison      = errors.New("invalid type for comparison")
	errIncompatibleComparison = errors.New("incompatible types for comparison")
)

// classOf returns one kind for all the kinds that can be compared with each other, and Invalid for the rest.
func classOf(value reflect.Value) reflect.Kind {
	switch {
	case value.Kind() == reflect.String, value.Kind() == reflect.Bool:
		return value.Kind()
	case value.CanInt(), value.CanUint():
		return reflect.Int
	case value.CanFloat():
		return reflect.Float64
	case value.CanComplex():
		return reflect.Complex128
	}
	return reflect.Invalid
}

func compareIntegers(a, b reflect.Value) int {
	switch {
	case a.CanInt() && b.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint() && b.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanUint():
		return -compareIntegers(b, a)
	case a.Int() < 0:
		return -1
	}
	return cmp.Compare(uint64(a.Int()), b.Uint())
}

func equalsAny(value reflect.Value, others ...reflect.Value) (bool, error) {
	if len(others) == 0 {
		return false, errors.New("missing argument for comparison")
	}
	for _, other := range others {
		if isEqual, err := equals(concrete(value), concrete(other)); isEqual || err != nil {
			return isEqual, err
		}
	}
	return false, nil
}

func equals(a, b reflect.Value) (bool, error) {
	switch class := classOf(a); {
	case class != classOf(b) && a.IsValid() && b.IsValid():
		return false, errIncompatibleComparison
	case class != classOf(b):
		return false, nil
	case class == reflect.Int:
		return compareIntegers(a, b) == 0, nil
	case class != reflect.Invalid:
		return a.Equal(b.Convert(a.Type())), nil
	case a.IsValid() && b.IsValid() && a.Kind() != b.Kind():
		return false, fmt.Errorf("non-comparable types %s and %s", a.Type(), b.Type())
	case isNil(a) || isNil(b):
		return isNil(a) == isNil(b), nil
	case !b.Type().Comparable():
		return false, fmt.Errorf("non-comparable type %s", b.Type())
	}
	return a.Interface() == b.Interface(), nil
}

func isNil(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Map, reflect.Slice, reflect.Pointer, reflect.Func:
		return value.IsNil()
	}
	return !value.IsValid()
}

func less(a, b reflect.Value) (bool, error) {
	a, b = concrete(a), concrete(b)
	switch class := classOf(a); {
	case class == reflect.Invalid, classOf(b) == reflect.Invalid:
	case class != classOf(b):
		return false, errIncompatibleComparison
	case class == reflect.Int:
		return compareIntegers(a, b) < 0, nil
	case class == reflect.Float64:
		return a.Float() < b.Float(), nil
	case class == reflect.String:
		return a.String() < b.String(), nil
	}
	return false, errInvalidComparison
}

func lessOrEqual(a, b reflect.Value) (bool, error) {
	if isLess, err := less(a, b); isLess || err != nil {
		return isLess, err
	}
	return equalsAny(a, b)
}

func negated(compare func(a, b reflect.Value) (bool, error)) func(a, b reflect.Value) (bool, error) {
	return func(a, b reflect.Value) (bool, error) {
		holds, err := compare(a, b)
		return !holds, err
	}
}
