package compiler_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/testenv"
)

// editable holds each file of a fleet that has every kind of input. A digit
// takes the place of N, so every edit leaves the size as it was.
var editable = map[string]string{
	"main.cue": `package fleet
clusters: hub: {kubernetes: "1.3N", varsFiles: ["vars.json"]}
policies: small: {kinds: ["ConfigMap"], severity: "warning", require: data: file?: != "file-N"}
addons: chart: {
	project: "any"
	selector: {}
	cluster: _
	helm: {chart: "chart", values: zone: cluster.vars.zone}
	helm: valuesFiles: ["values.yaml", {path: "optional.yaml", optional: true}]
	patches: [{path: "patch.yaml"}]
}
addons: base: {project: "any", selector: {}, kustomize: "base"}
addons: plain: {project: "any", selector: {}, manifests: ["plain", "https://files.example.com/remote.yaml"]}
`,
	"clusters/spoke.yaml": "hub: hub\nkubernetes: \"1.32\"\n" +
		"vars: {zone: spoke-N}\napis: [example.com/vN/Gadget]\n",
	"clusters/extra.cue": "package fleet\nclusters: extra: {kubernetes: \"1.32\", vars: zone: \"extra-N\"}\n",
	"late.cue":           "package fleet\nfleet: branch: \"branch-N\"\n",
	"vars.json":          `{"zone": {"sensitive": false, "value": "hub-N"}}`,
	"values.yaml":        "size: size-N\n",
	"optional.yaml":      "size: optional-N\nunreadN: 1\n",
	"patch.yaml": "apiVersion: v1\nkind: ConfigMap\n" +
		"metadata: {name: chart, labels: {patched: patch-N}}\n",
	"chart/Chart.yaml":  "apiVersion: v2\nname: chart\nversion: 0.N.0\n",
	"chart/values.yaml": "colour: colour-N\n",
	"chart/.helmignore": "files/N.txt\n",
	"chart/files/1.txt": "file-N",
	"chart/templates/other.yml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n" +
		"data: {n: {{ if eq N 3 }}3{{ else }}x{{ end }}}\n",
	"chart/templates/main.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: chart}
data:
  text: "N {{ .Values.zone }} {{ .Values.size }} {{ .Values.colour }}"
  versions: "{{ .Chart.Version }} {{ .Capabilities.KubeVersion.Minor }}"
  gadgets: "{{ .Capabilities.APIVersions.Has "example.com/v1/Gadget" }}"
  widgets: "{{ .Capabilities.APIVersions.Has "example.com/v2/Widget" }}"
  file: "{{ .Files.Get "files/1.txt" }}"
`,
	"base/kustomization.yaml": "namePrefix: pN-\nconfigMapGenerator: [{name: base, files: [data.txt]}]\n",
	"base/data.txt":           "data-N",
	"plain/added.yaml":        "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: added-N}\n",
	"plain/widget.yaml":       "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {size: N}\n",
	"plain/crd.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties: {spec: {type: object, properties: {size: {type: integer, maximum: N}}}}
`,
	"mirror/files.example.com/remote.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: remote-N}\n",
}

// removable are the files without which the fleet is still whole.
var removable = []string{
	"optional.yaml", "late.cue", "clusters/extra.cue", "plain/added.yaml", "chart/templates/other.yml", "garboard.lock",
}

// overwrite changes a file and sets its time back, as if within the same instant.
func overwrite(t *testing.T, path, text string) {
	t.Helper()
	before, err := os.Stat(path)
	testenv.Write(t, path, text)
	if err == nil {
		if err := os.Chtimes(path, before.ModTime(), before.ModTime()); err != nil {
			t.Fatal(err)
		}
	}
}

func filesUnder(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// damage flips a bit of some file under dir, or cuts it short.
func damage(t *testing.T, r *rand.Rand, dir string) string {
	t.Helper()
	paths := filesUnder(dir)
	if len(paths) == 0 {
		return "nothing"
	}
	path := paths[r.IntN(len(paths))]
	if data, _ := os.ReadFile(path); len(data) > 0 && r.IntN(3) > 0 {
		data[r.IntN(len(data))] ^= 1
		overwrite(t, path, string(data))
	} else {
		overwrite(t, path, string(data[:len(data)/2]))
	}
	return path
}

// checked returns all that `compile --check` would say, and the tree that it compares.
func checked(t *testing.T, options compiler.Options) (string, map[string]string) {
	t.Helper()
	options.FrozenLock = true
	result := compileDir(t, options)
	if !result.Failed() {
		if err := result.Check(t.Context(), ""); err != nil {
			t.Fatal(err)
		}
	}
	return asText(result), treeOf(result)
}

func TestACachedRunEqualsAColdOne(t *testing.T) {
	t.Parallel()
	dir := writeFleet(t, "", nil)
	r := rand.New(rand.NewPCG(6, 6))
	var names []string
	set := func(name string, digit int) {
		text := strings.NewReplacer("Namespaced", "Namespaced", "N", fmt.Sprint(digit)).Replace(editable[name])
		overwrite(t, filepath.Join(dir, name), text)
	}
	for name := range editable {
		set(name, 2)
	}
	for _, path := range filesUnder(dir) {
		if name, _ := filepath.Rel(dir, path); editable[filepath.ToSlash(name)] != "" {
			names = append(names, filepath.ToSlash(name))
		}
	}
	cold := compiler.Options{Dir: dir, Mirror: filepath.Join(dir, "mirror")}
	warm := cold
	warm.CacheDir = t.TempDir()
	warm.FilesOnly = true
	recalled, failed := 0, 0
	for step := range 250 {
		edit := "nothing"
		switch choice := r.IntN(20); {
		case choice < 11:
			edit = names[r.IntN(len(names))]
			set(edit, []int{1, 2, 2, 3}[r.IntN(4)])
		case choice < 13:
			edit = removable[r.IntN(len(removable))]
			_ = os.Remove(filepath.Join(dir, edit))
		case choice < 15:
			// Wait until the cache trusts the folders' timestamps, so that it has to notice the damage.
			time.Sleep(60 * time.Millisecond)
			checked(t, warm)
			edit = damage(t, r, filepath.Join(dir, "rendered"))
		case choice < 16:
			edit = damage(t, r, filepath.Join(warm.CacheDir, "results"))
		case choice < 17:
			lock, _ := os.ReadFile(filepath.Join(dir, "garboard.lock"))
			edit = "garboard.lock"
			overwrite(t, filepath.Join(dir, edit), strings.Replace(string(lock), "sha256:", "sha256:0", 1))
		}
		wantText, wantTree := checked(t, cold)
		gotText, gotTree := checked(t, warm)
		if diff := cmp.Diff(wantText, gotText) + cmp.Diff(wantTree, gotTree); diff != "" {
			t.Fatalf("step %d, after editing %s:\n%s", step, edit, diff)
		}
		warm.Update = strings.Contains(gotText, "error[lock]")
		result := compileDir(t, warm)
		warm.Update = false
		if result.Failed() {
			failed++
			set("plain/widget.yaml", 1)
			set("chart/templates/other.yml", 1)
			continue
		}
		if result.Applications == nil {
			recalled++
		}
		if _, err := result.Write(t.Context(), ""); err != nil {
			t.Fatal(err)
		}
		diff := cmp.Diff(treeOf(result), readTree(t, filepath.Join(dir, "rendered")))
		if diff != "" && !result.Failed() {
			t.Fatalf("step %d, after editing %s, the output is not the tree:\n%s", step, edit, diff)
		} else if diff != "" {
			_ = os.RemoveAll(filepath.Join(dir, "rendered")) // the marker was damaged into a newer format's
		}
	}
	if recalled < 50 || failed == 0 || failed > 50 {
		t.Errorf("%d runs were recalled and %d failed, so the edits do not exercise the cache", recalled, failed)
	}
}

func TestRunsCanShareACache(t *testing.T) {
	t.Parallel()
	want := treeOf(mustCompile(t, compiler.Options{Dir: testenv.Root()}))
	cache := t.TempDir()
	var runs sync.WaitGroup
	for i := range 8 {
		runs.Go(func() {
			for range 3 {
				options := compiler.Options{Dir: testenv.Root(), CacheDir: cache, FilesOnly: i%2 == 0}
				result, err := compiler.Compile(t.Context(), options)
				if err != nil || !cmp.Equal(want, treeOf(result)) {
					t.Error("a run gave another tree", err)
				}
			}
		})
	}
	runs.Wait()
	testenv.Write(t, filepath.Join(cache, "mine.txt"), "kept")
	if err := compiler.ClearCache(cache); err != nil {
		t.Fatal(err)
	}
	mustCompile(t, compiler.Options{Dir: testenv.Root(), CacheDir: cache, NoResults: true})
	if diff := cmp.Diff(map[string]string{"mine.txt": "kept"}, readTree(t, cache)); diff != "" {
		t.Error(diff)
	}
}
