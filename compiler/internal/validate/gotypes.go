package validate

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/garboard/garboard/internal/memo"
)

// goTypes checks values against the Go types that the server decodes them into.
// A decoder would stop at the first wrong type, and not say in which list item.
type goTypes struct {
	structs memo.Map[reflect.Type, map[string]reflect.Type]
}

func (g *goTypes) check(p place, value any, want reflect.Type) {
	// Room for the steps below, so that a walk over a large object allocates no paths.
	p.path = slices.Grow(slices.Clone(p.path), 64)
	g.walk(p, value, want, false)
}

// walk reuses the memory of p.path, so it reports at p.child(), which is a copy.
func (g *goTypes) walk(p place, value any, want reflect.Type, lenient bool) {
	if value == nil {
		return
	}
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if isNestedSchema(want) {
		// These types decode themselves. They ignore any value that is not a map, and any unknown keyword.
		if fields, isMap := value.(map[string]any); isMap {
			g.walkMap(p, fields, reflect.TypeFor[apiextensionsv1.JSONSchemaProps](), true)
		}
		return
	}
	want = decodedAs(p, value, want)
	if want == nil {
		return
	}
	wanted := jsonType(want)
	got := typeOf(value)
	isNumber := got == anInteger || got == aFraction
	if matches := wanted == got || wanted == aNumber && isNumber; !matches {
		p.child().wrongType(wanted)
		return
	}

	switch value := value.(type) {
	case map[string]any:
		g.walkMap(p, value, want, lenient)
	case []any:
		for i, item := range value {
			g.walk(p.index(i), item, want.Elem(), lenient)
		}
	case int64:
		if want.Kind() == reflect.Int32 && want.OverflowInt(value) {
			p.malformed = true
			p.child().fail("is too large for a 32-bit integer")
		}
	}
}

func (g *goTypes) walkMap(p place, value map[string]any, want reflect.Type, lenient bool) {
	if want.Kind() == reflect.Map {
		for key, child := range value {
			g.walk(place{p.report, append(p.path, key)}, child, want.Elem(), lenient)
		}
		return
	}
	known := g.fieldsOf(want)
	for key, child := range value {
		fieldType, ok := known[key]
		switch {
		case checkFieldRelease(p, want, key):
		case ok:
			g.walk(place{p.report, append(p.path, key)}, child, fieldType, lenient)
		case !lenient:
			p.unknownField(key, g.knownFields(want))
		}
	}
}

func (g *goTypes) fieldsOf(structType reflect.Type) map[string]reflect.Type {
	return g.structs.Get(structType, func() map[string]reflect.Type {
		known := map[string]reflect.Type{}
		for field := range structType.Fields() {
			if name := jsonName(field); name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct {
				maps.Copy(known, g.fieldsOf(field.Type))
			} else if name != "" && name != "-" {
				known[name] = field.Type
			}
		}
		return known
	})
}

func (g *goTypes) knownFields(structType reflect.Type) fields {
	known := fields{}
	for name, child := range g.fieldsOf(structType) {
		for child.Kind() == reflect.Pointer || child.Kind() == reflect.Slice {
			child = child.Elem()
		}
		known[name] = nil
		if child.Kind() == reflect.Struct && name != "status" {
			known[name] = slices.Collect(maps.Keys(g.fieldsOf(child)))
		}
	}
	return known
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return aString
	case reflect.Bool:
		return aBoolean
	case reflect.Float32, reflect.Float64:
		return aNumber
	case reflect.Slice:
		return aList
	case reflect.Map, reflect.Struct:
		return aMap
	}
	return anInteger
}

func isNestedSchema(t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](),
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool](),
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrStringArray]():
		return true
	}
	return false
}

// decodedAs handles the types that decode themselves. It returns the plain
// type to check the value against, or nil when it has done the checking.
func decodedAs(p place, value any, want reflect.Type) reflect.Type {
	text, isString := value.(string)
	switch want {
	case reflect.TypeFor[runtime.RawExtension](),
		reflect.TypeFor[metav1.FieldsV1](),
		reflect.TypeFor[apiextensionsv1.JSON]():
		// These take any value.
	case reflect.TypeFor[resource.Quantity]():
		checkParses(p, value, &resource.Quantity{}, "a quantity such as 500m, 2 or 128Mi")
	case reflect.TypeFor[metav1.Time]():
		checkParses(p, value, &metav1.Time{}, `a time such as "2025-01-31T12:00:00Z"`)
	case reflect.TypeFor[metav1.MicroTime]():
		checkParses(p, value, &metav1.MicroTime{}, `a time such as "2025-01-31T12:00:00.000000Z"`)
	case reflect.TypeFor[metav1.Duration]():
		checkParses(p, value, &metav1.Duration{}, `a duration such as "90s"`)
	case reflect.TypeFor[intstr.IntOrString]():
		checkParses(p, value, &intstr.IntOrString{}, "an integer or a string")
	case reflect.TypeFor[[]byte]():
		if typeOf(value) == aList {
			return want
		}
		if _, err := base64.StdEncoding.DecodeString(text); err != nil || !isString {
			p.malformed = true
			p.child().fail("must be a string in base64")
		}
	default:
		return want
	}
	return nil
}

func checkParses(p place, value any, into json.Unmarshaler, want string) {
	if data, err := json.Marshal(value); err != nil || into.UnmarshalJSON(data) != nil {
		p.malformed = true
		p.child().fail("must be %s", want)
	}
}
