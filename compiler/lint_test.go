package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

func lintWith(t *testing.T, options compiler.LintOptions) *compiler.Result {
	t.Helper()
	options.Offline = true
	if options.Paths == nil {
		options.Paths = []string{"."}
	}
	result, err := compiler.Lint(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// TestLintScenarios compares all that lint makes of each repository in testdata/lint. UPDATE=1 rewrites what is wanted.
func TestLintScenarios(t *testing.T) {
	names, _ := filepath.Glob("testdata/lint/*.txtar")
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			want := &archive.Files[len(archive.Files)-1]
			clean := map[string]string{}
			withCRLF := map[string]string{}
			for _, file := range archive.Files[:len(archive.Files)-1] {
				clean[file.Name] = string(file.Data)
				withCRLF[file.Name] = string(file.Data)
				if strings.HasSuffix(file.Name, ".yaml") && !strings.Contains(file.Name, "/templates/") {
					withCRLF[file.Name] = "\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n")
				}
			}
			got := lintFiles(t, clean)
			if os.Getenv("UPDATE") != "" {
				want.Data = []byte(got)
				testenv.Write(t, name, string(txtar.Format(archive)))
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Error(diff)
			}
			if diff := cmp.Diff(got, lintFiles(t, withCRLF)); diff != "" {
				t.Errorf("with CRLF and a BOM:\n%s", diff)
			}
		})
	}
}

func lintFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	options := compiler.Options{Dir: testenv.WriteFiles(t, files)}
	return outline(lintWith(t, compiler.LintOptions{Options: options}))
}

// outline lists the Applications with their objects, and then the findings.
func outline(result *compiler.Result) string {
	var text strings.Builder
	for _, application := range result.Applications {
		text.WriteString(application.Name)
		if application.Parent != nil {
			text.WriteString(" (under " + application.Parent.Name + ")")
		}
		text.WriteString(":")
		for _, resource := range application.Resources {
			values := manifest.String(resource.Body(), "data", "values")
			text.WriteString(strings.TrimRight(fmt.Sprintf(" %s %s", resource, values), " "))
		}
		text.WriteString("\n")
	}
	return text.String() + "\n" + asText(result)
}

func TestArgoObjectsOfAnAddonMeetTheFleetsProjects(t *testing.T) {
	const objects = `apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team}
spec:
  sourceRepos: ['https://git.example.com/team/*']
  destinations: [{name: dev, namespace: team}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: team}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{clusters: {selector: {matchLabels: {tier: app}}}}]
  template:
    metadata: {name: 'team-{{.name}}'}
    spec:
      project: team
      source: {repoURL: 'https://git.example.com/team/app.git', targetRevision: main, path: .}
      destination: {name: '{{.name}}', namespace: team}
---
# garboard:ignore default-project it goes next week
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: dev-web}
spec:
  project: default
  source: {repoURL: 'https://git.example.com/team/app.git', targetRevision: main, path: .}
  destination: {name: dev, namespace: team}
`
	dir := writeFleet(t, `
clusters: mgmt: kubernetes: "1.33"
clusters: dev: {kubernetes: "1.33", hub: "mgmt", labels: tier: "app"}
clusters: prd: {kubernetes: "1.33", hub: "mgmt", labels: tier: "app"}
clusters: mgmt: addons: teams: enabled: true
addons: teams: {project: "any", namespace: "argocd", manifests: ["teams.yaml"]}
addons: web: {project: "any", selector: tier: "app"}
addons: web: resources: a: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "a"}
`, map[string]string{"teams.yaml": objects})
	var got []string
	for _, each := range compileDir(t, compiler.Options{Dir: dir}).Diagnostics {
		got = append(got, fmt.Sprintf("%s %s: %s", each.Position, each.Addon, each.Message))
	}
	want := []string{
		`teams.yaml:20:40 teams: project team does not let Application team-prd deploy to the namespace "team" of prd`,
		`teams.yaml:25:12 teams: two Applications are named dev-web`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
