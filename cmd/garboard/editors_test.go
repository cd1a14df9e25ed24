package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/internal/testenv"
)

// garboardIn runs a command that must succeed, and returns its stdout.
func garboardIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := run(t.Context(), append(args, "-C", dir, "--no-cache", "--offline"), &stdout, &stderr); status != 0 {
		t.Fatalf("%v: exit status %d:\n%s%s", args, status, &stdout, &stderr)
	}
	return stdout.String()
}

func cueCommand(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Program(t, "cue"), args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "CUE_REGISTRY=none", "CUE_CACHE_DIR="+t.TempDir())
	return command
}

// copyOwnFleet copies this repository's fleet.
func copyOwnFleet(t *testing.T, dir string) {
	t.Helper()
	testenv.Write(t, filepath.Join(dir, "fleet.cue"), readPage(t, "fleet.cue"))
	for _, folder := range []string{"addons", "clusters"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(testenv.Root(), folder))); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCueVetKnowsTheSchema(t *testing.T) {
	testenv.Program(t, "cue")
	fleets := map[string]func(*testing.T, string){
		"own": func(t *testing.T, dir string) {
			copyOwnFleet(t, dir)
			garboardIn(t, dir, "schema", "--write")
		},
		"shared": func(t *testing.T, dir string) {
			if err := os.CopyFS(dir, os.DirFS(testenv.Shared(t, "fleets", "eks"))); err != nil {
				t.Fatal(err)
			}
			garboardIn(t, dir, "schema", "--write")
		},
		"imported": func(t *testing.T, dir string) {
			old := testenv.WriteFiles(t, map[string]string{
				"web/config.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}",
				"web.yaml": `{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: web, namespace: argocd}, spec: {project: default,
  source: {repoURL: "https://git.example.com/old.git", path: web}, destination: {name: in-cluster, namespace: web}}}`,
			})
			garboardIn(t, dir, "import", old, "--repo", "https://git.example.com/old.git")
		},
	}
	for _, preset := range catalog.Presets() {
		fleets[preset] = func(t *testing.T, dir string) { garboardIn(t, dir, "init", "--preset", preset) }
		fleets[preset+" with the catalog"] = func(t *testing.T, dir string) {
			garboardIn(t, dir, "init", "--preset", preset)
			add := []string{"add"}
			for _, addon := range catalog.Addons() {
				if catalog.Preset(preset)[addon.Path()] == "" {
					add = append(add, addon.Name)
				}
			}
			garboardIn(t, dir, add...)
		}
	}
	for name, create := range fleets {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			create(t, dir)
			if output, err := cueCommand(t, dir, "vet", "-c=false", "./...").CombinedOutput(); err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}
			wantRefused(t, dir, "slip.cue", `fleet: brnch: "a"`, "fleet.brnch")
			wantRefused(t, dir, "slip.cue", `transforms: x: lables: {}`, "transforms.x.lables")
			wantRefused(t, dir, "clusters/eu/slip.cue", `clusters: x: lables: {}`, "clusters.x.lables")
			wantRefused(t, dir, "addons/a/b/slip.cue", `addons: x: helm: chrt: "a"`, "addons.x.helm.chrt")
		})
	}
}

func TestCueVetFindsMisspeltFieldsThatWaitForACluster(t *testing.T) {
	dir := t.TempDir()
	garboardIn(t, dir, "init")
	for field, text := range map[string]string{
		"namespce":           `namespce: cluster.name`,
		"frist":              `frist: true, if cluster.name == "a" {project: "a"}`,
		"helm.chrt":          `helm: {chrt: "a", if cluster.name == "a" {version: "1"}}`,
		"overrides.0.versin": `overrides: [{selector: {}, versin: cluster.vars.version}]`,
	} {
		wantRefused(t, dir, "addons/slip.cue", "addons: x: {cluster: _, "+text+"}", "addons.x."+field)
	}
	wantRefused(t, dir, "addons/slip.cue", "addon: x: {}", "addon")
}

// wantRefused adds a file for the time of one cue vet, which must refuse a field of it.
func wantRefused(t *testing.T, dir, name, text, field string) {
	t.Helper()
	file := filepath.Join(dir, name)
	testenv.Write(t, file, "package fleet\n"+text+"\n")
	defer os.Remove(file)
	output, err := cueCommand(t, dir, "vet", "-c=false", "./...").CombinedOutput()
	said := string(output)
	if err == nil || !strings.HasPrefix(said, field+": ") || !strings.Contains(said, "field not allowed") {
		t.Errorf("%s: %v:\n%s", text, err, said)
	}
}

// TestCueScripts runs the scenarios that need the cue program.
func TestCueScripts(t *testing.T) {
	testenv.Program(t, "cue")
	testscript.Run(t, scriptParams(filepath.Join("testdata", "cue")))
}

func TestEditorsPage(t *testing.T) {
	testenv.Program(t, "cue")
	page := readPage(t, "docs/editors.md")
	dir := t.TempDir()
	copyOwnFleet(t, dir)
	steps, files, _ := strings.Cut(guideScript(page), "-- block")
	steps = strings.Replace(steps, "cd fleet", fmt.Sprintf("cd '%s'", dir), 1)
	steps += "env CUE_REGISTRY=none\nexec cue vet -c=false ./...\nexec garboard lint --strict --offline\n"
	script := map[string]string{"editors.txtar": steps + "-- block" + files}
	testscript.Run(t, scriptParams(testenv.WriteFiles(t, script)))
}

// TestValuesSchemasAdmitTheCatalog types the values of each real chart with its own definition.
func TestValuesSchemasAdmitTheCatalog(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Setenv("GARBOARD_MIRROR", testenv.Shared(t, "mirror"))
	dir := t.TempDir()
	garboardIn(t, dir, "init", "--preset", "eks")
	before := garboardIn(t, dir, "render", "mgmt")
	for addon, definition := range map[string]string{
		"argocd":       "#ValuesOfArgocd",
		"cert-manager": "#ValuesOfCertManager",
		"karpenter":    "#ValuesOfKarpenter",
	} {
		text := garboardIn(t, dir, "schema", "--values", "mgmt/"+addon)
		text += fmt.Sprintf("addons: %q: helm: values: %s\n", addon, definition)
		testenv.Write(t, filepath.Join(dir, "addons", addon+"-values.cue"), text)
	}
	if garboardIn(t, dir, "render", "mgmt") != before {
		t.Error("the definitions changed what is rendered")
	}
	const slip = `addons: karpenter: helm: values: replcas: 2`
	wantRefused(t, dir, "addons/slip.cue", slip, "addons.karpenter.helm.values.replcas")
}
