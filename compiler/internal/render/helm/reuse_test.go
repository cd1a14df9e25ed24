package helm_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// observed is all that a caller learns from a render.
func observed(t *testing.T, chart *helm.Chart, release helm.Release) []string {
	output, err := chart.Render(t.Context(), release)
	if err != nil {
		return []string{describe(err)}
	}
	lines := []string{fmt.Sprint(output.Impurities, output.Unset, output.LostSeparators)}
	for _, resource := range output.Resources {
		lines = append(lines, fmt.Sprint(resource.Origin.Position, resource.Origin.Via), string(resource.JSON))
	}
	return lines
}

// edited changes one thing about a release: mostly the value at one of the paths.
func edited(random *rand.Rand, release helm.Release, paths [][]string) helm.Release {
	values := []any{
		nil, true, false, "", "x", "{{ .Values.b }}", 0.0, 1.0, []any{}, []any{map[string]any{"k": "x"}},
		map[string]any{}, map[string]any{"k": "x"}, map[string]any{"k": "y"}, map[string]any{"m": map[string]any{}},
	}
	switch random.IntN(16) {
	case 0:
		release.Name = fmt.Sprint("release", random.IntN(2))
	case 1:
		release.Capabilities.Kubernetes = fmt.Sprintf("1.3%d.0", random.IntN(2))
	case 2, 3:
		release.Capabilities.APIs = [][]string{nil, {"monitoring.coreos.com/v1"}, {"x/v1"}}[random.IntN(3)]
	default:
		path := paths[random.IntN(len(paths))]
		release.Values = manifest.With(release.Values, values[random.IntN(len(values))], path...)
	}
	return release
}

func sameAsUnshared(t *testing.T, load func() *helm.Chart, start helm.Release, paths [][]string, edits int) {
	shared, unshared := load(), load().Unshare()
	random := rand.New(rand.NewPCG(1, uint64(len(paths))))
	rendered := 0
	for current := start; edits > 0; edits-- {
		next := edited(random, current, paths)
		want := observed(t, unshared, next)
		if diff := cmp.Diff(want, observed(t, shared, next)); diff != "" {
			t.Fatalf("with %+v, -unshared +shared:\n%s", next, diff)
		}
		if len(want) > 1 {
			current = next
			rendered++
		}
		if random.IntN(10) == 0 {
			current = start
		}
	}
	if rendered < 2 {
		t.Errorf("only %d releases gave objects", rendered)
	}
}

func TestReuseInTheMirror(t *testing.T) {
	for name, archive := range mirrorArchives(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			load := func() *helm.Chart { return remoteChart(must(os.ReadFile(archive))) }
			var paths [][]string
			var find func(path []string, values map[string]any)
			find = func(path []string, values map[string]any) {
				for _, key := range slices.Sorted(maps.Keys(values)) {
					// Istio keeps its defaults under a key that users leave out.
					inner := path
					if !strings.HasPrefix(key, "_internal") {
						inner = append(slices.Clip(path), key)
						paths = append(paths, inner)
					}
					find(inner, manifest.Map(values[key]))
				}
			}
			find(nil, load().DefaultValues())
			sameAsUnshared(t, load, release(requiredValues(name)), append(paths, []string{"other"}), 20)
		})
	}
}

// Each template reads or changes the values in a way that is easy to overlook. A later file prints them all.
func TestReuseInHostileCharts(t *testing.T) {
	paths := [][]string{
		{"a"}, {"b"}, {"a", "k"}, {"a", "m"}, {"a", "m", "k"}, {"c"}, {"c", "k"}, {"c", "m"}, {"unread"},
		{"global", "g", "m", "k"}, {"sub", "k"}, {"sub", "enabled"},
	}
	for _, text := range []string{
		`{{ if .Values.a }}y{{ end }}{{ empty .Values.c }}{{ kindOf .Values.b }}`,
		`{{ hasKey .Values.a "m" }}{{ get .Values.c "k" }}{{ index .Values "a" "k" }}`,
		`{{ len .Values.a }}{{ range $k, $_ := .Values.c }}{{ $k }}{{ end }}`,
		`{{ dict "x" (list .Values.a) | toJson }}{{ dict .Values.c 1 }}`,
		`{{ $d := dict }}{{ $l := chunk 1 (list $d) }}{{ $_ := set $d "a" .Values.a }}{{ $l }}`,
		`{{ tpl (toString .Values.a.k) . }}{{ .Values.PathValue "c.k" }}`,
		`{{ .Values.a.k }}{{ toYaml .Values }}{{ .Values.c.k }}`,
		`{{ $_ := set .Values.a "k" .Values.b }}`,
		`{{ $_ := unset .Values.a "k" }}{{ $_ := set $ "root" $ }}`,
		`{{ $_ := set .Values "c" .Values.a }}`,
		`{{ if .Values.b }}{{ $_ := set .Values "c" .Values.a }}{{ end }}`,
		`{{ $_ := set (default (dict) .Values.a.m) "k" 1 }}`,
		`{{ range .Values.a.m }}{{ if kindIs "map" . }}{{ $_ := set . "k" 1 }}{{ end }}{{ end }}`,
		`{{ $_ := merge (dict) .Values.a .Values.c }}`,
		`{{ $_ := mustMergeOverwrite (dict "x" .Values.a) (dict "x" .Values.c) }}`,
		`{{ $_ := set (pick .Values "a").a "k" 2 }}`,
		`{{ mergeOverwrite (deepCopy .Values.a) .Values.c }}`,
		`{{ $_ := merge (dict "f" .Files) (dict "f" (.Subcharts.sub).Files) }}`,
		`{{ $_ := sortAlpha .Chart.Keywords }}`,
		`{{ $_ := set .Values.global.g.m "k" .Values.b }}{{ $_ := set .Release "Name" "z" }}`,
		`{{ .Capabilities.APIVersions.Has "x/v1" }}{{ (deepCopy .).Capabilities.KubeVersion.Minor }}`,
		`{{ len .Capabilities.APIVersions }}{{ .Release.Name }}{{ len .Chart.Dependencies }}`,
		`{{ if .Values.b }}{{ include "random" . }}{{ end }}`,
		`{{ include "named" . }}{{ .Subcharts.sub.Values.k }}`,
		`{{ keys .Values.a }}{{ .Values.no }}`,
	} {
		printing := func(name, text string) string {
			return `{{ define "` + name + `" }}` + text + "{{ end }}" +
				strings.Replace(configMap, "settings", name, 1) + `  a: x{{ include "` + name + `" . | b64enc }}`
		}
		content := files{
			"Chart.yaml": chartFile + "keywords: [b, a]\n" +
				"dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]",
			"values.yaml":      "{a: {k: 1, m: {}}, b: 1, c: {k: 1, m: {k: 2}}, global: {g: {m: {k: 1}}}}",
			"templates/_h.tpl": `{{ define "random" }}{{ randAlpha 5 }}{{ end }}`,
			"templates/z.yaml": printing("first", text),
			"templates/y.yaml": printing("keys", `{{ .Values.a.k }} {{ .Values.c.k }}`),
			"templates/x.yaml": printing("rest", `{{ omit .Values "unread" }} {{ .Release.Name }}`),
			"templates/w.yaml": printing("chart", `{{ .Chart.Keywords }} {{ .Files.Get "f" }}`),

			"charts/sub/Chart.yaml":       "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
			"charts/sub/f":                "text",
			"charts/sub/templates/a.yaml": printing("named", `{{ .Values.global }}`),
		}
		if strings.Contains(text, "random") {
			content["templates/v.yaml"] = printing("again", `{{ include "random" . }}`)
		}
		t.Run(text, func(t *testing.T) {
			sameAsUnshared(t, func() *helm.Chart { return remoteChart(pack(content)) }, release("{}"), paths, 100)
			folder := func() *helm.Chart { return folderChartAs(t, model.Helm4, content) }
			sameAsUnshared(t, folder, release("{}"), paths, 50)
		})
	}
}
