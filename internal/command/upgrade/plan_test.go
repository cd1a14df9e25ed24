package upgrade_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/upgrade"
)

// step is the selector and the version of one run.
type step struct{ selector, to string }

var editCases = []struct {
	name, before string
	steps        []step
	after        string
	// cluster is clusters/dev.yaml, if there is one, before and after.
	cluster [2]string
}{{
	name:   "the latest release is no pre-release",
	before: `addons: web: helm: _web & {version: "1.0.0"} // since 1.0.0`,
	steps:  []step{{}},
	after:  `addons: web: helm: _web & {version: "2.0.0"} // since 1.0.0`,
}, {
	name:   "a let, beside another addon of that version",
	before: "addons: api: helm: _web & {version: \"1.0.0\"}\nlet v = \"1.0.0\"\naddons: web: helm: _web & {version: v}",
	steps:  []step{{to: "patch"}},
	after:  "addons: api: helm: _web & {version: \"1.0.0\"}\nlet v = \"1.0.1\"\naddons: web: helm: _web & {version: v}",
}, {
	name:   "a param's default",
	before: `addons: web: {params: v: *"1.0.0" | string, helm: _web & {version: params.v}}`,
	steps:  []step{{to: "minor"}},
	after:  `addons: web: {params: v: *"1.1.0" | string, helm: _web & {version: params.v}}`,
}, {
	name:   "written twice",
	before: "// 1.0.0\naddons: web: helm: _web & {version: \"1.0.0\"}\naddons: web: helm: version: \"1.0.0\"",
	steps:  []step{{to: "<2"}},
	after:  "// 1.0.0\naddons: web: helm: _web & {version: \"1.1.0\"}\naddons: web: helm: version: \"1.1.0\"",
}, {
	name:    "a cluster's var",
	before:  `addons: web: {cluster: _, helm: _web & {version: *cluster.vars.web | "1.0.0"}}`,
	steps:   []step{{"env=dev", "2.1.0-rc.1"}},
	after:   `addons: web: {cluster: _, helm: _web & {version: *cluster.vars.web | "1.0.0"}}`,
	cluster: [2]string{"vars:\n  web: 1.0.0 # é\n", "vars:\n  web: 2.1.0-rc.1 # é\n"},
}, {
	name:    "a cluster's own pin",
	before:  `addons: web: helm: _web & {version: "1.0.0"}`,
	steps:   []step{{}},
	after:   `addons: web: helm: _web & {version: "2.0.0"}`,
	cluster: [2]string{"addons: {web: {version: '1.0.1'}}\n", "addons: {web: {version: '2.0.0'}}\n"},
}, {
	name:   "a second run updates the override",
	before: "addons: web: {\n\thelm: _web & {version: \"1.0.0\"}\n}",
	steps:  []step{{"env=dev", "1.1.0"}, {"env=dev", ""}, {"env=dev", ""}},
	after: "addons: web: {\n\thelm: _web & {version: \"1.0.0\"}\n" +
		"\toverrides: [\n\t\t{selector: env: \"dev\", version: \"2.0.0\"},\n\t]\n}",
}, {
	name:   "the fleet catches up with its overrides",
	before: "addons: web: {\n\thelm: _web & {version: \"1.0.0\"}\n}",
	steps:  []step{{"env=dev", "2.0.0"}, {"env!=dev", "2.0.0"}, {}},
	after:  "addons: web: {\n\thelm: _web & {version: \"2.0.0\"}\n}",
}, {
	name: "a list with comments stays",
	before: "addons: web: helm: _web & {version: \"1.0.0\"}\n" +
		"addons: web: overrides: [\n\t{selector: {}, version: \"2.0.0\"},\n\t// {selector: {}, values: port: 1},\n]",
	steps: []step{{}},
	after: "addons: web: helm: _web & {version: \"2.0.0\"}\n" +
		"addons: web: overrides: [\n\t// {selector: {}, values: port: 1},\n]",
}, {
	name: "an override keeps its other fields",
	before: `addons: web: {helm: _web & {version: "1.0.0"}, ` +
		`overrides: [{selector: {}, version: "1.0.1", values: port: 1}]}`,
	steps: []step{{}},
	after: `addons: web: {helm: _web & {version: "2.0.0"}, overrides: [{selector: {}, values: port: 1}]}`,
}, {
	name:   "an override that others need",
	before: `addons: web: {helm: _web & {version: "1.0.0"}, overrides: [{selector: {}, version: "1.0.1"}]}`,
	steps:  []step{{"env in (dev,stg,x),env!=x,!edge", ""}},
	after: `addons: web: {helm: _web & {version: "1.0.0"}, overrides: [{selector: {}, version: "1.0.1"}, ` +
		`{selector: {edge: {exists: false}, env: ["dev", "stg"]}, version: "2.0.0"}]}`,
}, {
	name:   "a cluster that is ahead stays",
	before: `addons: web: {helm: _web & {version: "1.0.0"}, overrides: [{selector: env: "dev", version: "2.0.0"}]}`,
	steps:  []step{{to: "1.1.0"}},
	after:  `addons: web: {helm: _web & {version: "1.1.0"}, overrides: [{selector: env: "dev", version: "2.0.0"}]}`,
}, {
	name:   "a step takes no cluster back",
	before: `addons: web: {helm: _web & {version: "1.1.0"}, overrides: [{selector: env: "dev", version: "2.0.0"}]}`,
	steps:  []step{{to: "minor"}, {to: "patch"}},
	after:  `addons: web: {helm: _web & {version: "1.1.0"}, overrides: [{selector: env: "dev", version: "2.0.0"}]}`,
}, {
	name:   "going back",
	before: `addons: web: {helm: _web & {version: "1.0.0"}, overrides: [{selector: env: "dev", version: "2.0.0"}]}`,
	steps:  []step{{to: "v1.0.0"}},
	after:  `addons: web: {helm: _web & {version: "1.0.0"}}`,
}, {
	name:   "a shared version",
	before: "_v: \"1.0.0\"\naddons: api: helm: _web & {version: _v}\naddons: web: helm: _web & {version: _v}",
	steps:  []step{{}},
	after:  "_v: \"2.0.0\"\naddons: api: helm: _web & {version: _v}\naddons: web: helm: _web & {version: _v}",
}}

func TestEdits(t *testing.T) {
	mirror := newMirror(t, "1.0.0", "1.0.1", "1.1.0", "2.0.0", "2.1.0-rc.1")
	savers := map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	}
	for _, test := range editCases {
		for style, save := range savers {
			t.Run(test.name+"/"+style, func(t *testing.T) {
				files := map[string]string{"addons/web.cue": save(header + test.before + "\n")}
				want := map[string]string{"addons/web.cue": save(header + test.after + "\n"), "fleet.cue": fleetFile}
				if test.cluster[0] != "" {
					files["clusters/dev.yaml"] = save(test.cluster[0])
					want["clusters/dev.yaml"] = save(test.cluster[1])
				}
				fleet := newFleet(t, mirror, files)
				for _, each := range test.steps {
					mustUpgrade(t, upgrade.Options{Compiler: fleet, Addon: "web", Selector: each.selector, To: each.to})
				}
				got := readAll(t, fleet.Dir)
				for name := range want {
					if diff := cmp.Diff(want[name], got[name]); diff != "" {
						t.Errorf("%s (-want +got):\n%s", name, diff)
					}
				}
				mustCompile(t, fleet, compiler.Output{Check: true})
			})
		}
	}
}

func mustUpgrade(t *testing.T, options upgrade.Options) *upgrade.Report {
	t.Helper()
	report, result, err := upgrade.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if result.Failed() {
		t.Fatal(result.Diagnostics[0].Message)
	}
	return report
}

func TestWhatFailsWritesNothing(t *testing.T) {
	fleet := newFleet(t, newMirror(t, "1.0.0", "2.0.0", "3.0.0"), map[string]string{"addons/web.cue": header +
		"addons: web: helm: _web & {version: \"1.0.0\"}\n" +
		"addons: sum: helm: _web & {version: \"\\(2-1).0.0\"}\n"})
	before := readAll(t, fleet.Dir)
	for want, options := range map[string]upgrade.Options{
		"needs Kubernetes >=1.40.0-0":            {Addon: "web"},
		"wrote nothing, as this is a dry run":    {Addon: "web", To: "2.0.0", DryRun: true},
		"has no version 9.9.9 of chart web":      {Addon: "web", To: "9.9.9", Force: true},
		`no version that matches "a\"b"`:         {Addon: "web", To: `a"b`},
		`did you mean "web"?`:                    {Addon: "webb"},
		`did you mean "env=dev"?`:                {Addon: "web", Selector: "env=dve"},
		"it has: https://charts.example.com":     {Addon: "web", Source: "x"},
		"its version is set at addons/web.cue:4": {Addon: "sum", To: "2.0.0"},
	} {
		options.Compiler = fleet
		report, result, err := upgrade.Run(t.Context(), options)
		var said string
		switch {
		case err != nil:
			said = err.Error()
		case result.Failed():
			said = result.Diagnostics[0].Message
		default:
			said = report.Outcome()
		}
		if !strings.Contains(said, want) {
			t.Errorf("got %q, want %q", said, want)
		}
		if diff := cmp.Diff(before, readAll(t, fleet.Dir)); diff != "" {
			t.Fatalf("%s:\n%s", want, diff)
		}
	}

	report, result, err := upgrade.Run(t.Context(), upgrade.Options{Compiler: fleet, Addon: "web", Force: true})
	if err != nil || !result.Failed() || !report.Written || len(report.Defaults) == 0 {
		t.Fatalf("got %+v, %v", report, err)
	}
	before["addons/web.cue"] = strings.Replace(before["addons/web.cue"], "1.0.0", "3.0.0", 1)
	if diff := cmp.Diff(before, readAll(t, fleet.Dir)); diff != "" {
		t.Errorf("--force must make the edit, and keep the lock and the tree:\n%s", diff)
	}
}
