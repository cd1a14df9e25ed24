package helm_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

// forEachHelm runs a test for each version of Helm.
func forEachHelm(t *testing.T, test func(t *testing.T, version model.HelmVersion)) {
	for _, version := range []model.HelmVersion{model.Helm3, model.Helm4} {
		t.Run(fmt.Sprint("helm", version), func(t *testing.T) { test(t, version) })
	}
}

// runHelm runs `helm template`. Helm 4 is the program helm4.
func runHelm(t *testing.T, version model.HelmVersion, path string, release helm.Release) ([]byte, error) {
	t.Helper()
	program := map[model.HelmVersion]string{model.Helm3: "helm", model.Helm4: "helm4"}[version]
	command := exec.Command(testenv.Program(t, program), "template", release.Name, path,
		"--namespace", release.Namespace, "--kube-version", release.Capabilities.Kubernetes,
		"--include-crds", "--skip-tests", "--values", "-")
	for _, api := range release.Capabilities.APIs {
		command.Args = append(command.Args, "--api-versions", api)
	}
	var stderr bytes.Buffer
	command.Stdin = bytes.NewReader(must(json.Marshal(release.Values)))
	command.Stderr = &stderr
	text, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", program, err, &stderr)
	}
	return text, nil
}

// sameAsHelm compares an output with that of the helm program.
func sameAsHelm(t *testing.T, version model.HelmVersion, path string, chart *helm.Chart, release helm.Release) {
	t.Helper()
	text, err := runHelm(t, version, path, release)
	if err != nil {
		t.Fatal(err)
	}
	sameAsText(t, text, chart, release)
}

// sameAsText reads both sides as a client would. Of an object that an impurity changes, only the name is compared.
func sameAsText(t *testing.T, text []byte, chart *helm.Chart, release helm.Release) {
	t.Helper()
	output := render(t, chart, release)
	impure := map[string]bool{}
	for _, impurity := range output.Impurities {
		release.Vary = impurity.ID
		varied := render(t, chart, release).Resources
		for _, resource := range output.Resources {
			isSame := func(other model.Resource) bool { return other.Digest == resource.Digest }
			if !slices.ContainsFunc(varied, isSame) {
				impure[resource.String()] = true
			}
		}
	}
	var objects []any
	for _, resource := range output.Resources {
		objects = append(objects, testenv.DecodeAsClient(t, resource.YAML)...)
	}
	if diff := cmp.Diff(asJSON(testenv.DecodeAsClient(t, text), impure), asJSON(objects, impure)); diff != "" {
		t.Errorf("-helm +garboard:\n%s", diff)
	}
}

// asJSON returns objects as sorted JSON, with the items of a list in its place.
func asJSON(objects []any, onlyNamed map[string]bool) []string {
	var all []string
	for _, object := range objects {
		name := manifest.String(object, "kind") + "/" + manifest.String(object, "metadata", "name")
		switch items := manifest.List(object, "items"); {
		case items != nil:
			all = append(all, asJSON(items, onlyNamed)...)
		case onlyNamed[name]:
			all = append(all, name)
		default:
			all = append(all, name+"\n"+string(must(json.Marshal(object))))
		}
	}
	return slices.Sorted(slices.Values(all))
}

func mirrorArchives(t testing.TB) map[string]string {
	archives := map[string]string{}
	must(0, filepath.WalkDir(testenv.Shared(t, "mirror")+"/", func(path string, _ os.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(filepath.Base(path), ".tgz"); ok {
			archives[name] = path
		}
		return err
	}))
	return archives
}

// requiredValues is what a chart of the mirror cannot render without.
func requiredValues(name string) string {
	switch {
	case strings.HasPrefix(name, "karpenter"):
		return "settings: {clusterName: demo}"
	case strings.HasPrefix(name, "aws-load-balancer-controller"):
		return "clusterName: demo"
	}
	return "{}"
}

// switchOn sets each "enabled" and "create" in the defaults that the chart accepts together with those before.
func switchOn(t *testing.T, chart *helm.Chart, release helm.Release) helm.Release {
	var switches [][]string
	var find func(path []string, values map[string]any)
	find = func(path []string, values map[string]any) {
		for key, value := range values {
			if value == false && (key == "enabled" || key == "create") {
				// Istio keeps its defaults under a key that users leave out.
				isWrapper := func(step string) bool { return strings.HasPrefix(step, "_internal") }
				switches = append(switches, slices.DeleteFunc(append(slices.Clone(path), key), isWrapper))
			}
			find(append(slices.Clip(path), key), manifest.Map(value))
		}
	}
	find(nil, must(chart.Outline()).Defaults)
	slices.SortFunc(switches, slices.Compare)
	var try func(switches [][]string)
	try = func(switches [][]string) {
		candidate := release
		for _, path := range switches {
			candidate.Values = manifest.With(candidate.Values, true, path...)
		}
		if _, err := chart.Render(t.Context(), candidate); err == nil {
			release = candidate
		} else if half := len(switches) / 2; half > 0 {
			try(switches[:half])
			try(switches[half:])
		} else {
			t.Logf("left off %v: %s", switches, describe(err))
		}
	}
	try(switches)
	return release
}

func TestMirrorMatchesHelm(t *testing.T) {
	for name, path := range mirrorArchives(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive := must(os.ReadFile(path))
			plain := release(requiredValues(name))
			full := plain
			full.Capabilities.APIs = []string{
				"cert-manager.io/v1",
				"monitoring.coreos.com/v1",
				"monitoring.coreos.com/v1/ServiceMonitor",
				"policy/v1/PodDisruptionBudget",
			}
			forEachHelm(t, func(t *testing.T, version model.HelmVersion) {
				chart := remoteChartAs(version, archive)
				sameAsHelm(t, version, path, chart, plain)
				// Helm 4 starts from the switches that Helm 3 accepted, which saves the search.
				if _, err := chart.Render(t.Context(), full); version == model.Helm3 || err != nil {
					full.Values = plain.Values
					full = switchOn(t, chart, full)
				}
				sameAsHelm(t, version, path, chart, full)
			})
		})
	}
}

// As the user's own, a chart is traced. That must change no object and raise no false alarm.
func TestMirrorAsFolderCharts(t *testing.T) {
	for name, path := range mirrorArchives(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			must(exec.Command(testenv.Program(t, "tar"), "-xzf", path, "-C", root).Output())
			forEachHelm(t, func(t *testing.T, version model.HelmVersion) {
				folder := must(loadPathAs(version, root, must(os.ReadDir(root))[0].Name(), nil))
				got := render(t, folder, release(requiredValues(name)))
				want := render(t, remoteChartAs(version, must(os.ReadFile(path))), release(requiredValues(name)))
				if len(got.Resources) != len(want.Resources) || len(got.Impurities) != len(want.Impurities) {
					t.Fatalf("%d objects and %d impurities, want %d and %d",
						len(got.Resources), len(got.Impurities), len(want.Resources), len(want.Impurities))
				}
				for i, resource := range got.Resources {
					differs := len(want.Impurities) == 0 && resource.Digest != want.Resources[i].Digest
					if differs || resource.Origin.Line == 0 {
						t.Errorf("%s at %s differs or has no line", resource, resource.Origin.Position)
					}
				}
				for _, unset := range got.Unset {
					t.Errorf("%s: %s is reported as not set", unset.At, unset.Expression)
				}
			})
		})
	}
}

func TestCasesMatchHelm(t *testing.T) {
	matchCases(t, filepath.Join(testenv.Root(), "compiler", "testdata", "render"))
}

func TestSharedCasesMatchHelm(t *testing.T) {
	matchCases(t, testenv.Shared(t, "cases", "render"))
}

func matchCases(t *testing.T, cases string) {
	for _, file := range must(filepath.Glob(filepath.Join(cases, "*", "chart", "Chart.yaml"))) {
		root := filepath.Dir(filepath.Dir(file))
		t.Run(filepath.Base(root), func(t *testing.T) {
			values, _ := os.ReadFile(filepath.Join(root, "values.yaml"))
			forEachHelm(t, func(t *testing.T, version model.HelmVersion) {
				chart := must(loadPathAs(version, root, "chart", nil))
				sameAsHelm(t, version, filepath.Dir(file), chart, release(string(values)))
			})
		})
	}
}

func TestNewChartIsClean(t *testing.T) {
	root := t.TempDir()
	must(exec.Command(testenv.Program(t, "helm"), "create", filepath.Join(root, "web")).Output())
	forEachHelm(t, func(t *testing.T, version model.HelmVersion) {
		chart := must(loadPathAs(version, root, "web", nil))
		for _, release := range []helm.Release{release("{}"), switchOn(t, chart, release("{}"))} {
			sameAsHelm(t, version, filepath.Join(root, "web"), chart, release)
			if output := render(t, chart, release); output.Unset != nil || output.Impurities != nil {
				t.Errorf("found %v and %v", output.Unset, output.Impurities)
			}
		}
	})
}

// Each of these templates could tell that the engine is not Helm's, if that were careless.
func TestEngineIsInvisible(t *testing.T) {
	long := strings.Repeat("  # filler\n", 200)
	content := files{
		"Chart.yaml": chartFile + "dependencies: [{name: sub, version: 1.0.0}]\n",
		"values.yaml": "text: '{{ .Release.Name }}-{{ tpl .Values.inner . }}'\n" +
			"inner: '{{ define \"late\" }}x{{ end }}{{ include \"late\" . }}'\nplain: a<no value>b\n" +
			"list: [1, 2, 3]\nglobal: {a: {b: {}}}\n",
		"templates/_helpers.tpl": `{{ define "kept" }}first{{ end }}{{ define "empty" }} {{/* nothing */}} {{ end }}`,
		"templates/_a.tpl":       `{{ define "kept" }} {{ end }}`,
		"templates/long.yaml": "---\n" + strings.Replace(configMap, "settings", "long", 1) + long +
			"  a: |+\n    text\n\n\n--- # next\n---\n",
		"templates/all.yaml": configMap + `  sum: {{ include (print $.Template.BasePath "/long.yaml") . | sha256sum }}
  braces: '{ {{- 1 }} { {{- /* gone */ -}} { }'
  defines: "{{ include "kept" . }}[{{ template "empty" }}]{{ block "inner" 2 }}{{ . }}{{ end }}"
  tpl: "{{ tpl .Values.text . }} {{ . | tpl .Values.plain | len }} [{{ tpl "" . }}]"
  loop: "{{ range $i, $n := .Values.list }}{{ if eq $i 0 }}{{ continue }}` +
			`{{ else if eq $i 2 }}{{ break }}{{ end }}{{ $n }}{{ else }}none{{ end }}"
  with: "{{ with .Values.no }}a{{ else with .Values.list }}{{ len . }}{{ end }}` +
			`{{ $v := 1 }}{{ $v = add $v 1 }}{{ $v }}"
  version: "{{ .Capabilities.KubeVersion }} {{ (deepCopy .).Capabilities.KubeVersion.GitVersion }}"
  apis: "{{ (deepCopy .).Capabilities.APIVersions.Has "v1" }} ` +
			`{{ has "x/v1" .Capabilities.APIVersions }} {{ "v1" | $.Capabilities.APIVersions.Has }}"
  lookup: "{{ lookup "v1" "Secret" "a" "b" }} {{ lookup "v1" "Secret" "" "" | len }}"
  sized: {{ list (until -2) (untilStep 1 9 3) (seq 3 1) (seq 0 2 5) (repeat 2 "ab") ` +
			`(nindent (add1 1 | int) "a\nb") (replace "" "--" "ab") | toJson | quote }}
  aes: {{ encryptAES "key" "text" | decryptAES "key" }}
  {{- $ca := genCA "ca" 1 }}` +
			`{{ $_ := buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) | genSignedCert "a" nil (list "b") 1 }}
  raw: {{ ` + "`a\n    b`" + ` }}
  shared: "{{ .Values.global.a.b.c }}"
{{ (.Files.Glob "files/*").AsConfig | indent 2 }}
`,
		"files/one.txt":                 "1",
		"charts/sub/Chart.yaml":         "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
		"charts/sub/templates/set.yaml": `{{ $_ := set .Values.global.a.b "c" "from the subchart" }}`,
	}
	root := writeChart(t, content)
	forEachHelm(t, func(t *testing.T, version model.HelmVersion) {
		folder := must(loadPathAs(version, root, "web", nil))
		for _, chart := range []*helm.Chart{folder, remoteChartAs(version, pack(content))} {
			if found := render(t, chart, release("{}")).Impurities; found != nil {
				t.Errorf("found %v", found)
			}
			sameAsHelm(t, version, filepath.Join(root, "web"), chart, release("{}"))
		}
	})
}
