package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// hostile has text that a terminal or a CI runner would act on.
var hostile = model.Diagnostic{
	Rule:     "render",
	Severity: model.Error,
	Message:  "100% \x1b[31mwrong\n::error::forged",
	Hint:     "mend it",
	Clusters: []string{"a", "b"},
	Position: model.Position{File: "a b,c:d.yaml", Line: 3, Column: 2},
	Excerpt:  "\tkey: 1",
	Notes:    []model.Note{{Message: "also here", Position: model.Position{File: "e.cue", Line: 1}}},
}

func written(t *testing.T, format string, diagnostic model.Diagnostic) string {
	t.Helper()
	report := Report{
		Prefix:      "deploy",
		Version:     "v1",
		Rules:       []model.Rule{{ID: "other"}, {ID: "render", Severity: model.Error}},
		Diagnostics: []model.Diagnostic{diagnostic},
	}
	var out strings.Builder
	if err := report.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decode(t *testing.T, text string) any {
	t.Helper()
	value, err := manifest.Decode(manifest.Document{Text: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestUsersTextStaysText(t *testing.T) {
	for format, want := range map[string]string{
		"text": "error[render]: 100% \\x1b[31mwrong\n     | ::error::forged\n" +
			"  --> a b,c:d.yaml:3:2\n   3 | \tkey: 1\n" +
			"  on: 2 clusters (a, b)\n  note: also here: e.cue:1\n  hint: mend it\n",
		"github": "::error file=deploy/a b%2Cc%3Ad.yaml,line=3,col=2,title=render::" +
			"100%25 \x1b[31mwrong%0A::error::forged" +
			"%0Aon: 2 clusters (a, b)%0Anote: also here: e.cue:1%0Ahint: mend it\n",
	} {
		if diff := cmp.Diff(want, written(t, format, hostile)); diff != "" {
			t.Error(format, diff)
		}
	}
}

func TestSARIF(t *testing.T) {
	log := decode(t, written(t, "sarif", hostile))
	result := manifest.Map(log, "runs", "0", "results", "0")
	location := manifest.Get(result, "locations", "0", "physicalLocation")
	got := []any{manifest.Get(log, "version"), result["ruleId"], result["ruleIndex"], result["level"], location}
	want := []any{"2.1.0", "render", int64(1), "error", map[string]any{
		"artifactLocation": map[string]any{"uri": "deploy/a%20b,c:d.yaml"},
		"region":           map[string]any{"startLine": int64(3), "startColumn": int64(2)},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if fixes, ok := result["fixes"]; ok {
		t.Errorf("a finding without edits has the fixes %v", fixes)
	}
}

func TestSARIFHasRangesAndFixes(t *testing.T) {
	edit := func(file string, line, column, endColumn int, text string) model.Edit {
		start := model.Position{File: file, Line: line, Column: column}
		return model.Edit{Position: start, EndLine: line, EndColumn: endColumn, NewText: text}
	}
	diagnostic := model.Diagnostic{
		Rule:      "render",
		Hint:      `did you mean "name"?`,
		Position:  model.Position{File: "a.cue", Line: 3, Column: 2},
		EndLine:   3,
		EndColumn: 6,
		Edits: []model.Edit{
			edit("a.cue", 3, 2, 6, "name"),
			edit("b.cue", 1, 4, 9, ""),
			edit("a.cue", 7, 1, 1, "x"),
		},
	}
	result := manifest.Map(decode(t, written(t, "sarif", diagnostic)), "runs", "0", "results", "0")

	got := map[string]any{
		"region": manifest.Get(result, "locations", "0", "physicalLocation", "region"),
		"fixes":  result["fixes"],
	}
	want := decode(t, `
region: {startLine: 3, startColumn: 2, endLine: 3, endColumn: 6}
fixes:
- description: {text: 'did you mean "name"?'}
  artifactChanges:
  - artifactLocation: {uri: deploy/a.cue}
    replacements:
    - deletedRegion: {startLine: 3, startColumn: 2, endLine: 3, endColumn: 6}
      insertedContent: {text: name}
    - deletedRegion: {startLine: 7, startColumn: 1, endLine: 7, endColumn: 1}
      insertedContent: {text: x}
  - artifactLocation: {uri: deploy/b.cue}
    replacements:
    - deletedRegion: {startLine: 1, startColumn: 4, endLine: 1, endColumn: 9}
`)
	if diff := cmp.Diff(want, any(got)); diff != "" {
		t.Error(diff)
	}
}

func TestEverySARIFResultHasAFileAndALine(t *testing.T) {
	for _, each := range []struct{ file, mainFile, want string }{
		{"a.cue", "fleet.cue", "deploy/a.cue"}, {"", "fleet.cue", "deploy/fleet.cue"}, {"", "", "deploy"},
	} {
		report := Report{Prefix: "deploy", MainFile: each.mainFile}
		location := report.result(model.Diagnostic{Position: model.Position{File: each.file}}).Locations[0].Physical
		if location.Artifact.URI != each.want || location.Region.StartLine != 1 {
			t.Errorf("got %+v, want line 1 of %s", location, each.want)
		}
	}
}

func TestWhatGitHubDoesNotShowHasItsPlaceInTheLog(t *testing.T) {
	report := Report{Prefix: "deploy"}
	for _, severity := range []model.Severity{model.Warning, model.Error} {
		for range 10 {
			at := model.Position{File: "a.cue", Line: 3}
			finding := model.Diagnostic{Rule: "render", Severity: severity, Message: "wrong", Position: at}
			report.Diagnostics = append(report.Diagnostics, finding)
		}
	}
	const command = "file=deploy/a.cue,line=3,title=render::"
	want := strings.Repeat("::warning "+command+"wrong\n", 10) + strings.Repeat("::error "+command+"wrong\n", 10)
	if diff := cmp.Diff(want, report.annotations()); diff != "" {
		t.Error(diff)
	}

	report.Diagnostics = append(report.Diagnostics, report.Diagnostics[19])
	want += "::error " + command + "deploy/a.cue:3: [render] wrong\n" +
		"::notice title=garboard::GitHub shows 10 errors and 10 warnings. The log has the rest: 1 error.\n"
	if diff := cmp.Diff(want, report.annotations()); diff != "" {
		t.Error(diff)
	}
}
