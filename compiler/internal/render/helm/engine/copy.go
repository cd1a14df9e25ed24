package engine

import (
	"reflect"

	"helm.sh/helm/v3/pkg/chartutil"
)

// MustDeepCopy is sprig's mustDeepCopy. That one walks a chart's files byte by byte, which can take seconds.
func (c Call) MustDeepCopy(value any) (any, error) {
	switch value := value.(type) {
	case chartutil.Values:
		fields, err := c.copyFields(value)
		return chartutil.Values(fields), err
	case map[string]any:
		return c.copyFields(value)
	}
	return sprigFunctions()["mustDeepCopy"].(func(any) (any, error))(value)
}

// DeepCopy is sprig's deepCopy.
func (c Call) DeepCopy(value any) (any, error) { return c.MustDeepCopy(value) }

func (c Call) copyFields(fields map[string]any) (copied map[string]any, err error) {
	if fields == nil {
		return nil, nil
	}
	copied = make(map[string]any, len(fields))
	for key, value := range fields {
		if isConstant(value) {
			copied[key] = value
		} else if copied[key], err = c.MustDeepCopy(value); err != nil {
			return nil, err
		}
	}
	return copied, nil
}

// isConstant reports whether no template can change a value. That holds for a chart's files too.
func isConstant(value any) bool {
	switch value.(type) {
	case nil, string, bool, int, int64, float64:
		return true
	}
	return reflect.TypeOf(value).ConvertibleTo(reflect.TypeFor[map[string][]byte]())
}
