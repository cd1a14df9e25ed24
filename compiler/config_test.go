package compiler_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/schema"
)

func TestConfigSchemaHasEveryRule(t *testing.T) {
	var document any
	if err := json.Unmarshal([]byte(schema.Config), &document); err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, rule := range compiler.Rules() {
		want = append(want, rule.ID)
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, manifest.Keys(document, "properties", "rules", "properties")); diff != "" {
		t.Errorf("schema/config.schema.json (-want +got):\n%s", diff)
	}
}

func TestExcludeTakesThePatternsOfGitignore(t *testing.T) {
	const faulty = "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: a}\nspec: {sourceRepo: []}\n"
	all := []string{"a/tests/one.yaml", "a/two.tmpl.yaml", "tests/deep/three.yaml"}
	for patterns, want := range map[string][]string{
		`[]`:                       all,
		`[tests]`:                  {"a/two.tmpl.yaml"},
		`[tests/]`:                 {"a/two.tmpl.yaml"},
		`["**/tests/**"]`:          {"a/two.tmpl.yaml"},
		`[tests/**]`:               {"a/tests/one.yaml", "a/two.tmpl.yaml"},
		`[./tests]`:                {"a/tests/one.yaml", "a/two.tmpl.yaml"},
		`["*.tmpl.yaml"]`:          {"a/tests/one.yaml", "tests/deep/three.yaml"},
		`[a, "!a/two.tmpl.yaml"]`:  {"a/two.tmpl.yaml", "tests/deep/three.yaml"},
		`["[", "a/tests/one.yml"]`: all,
	} {
		files := map[string]string{".garboard.yaml": "\ufeffexclude: " + patterns + "\r\n"}
		for _, name := range all {
			files[name] = faulty
		}
		options := compiler.Options{Dir: testenv.WriteFiles(t, files)}
		reported := map[string]bool{}
		for _, each := range lintWith(t, compiler.LintOptions{Options: options}).Diagnostics {
			reported[each.File] = true
		}
		if diff := cmp.Diff(want, slices.Sorted(maps.Keys(reported))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", patterns, diff)
		}
	}
}

func TestReposMustBeGitURLs(t *testing.T) {
	for entry, isURL := range map[string]bool{
		"https://example.com/acme/gitops":    true,
		"ssh://git@example.com:2222/a/b.git": true,
		"git@example.com:acme/gitops.git":    true,
		"git@example.com/acme/gitops.git":    true,
		"file:///srv/gitops":                 true,
		"/srv/gitops":                        true,
		"${REPO_URL}":                        true,
		"<your-repo>":                        true,
		"nonsense":                           false,
		"example.com/acme/gitops":            false,
		"../gitops":                          false,
		" ":                                  false,
	} {
		files := map[string]string{
			".garboard.yaml": "repos:\n  - https://example.com/other.git\n  - '" + entry + "'\n",
			"project.yaml":   "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: a}\nspec: {}\n",
		}
		options := compiler.Options{Dir: testenv.WriteFiles(t, files)}
		var got, want []string
		for _, each := range lintWith(t, compiler.LintOptions{Options: options}).Diagnostics {
			if each.File == ".garboard.yaml" {
				got = append(got, fmt.Sprintf("%s at line %d: %s", each.Severity, each.Line, each.Message))
			}
		}
		if !isURL {
			want = []string{"error at line 3: repos[1] is not a git URL"}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", entry, diff)
		}
	}
}
