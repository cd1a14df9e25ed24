package helm_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
)

// shows is a template whose object, named after its chart's path, has one expression as its data.
func shows(expression string) string {
	return strings.Replace(configMap, "settings", `{{ .Template.BasePath | replace "/" "." }}`, 1) +
		"  it: {{ " + expression + " | quote }}\n"
}

func subchartFile(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

// Each case has what the two versions give, and is compared with the program for Helm 4.
func TestWhereHelm4Differs(t *testing.T) {
	const keeps = configMap + "  it: |+\n    a\n\n"
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: b}"
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: b}"
	allValues := shows("toJson .Values")
	const withSub = chartFile + "dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n"
	for name, c := range map[string]struct {
		content            files
		values, kubernetes string
		in3, in4           string
	}{
		"null defaults": {
			content: files{"values.yaml": "a:\nb: {c: null}\nd: [{e: null}]\n", "templates/a.yaml": allValues},
			in3:     `{"a":null,"b":{"c":null},"d":[{"e":null}]}`, in4: `{"b":{},"d":[{"e":null}]}`,
		},
		"a null default under a schema": {
			content: files{
				"values.yaml": "a:\n", "templates/a.yaml": shows("toJson .Values"),
				"values.schema.json": `{"properties": {"a": {"type": "string"}}}`,
			},
			in3: "values.a: the value a must be a string, not null, says the schema of the chart web", in4: "{}",
		},
		"a parent's null": {
			content: files{
				"Chart.yaml": withSub, "values.yaml": "sub: {a: null}\n", "charts/sub/Chart.yaml": subchartFile("sub"),
				"charts/sub/values.yaml": "a: 1\n", "charts/sub/templates/a.yaml": shows("toJson .Values.a"),
			},
			in3: "null", in4: "1",
		},
		"a parent's null, with values for the subchart": {
			content: files{
				"Chart.yaml": withSub, "values.yaml": "sub: {a: null}\n", "charts/sub/Chart.yaml": subchartFile("sub"),
				"charts/sub/values.yaml": "a: 1\n", "charts/sub/templates/a.yaml": shows("toJson .Values.a"),
			},
			values: "sub: {b: 1}", in3: "null", in4: "null",
		},
		"a parent's null in a condition": {
			content: files{
				"Chart.yaml": withSub, "values.yaml": "sub: {enabled: null}\n",
				"templates/a.yaml":      shows("len .Subcharts"),
				"charts/sub/Chart.yaml": subchartFile("sub"), "charts/sub/values.yaml": "enabled: false\n",
			},
			in3: "1", in4: "0",
		},
		"several documents": {
			content: files{"values.yaml": "a: {b: 1}\n--- # more\na: {c: 2}\n---\n", "templates/a.yaml": allValues},
			in3:     `{"a":{"b":1}}`, in4: `{"a":{"b":1,"c":2}}`,
		},
		"values with no final newline": {
			content: files{"values.yaml": "a: |\r\n  text", "templates/a.yaml": shows(".Values.a")},
			in3:     "text", in4: "text\n",
		},
		"new functions": {
			content: files{
				"templates/a.yaml": shows(`print (mustToYaml (dict "a" 1)) (tpl "{{ mustToToml .b }}" .Values)`),
			},
			values: "b: {c: d}",
			in3: "web/templates/a.yaml:6: Helm 3 has no template function mustToYaml " +
				"(Helm 4 has it: set helmVersion: 4 in a fleet, or give --helm-version 4 with a path)",
			in4: "a: 1c = \"d\"\n",
		},
		"the chart is a map": {
			content: files{
				"Chart.yaml": withSub, "charts/sub/Chart.yaml": subchartFile("sub"),
				"templates/a.yaml": shows(`list (kindOf .Chart) (kindOf .Subcharts.sub.Chart) ` +
					`(typeOf .Chart.Keywords)`),
			},
			in3: "[struct struct []string]", in4: "[map map []interface {}]",
		},
		"capabilities": {
			content: files{"templates/a.yaml": shows(`list (trunc 2 .Capabilities.HelmVersion.Version) ` +
				`.Capabilities.KubeVersion.GitVersion .Capabilities.KubeVersion.String .Capabilities.KubeVersion`)},
			kubernetes: "1.32.8-eks-1",
			in3:        "[v3 v1.32.8 v1.32.8 {v1.32.8 1 32}]",
			in4:        "[v4 v1.32.8-eks-1 v1.32.8 {v1.32.8-eks-1 v1.32.8 1 32}]",
		},
		"space at the end of a template": {
			content: files{"templates/a.yaml": keeps, "templates/b.yaml": service},
			in3:     "a\n", in4: "a\n\n\n",
		},
		"space at the end of the release": {
			content: files{"templates/a.yaml": keeps, "templates/b.yaml": secret},
			in3:     "a\n", in4: "a\n",
		},
		"space before a comment that ends the release": {
			content: files{"templates/a.yaml": configMap + "  it: |\n    a \n      \n", "templates/b.yaml": "# off\n"},
			in3:     "a\n", in4: "a \n  \n",
		},
		"space before a separator": {
			content: files{"templates/a.yaml": keeps + "---\n\n", "templates/b.yaml": "# off\n"},
			in3:     "a\n", in4: "a\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := writeChart(t, c.content)
			given := release(c.values)
			given.Capabilities = given.Capabilities.With(c.kubernetes, nil)
			for version, want := range map[model.HelmVersion]string{model.Helm3: c.in3, model.Helm4: c.in4} {
				if got := outcome(t, must(loadPathAs(version, root, "web", nil)), given); got != want {
					t.Errorf("Helm %d: got %q, want %q", version, got, want)
				}
			}
			chart := must(loadPathAs(model.Helm4, root, "web", nil))
			sameAsHelm(t, model.Helm4, filepath.Join(root, "web"), chart, given)
		})
	}
}

// outcome returns a render's fault, or else what its first object shows.
func outcome(t *testing.T, chart *helm.Chart, given helm.Release) string {
	output, err := chart.Render(t.Context(), given)
	if err != nil {
		return describe(err)
	}
	return data(output)["it"]
}

func TestHelm4Faults(t *testing.T) {
	for want, content := range map[string]files{
		"web/values.yaml:4: the file must hold a map of keys and values": {"values.yaml": "---\na: 1\n---\n- b\n"},
		"web/values.yaml:2: Helm 4 allows only a comment after --- (move the rest to the next line)": {
			"values.yaml": "a: 1\n--- {b: 1}\nc: 1\n",
		},
		`web/Chart.yaml:3: Helm 4 installs no chart with the apiVersion "v3" (write apiVersion: v2)`: {
			"Chart.yaml": "name: web\nversion: 1.0.0\napiVersion: v3\n",
		},
		"values.a: the value a is required, says the schema of the chart web " +
			"(the chart's default for it is null, which Helm 4 drops: set it, or render with Helm 3)": {
			"values.yaml": "a:\n", "values.schema.json": `{"required": ["a"]}`,
		},
		"web/templates/a.yaml:6: mustToYaml fails: its argument cannot be written as YAML": {
			"templates/a.yaml": shows(`mustToYaml (float64 "NaN")`),
		},
		"web/templates/a.yaml:6: .Values.host is not set, so .name cannot be read from it " +
			"(set host in the values or, if it is optional, write (.Values.host).name in the template)": {
			"values.yaml": "host:\nhosts: []\n", "templates/a.yaml": shows(".Values.host.name"),
		},
	} {
		t.Run("", func(t *testing.T) {
			root := writeChart(t, content)
			if got := outcome(t, must(loadPathAs(model.Helm4, root, "web", nil)), release("")); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if _, err := runHelm(t, model.Helm4, filepath.Join(root, "web"), release("")); err == nil {
				t.Error("Helm 4 renders it")
			}
		})
	}
}

func TestNullDefaultIsNotMissing(t *testing.T) {
	forEachHelm(t, func(t *testing.T, version model.HelmVersion) {
		chart := folderChartAs(t, version, files{
			"values.yaml":                 "a:\nglobal: {b: null}\n",
			"templates/a.yaml":            shows("print (toYaml .Values.a) (toYaml .Values.absent)"),
			"charts/sub/Chart.yaml":       subchartFile("sub"),
			"charts/sub/values.yaml":      "c: {d: null}\n",
			"charts/sub/templates/a.yaml": shows("print (toYaml .Values.global.b) (toYaml .Values.c.d)"),
		})
		if unset := render(t, chart, release("")).Unset; len(unset) != 1 || unset[0].Expression != ".Values.absent" {
			t.Errorf("found %v", unset)
		}
	})
}

func TestHelm4ShowsTheSameBuiltins(t *testing.T) {
	root := writeChart(t, files{
		"Chart.yaml": chartFile + "maintainers: [{name: a}]\nannotations: {b: c}\nkeywords: [d]\n" +
			"dependencies: [{name: sub, version: 1.0.0, alias: other, tags: [e], " +
			"import-values: [f, {child: g, parent: h}]}]\n",
		"charts/sub/Chart.yaml":       subchartFile("sub"),
		"charts/sub/templates/a.yaml": shows(`list .Chart (toYaml .Chart) .Chart.absent (get .Chart "Name")`),
		"templates/a.yaml": shows(`list (toJson .Chart) (sortAlpha .Capabilities.APIVersions) ` +
			`(toJson .Capabilities.KubeVersion) .Capabilities.HelmVersion.KubeClientVersion`),
	})
	sameAsHelm(t, model.Helm4, filepath.Join(root, "web"), must(loadPathAs(model.Helm4, root, "web", nil)), release(""))
}

// FuzzSubcharts compares trees of charts whose values, globals, conditions, aliases and imports are drawn at random.
func FuzzSubcharts(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		content := files{}
		drawChart(random, content, "", "web", []string{"sub", "leaf"})
		root := writeChart(t, content)
		chart := must(loadPathAs(model.Helm4, root, "web", nil))
		given := release(string(must(json.Marshal(drawValues(random, []string{"sub", "leaf"})))))

		text, err := runHelm(t, model.Helm4, filepath.Join(root, "web"), given)
		if err == nil {
			sameAsText(t, text, chart, given)
		} else if _, own := chart.Render(t.Context(), given); own == nil {
			t.Errorf("garboard renders it, but %v", err)
		}
	})
}

// drawChart adds a chart to content, with a chain of subcharts below it.
func drawChart(random *rand.Rand, content files, dir, name string, below []string) {
	content[dir+"Chart.yaml"] = subchartFile(name)
	content[dir+"values.yaml"] = string(must(json.Marshal(drawValues(random, below))))
	content[dir+"templates/a.yaml"] = shows("toJson (list .Values .Chart.Dependencies)")
	if len(below) == 0 {
		return
	}
	drawChart(random, content, dir+"charts/"+below[0]+"/", below[0], below[1:])

	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	declared := "dependencies:\n"
	for _, alias := range []string{below[0], "twin"}[:random.IntN(3)] {
		const format = "- {name: %s, version: 1.0.0, alias: %s, condition: %q, tags: [%s], import-values: [%s]}\n"
		declared += fmt.Sprintf(format,
			below[0], alias, pick("", alias+".on", "global.on,"+alias+".on"), pick("", "a", "a, b"),
			pick("", "a", "{child: a, parent: b.a}", "{child: b, parent: .}, b"))
	}
	content[dir+"Chart.yaml"] += declared
}

func drawValues(random *rand.Rand, subcharts []string) map[string]any {
	values := drawTable(random, 3)
	for _, key := range []string{"global", "tags", "exports"} {
		if random.IntN(2) == 0 {
			values[key] = drawTable(random, 3)
		}
	}
	for i := 0; i < 2 && len(subcharts) > 0; i++ {
		key := []string{subcharts[0], "twin"}[i]
		if draw := random.IntN(20); draw == 0 {
			values[key] = nil
		} else if draw < 12 {
			values[key] = drawValues(random, subcharts[1:])
		}
	}
	return values
}

func drawTable(random *rand.Rand, depth int) map[string]any {
	table := map[string]any{}
	for _, key := range []string{"a", "b", "on"} {
		choices := []any{nil, nil, true, true, false, []any{nil, map[string]any{"a": nil}}}
		if draw := random.IntN(14); draw < len(choices) {
			table[key] = choices[draw]
		} else if draw < 12 && depth > 0 && key != "on" {
			table[key] = drawTable(random, depth-1)
		}
	}
	return table
}
