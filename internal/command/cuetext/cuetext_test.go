package cuetext

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/testenv"
)

func TestValuesReadBackAsTheyWere(t *testing.T) {
	spec := map[string]any{
		"cluster": map[string]any{"_hidden": "a", "#def": true, "a.b/c": nil, "if": int64(-3)},
		"texts": []any{
			`\(not.interpolated)`, "two\n\tlines \\(x)\n\n", "ends in a blank \nx",
			`"""` + "\na\nb", "\ufeff<é>\r\n", "",
		},
		"empty": []any{map[string]any{}, []any{}},
		"ratio": 0.25,
	}
	object := map[string]any{
		"apiVersion": "example.com/v1",
		"kind":       "Thing",
		"metadata":   map[string]any{"name": "a"},
		"spec":       spec,
	}
	source, err := Format([]byte(`package fleet
fleet: repo: "https://git.example.com/a.git"
clusters: one: kubernetes: "1.32"
addons: a: {selector: {}, resources: ` + Field("main", object) + "}\n"))
	if err != nil {
		t.Fatal(err)
	}
	dir := testenv.WriteFiles(t, map[string]string{"fleet.cue": string(source)})
	result, err := compiler.Compile(t.Context(), compiler.Options{Dir: dir})
	if err != nil || len(result.Applications) != 3 {
		t.Fatalf("%v %v in:\n%s", err, result.Diagnostics, source)
	}
	if diff := cmp.Diff(object, result.Applications[2].Resources[0].Body()); diff != "" {
		t.Errorf("%s in:\n%s", diff, source)
	}
}
