package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

func written(t *testing.T, format string) string {
	t.Helper()
	report := Report{Prefix: "deploy", Version: "v1", Rules: []model.Rule{{ID: "other"}, {ID: "render", Severity: model.Error}}, Diagnostics: []model.Diagnostic{{
		Rule: "render", Severity: model.Error, Message: "100% \x1b[31mwrong\n::error::forged", Hint: "mend it", Clusters: []string{"a", "b"},
		Position: model.Position{File: "a b,c:d.yaml", Line: 3, Column: 2}, Excerpt: "\tkey: 1",
		Notes: []model.Note{{Message: "also here", Position: model.Position{File: "e.cue", Line: 1}}},
	}}}
	var out strings.Builder
	if err := report.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestUsersTextStaysText(t *testing.T) {
	for format, want := range map[string]string{
		"text": "error[render]: 100% \\x1b[31mwrong\n     | ::error::forged\n  --> a b,c:d.yaml:3:2\n   3 | \tkey: 1\n" +
			"  on: 2 clusters (a, b)\n  note: also here: e.cue:1\n  hint: mend it\n",
		"github": "::error file=deploy/a b%2Cc%3Ad.yaml,line=3,col=2,title=render::100%25 \x1b[31mwrong%0A::error::forged" +
			"%0Aon: 2 clusters (a, b)%0Anote: also here: e.cue:1%0Ahint: mend it\n",
	} {
		if diff := cmp.Diff(want, written(t, format)); diff != "" {
			t.Error(format, diff)
		}
	}
}

func TestSARIF(t *testing.T) {
	log, err := manifest.Decode(manifest.Document{Text: []byte(written(t, "sarif"))})
	if err != nil {
		t.Fatal(err)
	}
	result := manifest.Map(log, "runs", "0", "results", "0")
	got := []any{manifest.Get(log, "version"), result["ruleId"], result["ruleIndex"], result["level"], manifest.Get(result, "locations", "0", "physicalLocation")}
	want := []any{"2.1.0", "render", int64(1), "error", map[string]any{
		"artifactLocation": map[string]any{"uri": "deploy/a%20b,c:d.yaml"},
		"region":           map[string]any{"startLine": int64(3), "startColumn": int64(2)},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
