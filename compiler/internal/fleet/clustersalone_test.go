package fleet

import (
	"encoding/json"
	"testing"

	"cuelang.org/go/cue/parser"
)

func TestWhichFilesAreEvaluatedAlone(t *testing.T) {
	const notAlone = "null"
	for text, want := range map[string]string{
		`clusters: one: {for k in ["a"] {vars: (k): "\(k)!"}}`: `{"one":{"vars":{"a":"a!"}}}`,
		`clusters: one: {hub: "h", vars: a: hub}`:              `{"one":{"hub":"h","vars":{"a":"h"}}}`,
		`clusters: one: vars: a: *fleet.name | "none"`:         notAlone,
		`clusters: one: vars: a: *one.labels | "none"`:         notAlone,
		`clusters: one: vars: a: len("a")`:                     notAlone,
		`clusters: one: vars: a: 1 | 2`:                        notAlone,
		`clusters: one: vars: a: _b, _b: 1`:                    notAlone,
	} {
		file, err := parser.ParseFile("one.cue", "package fleet\n"+text)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(selfContainedClustersIn(file)); string(got) != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
