package upgrade_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/command/upgrade"
)

const wantReport = `Upgrade web to 2.0.0

Versions
  1.0.0 → 2.0.0 (dev, prd, stg)

Edits
  addons/web.cue: 1.0.0 becomes 2.0.0

Values to change
  legacy is no longer read
    at values.yaml:2:1
    hint: remove it
  logs is no longer read; it is likely logging now
    at values.yaml:1:1
    hint: rename it
  hosts is now a map
    at values.yaml:3:1
    hint: rewrite it as the chart's values.yaml shows
  replicaCount is no longer read; it is likely replicas now (prd)
    at addons/web.cue:5:45
    hint: rename it

Lines that still name the old version
  values.yaml:5:21

The chart's notes on upgrading
  README.md, 2.0.0
    See the guide, @all.

Defaults that change under you
  adminPassword: "(hidden)" → "(hidden)"
  port: 80 → 8080

3 clusters, 1 addon: 0 objects added, 6 changed, 0 removed
`

func TestReport(t *testing.T) {
	fleet := newFleet(t, newMirror(t, "1.0.0", "2.0.0"), map[string]string{
		"values.yaml": "logs: {level: debug}\nlegacy: private\nhosts: [a]\nneverRead: 1\ntimeout: 9 # enough 1.0.0\n",
		"addons/web.cue": header + "addons: web: {\n" +
			"\thelm: _web & {version: \"1.0.0\", valuesFiles: [\"values.yaml\"]}\n" +
			"\toverrides: [{selector: env: \"prd\", values: replicaCount: 3}]\n}\n",
	})
	report := mustUpgrade(t, upgrade.Options{Compiler: fleet, Addon: "web", DryRun: true})
	text, _, _ := strings.Cut(report.Text(), "Effects")
	if diff := cmp.Diff(wantReport, text); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	markdown := report.Markdown(nil)
	if !strings.HasPrefix(markdown, "<!-- garboard upgrade web -->\n### Upgrade web to 2.0.0\n") ||
		!strings.Contains(markdown, "  - `See the guide, @all.`\n") {
		t.Errorf("the workflow reads the first two lines, and a chart's text must be inert:\n%s", markdown)
	}
	encoded, err := json.Marshal(report)
	for _, secret := range []string{"private", "hunter2", "swordfish"} {
		if err != nil || strings.Contains(string(encoded)+markdown, secret) {
			t.Errorf("the report shows %s: %v", secret, err)
		}
	}

	report = mustUpgrade(t, upgrade.Options{Compiler: fleet, Addon: "web", Selector: "env in (dev,prd)"})
	const wantOverride = `  replicaCount is no longer read; it is likely replicas now (prd)
    at addons/web.cue:5:45
    hint: rename it

Add to the override
  unset: ["legacy", "logs"]
  values: logging: <your value>
  values: hosts: <your value>
`
	if !strings.Contains(report.Text(), wantOverride) {
		t.Errorf("only what stg shares belongs in the override:\n%s", report.Text())
	}
}
