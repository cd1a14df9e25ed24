package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
)

func TestAFrequentRuleIsSummedUpOnlyInText(t *testing.T) {
	var diagnostics []model.Diagnostic
	for i := range 200 {
		at := model.Position{File: fmt.Sprintf("apps/%03d.yaml", i/2), Line: 1 + i%2}
		diagnostics = append(diagnostics,
			model.Diagnostic{Rule: "default-project", Severity: model.Error, Message: "too wide", Position: at})
	}
	diagnostics = append(diagnostics, model.Diagnostic{Rule: "render", Severity: model.Error, Message: "rare"})
	written := func(format string, sumsUp bool) string {
		var out strings.Builder
		if err := (Report{Diagnostics: diagnostics, SumsUp: sumsUp}).Write(&out, format); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}

	text := written("text", true)
	for _, want := range []string{
		"error[render]: rare", "195 more of this rule are not shown, of 200 in all", "in 98 files: apps/002.yaml",
		"--all", "rules: {default-project: warning}",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the text lacks %q:\n%s", want, text)
		}
	}
	if got := strings.Count(text, "too wide"); got != 5 {
		t.Errorf("%d findings are shown in full, want 5", got)
	}
	for format, sumsUp := range map[string]bool{"text": false, "json": true, "sarif": true, "github": true} {
		if got := strings.Count(written(format, sumsUp), "too wide"); got != 200 {
			t.Errorf("%s has %d findings, want 200", format, got)
		}
	}
}
