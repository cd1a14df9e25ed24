package mistake

import (
	"strings"
	"testing"

	"cuelang.org/go/cue/parser"

	"github.com/garboard/garboard/compiler/internal/diag"
)

func FuzzFindingsStayInTheFile(f *testing.F) {
	for _, seed := range []string{
		"", "a-b: {\n\tc = [1, \"d]\n}}", "# it's\na:\n  - b.c/d\n", "a:\n  b: 1\n  c: https://d\n",
		"a: \"\"\"\n\t'é", ")\n---",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source := Source{Name: "a.cue", Text: text}
		check := func(finding *diag.Finding) {
			if finding != nil && (finding.At.Column < 1 || finding.At.Line > strings.Count(text, "\n")+1) {
				t.Errorf("%q is reported at %s", finding.Message, finding.At)
			}
		}

		if file, err := parser.ParseFile(source.Name, text); err == nil {
			check(source.Misread(file))
		}
		for offset := range min(len(text), 100) + 1 {
			check(source.WordAt(offset).AsText())
			check(source.WordAt(offset).AsReference())
			check(source.BehindSyntaxError(offset))
		}
	})
}
