package compiler_test

import (
	"testing"

	"github.com/garboard/garboard/compiler"
)

func TestEditsMendBeginnersMistakes(t *testing.T) {
	for written, want := range map[string]string{
		`addons: cert-manager: project: "any"`:          `addons: "cert-manager": project: "any"`,
		`addons: a: namespace: kube-system`:             `addons: a: namespace: "kube-system"`,
		`addons: a: helm: {version: 1.2.3, chart: "a"}`: `addons: a: helm: {version: "1.2.3", chart: "a"}`,
		`addons: a: project = "any"`:                    `addons: a: project: "any"`,
		`addons: a: first: yes`:                         `addons: a: first: true`,
		`## the addons`:                                 `// the addons`,
		`_a: clusters.eu-west.server, clusters: {}`:     `_a: clusters."eu-west".server, clusters: {}`,
	} {
		// Offsets must hold in a file as Windows saves it.
		dir := writeFleet(t, "", map[string]string{"a.cue": "\ufeffpackage fleet\r\n\r\n" + written + "\r\n"})
		result := compileDir(t, compiler.Options{Dir: dir})
		if len(result.Diagnostics) != 1 || len(result.Diagnostics[0].Edits) != 1 {
			t.Errorf("%s gives\n%s", written, asText(result))
			continue
		}
		edit := result.Diagnostics[0].Edits[0]
		if got := written[:edit.Column-1] + edit.NewText + written[edit.EndColumn-1:]; got != want || edit.Line != 3 {
			t.Errorf("%s becomes %s on line %d", written, got, edit.Line)
		}
	}
}
