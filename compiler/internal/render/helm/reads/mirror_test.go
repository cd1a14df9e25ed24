package reads_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
	"github.com/garboard/garboard/compiler/internal/render/helm/reads"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

// realChart is a chart of the mirror.
type realChart struct {
	name    string
	chart   *helm.Chart
	outline *outline.Chart
}

// realCharts returns each chart of the mirror once, though some are there under two addresses.
func realCharts(t testing.TB) []realChart {
	archives := map[string]string{}
	must(0, filepath.WalkDir(testenv.Shared(t, "mirror")+"/", func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(filepath.Base(path), ".tgz"); ok {
			archives[name] = path
		}
		return err
	}))

	var charts []realChart
	for _, name := range slices.Sorted(maps.Keys(archives)) {
		dir, file := filepath.Split(archives[name])
		ref := helm.Ref{Space: must(workspace.Open(dir)), Path: file}
		chart := must(helm.New(nil, new(decode.Decoder)).Load(t.Context(), ref))
		charts = append(charts, realChart{name, chart, must(chart.Outline())})
	}
	return charts
}

// defaults returns the defaults of a chart and its subcharts, where a user would set them.
func defaults(chart *outline.Chart) map[string]any {
	values := chart.Defaults
	if nested := manifest.Map(values, "_internal_defaults_do_not_set"); nested != nil {
		values = nested // Istio's
	}
	for _, subchart := range chart.Subcharts {
		values = manifest.Merge(map[string]any{subchart.Name: defaults(subchart)}, values)
	}
	return values
}

// paths is a set of paths by their text.
type paths map[string]model.Path

func (p paths) add(path model.Path) { p[path.String()] = slices.Clone(path) }

func (p paths) addKeys(path model.Path, value any) {
	for key, child := range manifest.Map(value) {
		p.add(append(path, key))
		p.addKeys(append(path, key), child)
	}
	for i, item := range manifest.List(value) {
		p.addKeys(append(path, strconv.Itoa(i)), item)
	}
}

var (
	comment = regexp.MustCompile(`(?s)\{\{-? */\*.*?\*/ *-?\}\}`)
	chain   = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
)

// addNamed adds each step of each .Values.a.b.c, found by searching the text.
func (p paths) addNamed(path model.Path, chart *outline.Chart) {
	for _, text := range chart.Templates {
		if !strings.Contains(text, ".Values.") {
			continue
		}
		for _, match := range chain.FindAllStringSubmatch(comment.ReplaceAllString(text, ""), -1) {
			steps := strings.Split(match[1][1:], ".")
			for i := range steps {
				p.add(slices.Concat(path, steps[:i+1]))
			}
		}
	}
	for _, subchart := range chart.Subcharts {
		p.addNamed(append(slices.Clip(path), subchart.Name), subchart)
	}
}

// only returns values that set nothing but a path.
func only(path model.Path, value any) map[string]any {
	for _, step := range slices.Backward(path) {
		if i, err := strconv.Atoi(step); err == nil {
			value = append(make([]any, i), value)
		} else {
			value = map[string]any{step: value}
		}
	}
	return manifest.Map(value)
}

func TestDefaultsOfRealCharts(t *testing.T) {
	want := decodeValues(string(must(os.ReadFile("testdata/never-read.yaml"))))
	for _, published := range realCharts(t) {
		t.Run(published.name, func(t *testing.T) {
			t.Parallel()
			read := analyze(published.outline)
			values := defaults(published.outline)
			if diff := cmp.Diff(manifest.Strings(want, published.name), unreadPaths(read, values)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			named := paths{}
			named.addNamed(nil, published.outline)
			var unread []model.Path
			for _, each := range read.Check([]model.Layer{{Values: values}}) {
				unread = append(unread, each.Path)
				if named[each.Path.String()] != nil {
					t.Errorf("a template names %s", each.Path)
				}
			}
			if len(unread) > 0 {
				changesNothing(t, published, unread)
			}
		})
	}
}

// changesNothing renders a chart, with the features around some keys on, before and after changing the keys.
func changesNothing(t *testing.T, published realChart, keys []model.Path) {
	before := defaults(published.outline)
	for _, path := range keys {
		for i := 1; i < len(path); i++ {
			if enabled := append(slices.Clone(path[:i]), "enabled"); manifest.Get(before, enabled...) == false {
				before = manifest.With(before, true, enabled...)
			}
		}
	}
	after := before
	for _, path := range keys {
		after = manifest.Map(changed(after, path))
	}
	var outputs [2][]model.Digest
	for i, values := range []map[string]any{before, after} {
		output, err := published.chart.Render(t.Context(), helm.Release{
			Name:         "demo",
			Namespace:    "apps",
			Values:       values,
			Capabilities: helm.Capabilities{Kubernetes: "1.32.8", APIs: []string{"monitoring.coreos.com/v1"}},
			SkipCRDs:     true, SkipSchema: true, KeepTests: true,
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, resource := range output.Resources {
			outputs[i] = append(outputs[i], resource.Digest)
		}
	}
	if len(outputs[0]) == 0 || !slices.Equal(outputs[0], outputs[1]) {
		t.Errorf("changing %v changes the output", keys)
	}
}

// changed returns a value with a flag flipped, or anything else replaced, at a path.
func changed(value any, path model.Path) any {
	if len(path) == 0 {
		if flag, ok := value.(bool); ok {
			return !flag
		}
		return "changed"
	}
	if list := slices.Clone(manifest.List(value)); list != nil {
		i := must(strconv.Atoi(path[0]))
		list[i] = changed(list[i], path[1:])
		return list
	}
	return manifest.With(manifest.Map(value), changed(manifest.Get(value, path[0]), path[1:]), path[0])
}

func BenchmarkAnalyze(b *testing.B) {
	for _, published := range realCharts(b) {
		b.Run(published.name, func(b *testing.B) {
			for b.Loop() {
				reads.Analyze(published.outline)
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	read := analyze(chartOf(`{{ .Values.image.tag }}{{ .Values.replicas }}{{ toYaml .Values.resources }}` +
		`{{ range .Values.hosts }}{{ .name }}{{ end }}`))
	layers := []model.Layer{
		{Values: decodeValues(`{image: {tag: a}, resources: {limits: {cpu: 1}}, hosts: [{name: a}]}`)},
		{Values: decodeValues(`replicas: 2`)},
	}
	for b.Loop() {
		read.Check(layers)
	}
}
