package compiler_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

// openFleet is a fleet with no clusters or addons, whose project admits everything.
const openFleet = `package fleet

fleet: repo: "https://git.example.com/acme/fleet.git"
fleet: ignore: [{rule: "wide-project", reason: "not what is tested"}]
projects: any: {
	sourceRepos: ["*"]
	destinations: [{server: "*", namespace: "*"}]
	clusterResourceWhitelist: [{group: "*", kind: "*"}]
}
`

// writeFleet writes openFleet, the given CUE as main.cue, and further files.
func writeFleet(t *testing.T, cue string, files map[string]string) string {
	t.Helper()
	all := map[string]string{"fleet.cue": openFleet, "main.cue": "package fleet\n" + cue}
	maps.Copy(all, files)
	return testenv.WriteFiles(t, all)
}

// compileDir compiles offline, unless the options give a mirror.
func compileDir(t *testing.T, options compiler.Options) *compiler.Result {
	t.Helper()
	options.Offline = true
	result, err := compiler.Compile(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustCompile(t *testing.T, options compiler.Options) *compiler.Result {
	t.Helper()
	result := compileDir(t, options)
	if result.Failed() {
		t.Fatalf("the fleet fails:\n%s", asText(result))
	}
	return result
}

func asText(result *compiler.Result) string {
	var text strings.Builder
	_ = report.Report{Diagnostics: result.Diagnostics}.Write(&text, "text")
	return text.String()
}

func treeOf(result *compiler.Result) map[string]string {
	files := map[string]string{}
	for _, file := range result.Files {
		files[file.Path] = string(file.Data)
	}
	return files
}

// readBack decodes a generated file, as a client would.
func readBack(t *testing.T, result *compiler.Result, path string) map[string]any {
	t.Helper()
	text, ok := treeOf(result)[path]
	if !ok {
		t.Fatalf("there is no file %s", path)
	}
	value, err := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Map(value)
}

func addonOn(t *testing.T, result *compiler.Result, cluster, addon string) *model.Application {
	t.Helper()
	for _, application := range result.Applications {
		if application.Cluster == cluster && application.Addon == addon {
			return application
		}
	}
	t.Fatalf("%s is not on %s", addon, cluster)
	return nil
}
