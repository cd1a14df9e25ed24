package compiler_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
)

const addonsOfSpokes = `package fleet
addons: argocd: {project: "any", namespace: "argocd", manifests: ["argocd"]}
addons: web: {
	project: "any"
	selector: {}
	cluster: _
	helm: {chart: "chart", values: zone: cluster.vars.zone, valuesFiles: ["values.yaml"]}
	overrides: [{selector: size: "large", valuesFiles: [{path: "values/\(cluster.name).yaml", optional: true}]}]
	after: ["keys"]
}
addons: keys: {
	project: "any"
	namespace: "web"
	selector: keys: "yes"
	resources: key: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "keys"}
}
addons: remote: {project: "any", manifests: ["https://files.example.com/remote.yaml"]}
addons: local: {project: "any", manifests: ["local"]}
transforms: mark: patches: [{
	target: name: "local"
	patch: [{op: "add", path: "/metadata/labels", value: marked: "yes"}]
}]
`

func spokeText(name, fields string) string {
	const text = "package fleet\nclusters: %s: {\nhub: \"hub\"\nkubernetes: \"1.32\"\n%s\n}\n"
	return fmt.Sprintf(text, name, "vars: zone: *\"z\" | string\n"+fields)
}

func spokeVariants(name string) []string {
	variants := []string{"", "\n\n" + spokeText(name, "")}
	for _, fields := range []string{
		`vars: zone: "other"`,
		`labels: size: "large"`,
		`labels: keys: "yes"`,
		`addons: web: values: unread: 1`,
		`addons: web: values: accepted: 1, addons: web: unset: ["absent"]`,
		`addons: remote: enabled: true`,
		`addons: local: enabled: true`,
		`addons: web: patches: [{path: "patch.yaml"}]`,
		`addons: web: hold: "wait"`,
		`server: "https://` + name + `.example.com", register: aws: clusterName: "x"`,
		`addons: web: application: metadata: name: "e-web"`,
		`addons: web: application: spec: destination: {name: "e", namespace: "visit"}`,
		`kubernetes: 1`,
	} {
		variants = append(variants, spokeText(name, fields))
	}
	return variants
}

// variants holds the texts that each file of a fleet may have. It starts with the last, and "" is no file.
func variants() map[string][]string {
	const clause = "package fleet\n"
	object := func(kind, name, rest string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s}\n%s\n", kind, name, rest)
	}
	pod := func(extra string) string {
		const spec = `spec: {containers: [{name: a, image: "a:1", envFrom: [{configMapRef: {name: keys}}]}]}`
		return object("Pod", "web", spec) + "---\n" +
			object("ConfigMap", "web", `data: {a: "{{ .Values.zone }} {{ .Values.size }}`+extra+`"}`)
	}
	hub := clause + `clusters: hub: {kubernetes: "1.32", vars: zone: "h", addons: argocd: enabled: true`
	patch := func(value string) string { return object("ConfigMap", "web", "data: {b: "+value+"}") }
	const ignored = "# garboard:ignore unknown-value r\nstray: 1\n"
	solo := clause + `clusters: solo: {kubernetes: "1.32", vars: zone: "s"`
	yaml := "hub: hub\nkubernetes: \"1.32\"\nvarsFiles: [vars.json]\nlabels: {size: large}\n"
	return map[string][]string{
		"addons/all.cue":   {"\n" + addonsOfSpokes, addonsOfSpokes},
		"clusters/hub.cue": {hub + `, argocd: "2.10"}`, hub + `, argoNamespace: "cd"}`, hub + "}"},
		"clusters/a.cue":   append(spokeVariants("a"), spokeText("a", "")),
		"clusters/b.cue":   append(spokeVariants("b"), spokeText("b", `addons: web: values: unread: 1`)),
		"clusters/c.cue":   append(spokeVariants("c"), spokeText("c", `addons: local: enabled: true`)),
		"clusters/solo.cue": {
			solo + `, register: aws: clusterName: "x", server: "https://solo.example.com"}`,
			solo + `, addons: local: enabled: true, addons: web: values: unread: 1}`,
			solo + `}, clusters: guest: {hub: "solo", kubernetes: "1.32", vars: zone: "g"}`,
			solo + `, addons: argocd: enabled: true}`,
		},
		"clusters/d.yaml": {yaml + "addons: {web: {values: {unread: 2}}}", "# moved\n" + yaml, yaml},
		"clusters/e.cue": {
			spokeText("e", `vars: zone: "new", labels: keys: "yes"`), spokeText("e", `labels: size: "large"`),
			spokeText("e", `labels: keys: "yes"`),
		},
		"clusters/more.cue": {
			clause + `clusters: e: addons: web: values: size: "more"`,
			clause + `clusters: f: {hub: "hub", kubernetes: "1.33", vars: zone: clusters.e.vars.zone}`,
			clause + `clusters: {e: _, f: {hub: "hub", kubernetes: "1.33", vars: zone: e.vars.zone}}`,
			clause + `addons: web: helm: values: size: clusters.e.vars.zone`,
			clause + `C=clusters: _, addons: web: helm: values: size: C.e.vars.zone`,
			clause + `projects: any: syncWindows: [{kind: "deny", schedule: "0 0 * * *", duration: "1h", ` +
				`applications: ["solo-web"]}]`,
			clause + `clusters: e: hold: "wait"`,
			clause + `clusters: [Name=string]: labels: name: Name`,
			clause + `addons: web: ignore: [{rule: "unknown-value", reason: "r", cluster: "b"}]`,
			clause + `addons: web: ignore: [{rule: "unknown-value", reason: "r", cluster: "d"}]`,
			clause + `addons: web: ignore: [{rule: "unknown-value", reason: "r", cluster: "gone"}]`,
			"",
		},
		"vars.json":                 {`{"zone": "two"}`, `{"zone": "one"}`},
		"values.yaml":               {"size: two\n", "size: one\n"},
		"values/d.yaml":             {"", "\nsize: own\nstray: 1\n", ignored, "stray: 1\n"},
		"values/e.yaml":             {"size: e\n", ""},
		"patch.yaml":                {patch("two"), patch("one")},
		"chart/Chart.yaml":          {"apiVersion: v2\nname: chart\nversion: 0.1.0\n"},
		"chart/templates/main.yaml": {pod("!"), pod("")},
		"local/a.yaml":              {object("ServiceAccount", "renamed", ""), object("ServiceAccount", "local", "")},
		"argocd/cm.yaml": {
			object("ConfigMap", "argocd-cm", `data: {resource.exclusions: "[{kinds: [Pod]}]"}`),
			object("ConfigMap", "argocd-cm", "data: {}"),
		},
		"mirror/files.example.com/remote.yaml": {object("ServiceAccount", "remote", "")},
	}
}

// forBranch returns all that diff and publish take from a compile, with what the rules say of some addons.
func forBranch(t *testing.T, options compiler.Options, faulty []*model.Application) []any {
	t.Helper()
	options.Keep = compiler.KeepFiles
	options.Select.WithHubs = true
	result := compileDir(t, options)
	taken := []any{asText(result), treeOf(result), result.Totals, slices.Compact(result.Inputs)}
	for _, cluster := range result.Clusters {
		if cluster.Registration != nil {
			taken = append(taken, string(cluster.Registration.YAML))
		}
		for _, each := range cluster.Addons {
			taken = append(taken, fmt.Sprint(cluster.Name, each.Addon, each.On, each.Reason, each.Needs, each.At()))
		}
	}
	for _, project := range result.Projects {
		taken = append(taken, string(project.YAML), project.Hubs, project.Origin.At("spec", "sourceRepos"))
	}
	for _, cluster := range []string{"e", "solo"} {
		taken = append(taken, result.CheckCluster(t.Context(), cluster, faulty))
	}
	return taken
}

type fileEdit struct {
	name    string
	variant int
}

// shuffledEdits gives each file each of its texts. What may tie clusters together is tried with an edit of one.
func shuffledEdits(r *rand.Rand, files map[string][]string) []fileEdit {
	var groups [][]fileEdit
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for variant := range files[name] {
			group := []fileEdit{{name, variant}}
			if name == "clusters/more.cue" {
				const e = "clusters/e.cue"
				group = append(group, fileEdit{e, 0}, fileEdit{e, 2}, fileEdit{name, len(files[name]) - 1})
			}
			groups = append(groups, group)
		}
	}
	r.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	return slices.Concat(groups...)
}

func TestRecalledClustersEqualCompiledOnes(t *testing.T) {
	t.Parallel()
	dir := writeFleet(t, "", nil)
	files := variants()
	names := slices.Sorted(maps.Keys(files))
	set := func(name string, variant int) {
		_ = os.Remove(filepath.Join(dir, name))
		if text := files[name][variant]; text != "" {
			overwrite(t, filepath.Join(dir, name), text)
		}
	}
	reset := func(name string) { set(name, len(files[name])-1) }
	for _, name := range names {
		reset(name)
	}

	var hasRecalled atomic.Bool
	cold := compiler.Options{Dir: dir, Mirror: filepath.Join(dir, "mirror"), Offline: true}
	warm := cold
	warm.CacheDir = t.TempDir()
	warm.Progress = func(status string) {
		if status == "rendering" || strings.HasSuffix(status, "unchanged") {
			hasRecalled.Store(status != "rendering")
		}
	}
	r := rand.New(rand.NewPCG(18, 18))
	ofClusters := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.HasPrefix(name, "clusters/")
	})
	recalls := map[string]int{}
	found := ""
	isOther := func(each *model.Application) bool { return each.Name != "e-web" }
	faulty := slices.Repeat(slices.DeleteFunc(mustCompile(t, cold).Applications, isOther), 2)
	compareWritten(t, cold, warm)
	for step, next := range shuffledEdits(r, files) {
		edit := next.name
		set(edit, next.variant)
		if r.IntN(15) == 0 {
			damage(t, r, filepath.Join(warm.CacheDir, "results"))
		}
		if r.IntN(15) == 0 {
			damage(t, r, filepath.Join(dir, "rendered", "clusters"))
		}

		hasRecalled.Store(false)
		var difference, text string
		if r.IntN(2) == 0 {
			want := forBranch(t, cold, faulty)
			difference, text = cmp.Diff(want, forBranch(t, warm, faulty)), want[0].(string)
		} else {
			difference, text = compareWritten(t, cold, warm)
		}
		if difference != "" {
			t.Fatalf("step %d, after editing %s:\n%s", step, edit, difference)
		}
		if hasRecalled.Load() {
			recalls[edit]++
			found += text
		}
		if strings.Contains(text, "error[") {
			for _, name := range ofClusters {
				reset(name)
			}
		}
	}
	// After an edit of the hub, only the cluster that is its own can be recalled.
	own := []string{"clusters/a.cue", "clusters/d.yaml", "clusters/hub.cue", "vars.json", "values/d.yaml"}
	for _, name := range own {
		if recalls[name] == 0 {
			t.Errorf("no cluster was recalled after an edit of %s: %v", name, recalls)
		}
	}
	for _, finding := range []string{
		"unknown-value", "creates it on other clusters", "this would not wait", "duplicate-application",
		"changes no object", "ignores no finding",
	} {
		if !strings.Contains(found, finding) {
			t.Errorf("no run that recalled a cluster has found %q", finding)
		}
	}
}

// compareWritten compiles into the output, and returns how that differs from a cold run, and the findings.
func compareWritten(t *testing.T, cold, warm compiler.Options) (difference, findings string) {
	t.Helper()
	want := compileDir(t, cold)
	warm.FilesOnly = true
	warm.Keep = compiler.KeepNothing
	got, _, err := compiler.CompileTo(t.Context(), warm, compiler.Output{})
	if err != nil {
		t.Fatal(err)
	}
	// Only a run that writes can warn of what it removes.
	isStale := func(each model.Diagnostic) bool { return each.Rule == "stale" }
	got.Diagnostics = slices.DeleteFunc(got.Diagnostics, isStale)
	difference = cmp.Diff(asText(want), asText(got))
	if !want.Failed() {
		difference += cmp.Diff(treeOf(want), readTree(t, filepath.Join(cold.Dir, "rendered")))
		if written, err := compileDir(t, cold).Write(t.Context(), ""); err != nil || written.Lock {
			difference += fmt.Sprint("a cold run changes the lock: ", err)
		}
	}
	return difference, asText(want)
}
