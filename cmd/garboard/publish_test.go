package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

// runInFleet runs a command that must end with a status, and returns its two streams.
func runInFleet(t *testing.T, dir string, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := run(t.Context(), append([]string{"-C", dir}, args...), &out, &errs); got != status {
		t.Fatalf("garboard %v: status %d, want %d\n%s%s", args, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func TestPublishTakesItsTokenFromTheEnvironment(t *testing.T) {
	t.Setenv("GARBOARD_CACHE", t.TempDir())
	dir := gittest.Init(t, map[string]string{"clusters/dev.yaml": `kubernetes: "1.33"`})
	bare := gittest.Bare(t, dir)
	url := gittest.Serve(t, gittest.Handler(t, bare, "the-right-one"))
	gittest.Commit(t, dir, map[string]string{"fleet.cue": "package fleet\nfleet: repo: \"" + url + "\"\n"})

	t.Setenv("GARBOARD_GIT_TOKEN", "the-wrong-one")
	stdout, stderr := runInFleet(t, dir, 2, "publish", "--push")
	const reason = "authentication failed: the server does not accept the token; check GARBOARD_GIT_TOKEN"
	want := "garboard: cannot read " + url + ": " + reason + "\n"
	if diff := cmp.Diff(want, stdout+stderr); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	runInFleet(t, dir, 2, "diff")

	t.Setenv("GARBOARD_GIT_TOKEN", "the-right-one")
	_, stderr = runInFleet(t, dir, 0, "publish", "--push", "--ssh-key", "key")
	if strings.Count(stderr, "warning: --ssh-key is not used, as "+url+" is not an SSH URL") != 1 {
		t.Error(stderr)
	}
	if stdout, _ := runInFleet(t, dir, 0, "diff"); !strings.HasPrefix(stdout, "No changes against hydrated of "+url) {
		t.Error(stdout)
	}
}

func TestSubmoduleIsVendoredFromAWarmCache(t *testing.T) {
	t.Setenv("GARBOARD_CACHE", t.TempDir())
	t.Setenv("GARBOARD_MIRROR", "")
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}"
	inner := gittest.Init(t, map[string]string{
		"chart/Chart.yaml":        "{apiVersion: v2, name: web, version: 1.0.0}",
		"chart/templates/a.yaml":  fmt.Sprintf(configMap, "of-the-chart"),
		"base/kustomization.yaml": "resources: [a.yaml]",
		"base/a.yaml":             fmt.Sprintf(configMap, "of-the-base"),
	})
	serve := func(dir string) string { return gittest.Serve(t, gittest.Handler(t, gittest.Bare(t, dir), "")) }
	outer := gittest.Init(t, nil)
	gittest.Git(t, outer, "submodule", "add", serve(inner), "sub")
	gittest.Commit(t, outer, nil)
	url := serve(outer)
	dir := gittest.Init(t, map[string]string{
		"clusters/dev.yaml":       `kubernetes: "1.33"`,
		"base/kustomization.yaml": "resources: ['" + url + "//sub/base?ref=main']",
		"fleet.cue": fmt.Sprintf(`package fleet
fleet: repo: "https://git.example.com/acme/fleet.git"
projects: apps: {sourceRepos: [%[1]q], destinations: [{server: "*", namespace: "default"}]}
addons: [string]: {namespace: "default", project: "apps"}
addons: chart: {helm: {git: %[1]q, version: "main", chart: "sub/chart"}}
addons: base: {kustomize: "base"}
`, url),
	})
	runInFleet(t, dir, 0, "compile")
	mirror := t.TempDir()
	runInFleet(t, dir, 0, "vendor", mirror)

	t.Setenv("GARBOARD_CACHE", t.TempDir())
	t.Setenv("GARBOARD_MIRROR", mirror)
	runInFleet(t, dir, 0, "compile", "--check", "--offline")
}

func TestDiffOfAKarpenterUpgradeThatSkipsTheMigration(t *testing.T) {
	t.Setenv("GARBOARD_MIRROR", testenv.Shared(t, "mirror"))
	t.Setenv("GARBOARD_CACHE", t.TempDir())
	const fleet = `package fleet
fleet: repo: "https://git.example.com/acme/fleet.git"
projects: infra: {
	sourceRepos: ["oci://public.ecr.aws/karpenter"]
	destinations: [{server: "*", namespace: "*"}]
	clusterResourceWhitelist: [{group: "*", kind: "*"}]
}
clusters: prd: kubernetes: "1.32"
addons: karpenter: {
	project: "infra"
	selector: {}
	helm: {repo: "oci://public.ecr.aws/karpenter", chart: "karpenter", version: "0.37.0"}
	helm: values: settings: clusterName: "prd"
}
`
	dir := gittest.Init(t, map[string]string{"fleet.cue": fleet})
	if stdout, _ := runInFleet(t, dir, 1, "publish"); !strings.Contains(stdout, "error[lock]") {
		t.Errorf("publish must ask for the lock:\n%s", stdout)
	}
	runInFleet(t, dir, 0, "compile")
	gittest.Commit(t, dir, nil)
	runInFleet(t, dir, 0, "publish")
	testenv.Write(t, filepath.Join(dir, "fleet.cue"), strings.Replace(fleet, "0.37.0", "1.8.8", 1))

	stdout, _ := runInFleet(t, dir, 0, "diff", "--format", "json")
	var report diff.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		t.Fatal(err)
	}
	prd := []string{"prd"}
	want := diff.Summary{
		Charts:   []diff.Upgrade{{Addon: "karpenter", Old: "karpenter 0.37.0", New: "karpenter 1.8.8", Clusters: prd}},
		Restarts: []diff.Restart{{Addon: "karpenter", Object: "Deployment/karpenter", Clusters: prd}},
	}
	crds := []string{"ec2nodeclasses.karpenter.k8s.aws", "nodeclaims.karpenter.sh", "nodepools.karpenter.sh"}
	for _, name := range crds {
		want.Dangers = append(want.Dangers, diff.Danger{
			Kind:     "immutable-change",
			Clusters: prd,
			Message: "CustomResourceDefinition/" + name + " of karpenter drops version v1beta1, " +
				"in which its objects are stored; the API server will reject that",
		})
	}
	summary := report.Summary
	got := diff.Summary{Charts: summary.Charts, Restarts: summary.Restarts, Dangers: summary.Dangers}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
