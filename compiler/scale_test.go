package compiler_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
)

// noShortcuts changes no value. It refers to all that could be evaluated apart, so everything is evaluated whole.
const noShortcuts = "package fleet\nX=_all: {overrides: 1, a: overrides, b: X.a, if false {c: clusters}}\n"

// sameWithoutShortcuts returns the findings and the files of a fleet, as one text.
func sameWithoutShortcuts(t *testing.T, cue string, files map[string]string) string {
	t.Helper()
	outcome := func(files map[string]string) string {
		result := compileDir(t, compiler.Options{Dir: writeFleet(t, cue, files)})
		return asText(result) + fmt.Sprint(treeOf(result))
	}
	whole := map[string]string{"whole.cue": noShortcuts}
	maps.Copy(whole, files)
	got := outcome(files)
	if diff := cmp.Diff(outcome(whole), got); diff != "" {
		t.Errorf("(-whole +with shortcuts):\n%s", diff)
	}
	return got
}

// echoAddon returns an addon with some fields, whose ConfigMap holds a value.
func echoAddon(name, fields, value string) string {
	return fmt.Sprintf(`addons: %s: {
	project: "any"
	selector: {}
	%s
	resources: out: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "out", data: value: %s}
}
`, name, fields, value)
}

func TestPlainClustersEqualEvaluatedOnes(t *testing.T) {
	const version = `kubernetes: "1.32.0", `
	addon := "import \"encoding/json\"\n" + echoAddon("echo", "cluster: _", `"is "+json.Marshal(cluster)`)
	for name, each := range map[string]struct{ cluster, other, want string }{
		"literals": {
			cluster: version + `vars: a: [1, 1.10, 0.5, true, null, {}], vars: "b-c": #"\n"#, vars: d: "\u00e9"`,
			want:    `[1,1.10,0.5,true,null,{}]`,
		},
		"other numbers":    {cluster: version + `vars: a: [1K, 0x10, -1, 1e3, 1_0]`, want: "[1000,16,-1"},
		"helpers":          {cluster: version + `_a: 1, #b: 2, vars: c?: 3`, want: `"vars":{}`},
		"conflict":         {cluster: version + `vars: a: 1, vars: a: 2`, want: "has two values"},
		"misspelt field":   {cluster: version + "\nlables: a: \"b\"", want: `no field "lables"`},
		"wrong type":       {cluster: version + "\nlabels: a: \"b\"\nlabels: c: 1", want: "must be a string"},
		"no version":       {cluster: `labels: a: "b"`, want: "kubernetes is required"},
		"only an override": {cluster: `addons: echo: enabled: false`, want: `no cluster named "one"`},
		"unknown hub":      {cluster: version + `hub: "nowhere"`, want: `no cluster named "nowhere"`},
		"unknown addon":    {cluster: version + `addons: eco: enabled: true`, want: `no addon named "eco"`},
		"hold":             {cluster: version + `hold: "frozen"`, want: `"name":"one"`},
		"second file":      {cluster: version, other: `clusters: one: vars: a: "more"`, want: `"a":"more"`},
		"pattern":          {cluster: version, other: `clusters: [N=string]: vars: a: N`, want: `"a":"one"`},
		"condition":        {cluster: version, other: `if true {clusters: one: vars: a: "if"}`, want: `"a":"if"`},
		"computed name":    {cluster: version, other: `("clu"+"sters"): one: vars: a: "it"`, want: `"a":"it"`},
		"embedding":        {cluster: version, other: "_a\n_a: clusters: one: vars: a: 7", want: `"a":7`},
		"defaults":         {cluster: version, other: `_a: fleet.name`, want: `"labels":{}`},
		"loop":             {cluster: version + `for k in ["a", "b"] {vars: (k): k + "!"}`, want: `"b":"b!"`},
		"own field":        {cluster: version + `labels: a: "x", vars: b: "\(labels.a)y"`, want: `"b":"xy"`},
		"own default":      {cluster: version + `vars: a: *len(one.labels) | 5`, want: `"a":0`},
		"default by name":  {cluster: version + `vars: a: *one.labels | 5`, want: `"a":{}`},
		"two defaults":     {cluster: version + `vars: a: *1 | 2, vars: a: *2 | 1`, want: "two defaults"},
		"bytes":            {cluster: version + `vars: a: 'text'`, want: "single quotes"},
		"shared field":     {cluster: version + `vars: a: *_b | 5`, other: `_b: 6`, want: `"a":6`},
		"slip in a loop": {
			cluster: version + "for k in [1] {\n(\"lab\"+\"els\"): {\na: k}}",
			want:    "must be a string",
		},
		"reference": {
			cluster: version + `vars: a: "read"`,
			other:   `addons: echo: resources: out: data: more: "was "+clusters.one.vars.a`,
			want:    "was read",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := sameWithoutShortcuts(t, addon+each.other, map[string]string{
				"clusters/one.cue":  "package fleet\nclusters: one: {" + each.cluster + "}\n",
				"clusters/two.yaml": "kubernetes: '1.32.0'\nvars: {z: [1, 2.50]}\n",
			})
			if !strings.Contains(got, each.want) {
				t.Errorf("%q is not in:\n%s", each.want, got)
			}
		})
	}
}

func TestUnreadVarsChangeNothing(t *testing.T) {
	const cluster = `clusters: one: {kubernetes: "1.32.0", labels: env: "prd", varsFiles: ["vars.yaml"]}` + "\n"
	const gated = "cluster: _\nparams: on: *true | bool\nif params.on "
	for name, each := range map[string]struct{ fields, value, want string }{
		"selected":  {"cluster: _", "cluster.vars.a", "value: first"},
		"indexed":   {"cluster: _", `cluster["vars"]["b"]`, "value: second"},
		"computed":  {"cluster: _\n_key: \"b\"", `cluster.vars[_key]`, "value: second"},
		"let":       {"cluster: _\nlet v = cluster.vars", "v.b", "value: second"},
		"let in if": {"cluster: _", `[if true let v = cluster.vars {*v.b | "unset"}][0]`, "value: second"},
		"lets":      {"cluster: _", `[for k in [1] let c = cluster let v = c.vars {v.b}][0]`, "value: second"},
		"helper":    {"cluster: _\n_v: cluster.vars", "_v.b", "value: second"},
		"alias":     {"C=cluster: _", "C.vars.b", "value: second"},
		"counted":   {"cluster: _", `"n\(len(cluster.vars))"`, "value: n3"},
		"sibling":   {`cluster: vars: {b: string, d: b + "!"}`, "cluster.vars.d", "value: second!"},
		"tested":    {"cluster: _", `[if cluster.vars.b != _|_ {"set"}, "unset"][0]`, "value: set"},
		"declared":  {"cluster: vars: c?: string", "cluster.vars.a", "is the number 3"},
		"pattern":   {"cluster: vars: [string]: string", "cluster.vars.a", "is the number 3"},
		"closed":    {"#V: {a: string}\ncluster: vars: #V", "cluster.vars.a", "value: first"},
		"choice":    {`cluster: vars: *{c: 1, d: "one"} | {c: 3, d: "three"}`, "cluster.vars.d", "value: three"},
		"gated":     {gated + "{cluster: vars: c?: string}", "cluster.vars.a", "is the number 3"},
		"misspelt":  {"cluster: _", "cluster.vars.aa", "needs vars.aa"},
		"dependent": {"cluster: {labels: _, if labels.env == \"prd\" {vars: [string]: string}}", `"x"`, "number 3"},
	} {
		t.Run(name, func(t *testing.T) {
			vars := map[string]string{"vars.yaml": "a: first\nb: second\nc: 3\n"}
			got := sameWithoutShortcuts(t, cluster+echoAddon("echo", each.fields, each.value), vars)
			if !strings.Contains(got, each.want) {
				t.Errorf("%q is not in:\n%s", each.want, got)
			}
		})
	}
}

func TestOverridesEvaluatedOnceEqualOthers(t *testing.T) {
	const cluster = `clusters: one: {kubernetes: "1.32.0", labels: {env: "prd", id: "a"}}` + "\n"
	list := func(fields string) string {
		return "cluster: _\nparams: p: *\"default\" | string\n" +
			`overrides: [for key in ["a"] {selector: {env: "prd", id: [key, key]}, ` + fields + "}]\n"
	}
	for name, each := range map[string]struct{ fields, want string }{
		"fixed":         {list(`resources: out: data: value: "set"`), "value: set"},
		"sets a param":  {list(`params: p: "set"`), "value: set"},
		"reads cluster": {list(`resources: out: data: value: cluster.name`), "value: one"},
		"incomplete":    {list(`resources: out: data: value: string`), "overrides[0].resources.out.data.value"},
		"conflict":      {list("\nonRemove: \"delete\"\nonRemove: \"orphan\""), "has two values"},
		"two lengths":   {list("") + `overrides: []`, "two lists of different lengths"},
		"misspelt":      {list(`resorces: {}`), `no field "resorces"`},
		"no chart":      {list("\n" + `values: a: 1`), "has no Helm chart"},
		"unknown param": {list(`params: q: 1`), "has no param q"},
		"second part":   {list("") + `overrides: [...{resources: out: data: value: cluster.name}]`, "value: one"},
		"optional part": {list("") + `overrides?: [...{resources: out: data: value: cluster.name}]`, "value: one"},
	} {
		t.Run(name, func(t *testing.T) {
			got := sameWithoutShortcuts(t, cluster+echoAddon("echo", each.fields, "params.p"), nil)
			if !strings.Contains(got, each.want) {
				t.Errorf("%q is not in:\n%s", each.want, got)
			}
		})
	}
}

func allocations(t *testing.T, cue string, files map[string]string) float64 {
	t.Helper()
	options := compiler.Options{Dir: writeFleet(t, cue, files)}
	return testing.AllocsPerRun(1, func() { mustCompile(t, options) })
}

// repeated returns a format filled in with each number below n.
func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestUnreadVarsCostLittle(t *testing.T) {
	cue := repeated(5, `clusters: c%d: {kubernetes: "1.32.0", varsFiles: ["vars.yaml"]}`) +
		repeated(10, echoAddon("a%d", "cluster: vars: v0!: string", "cluster.vars.v0"))
	few := allocations(t, cue, map[string]string{"vars.yaml": repeated(1, "v%d: text")})
	many := allocations(t, cue, map[string]string{"vars.yaml": repeated(500, "v%d: text")})
	if many > 1.5*few {
		t.Errorf("500 vars take %.0f allocations, and one takes %.0f", many, few)
	}
}

func TestAnOverrideForEachClusterIsLinear(t *testing.T) {
	const entry = `{selector: {env: "prd", id: "c%[1]d"}, resources: out: data: value: "v%[1]d"},`
	const computed = `for name, each in clusters {selector: id: each.labels.id, resources: out: data: value: name}`
	for _, reads := range []string{"", "cluster: _"} {
		for kind, entries := range map[string]func(n int) string{
			"written":  func(n int) string { return repeated(n, entry) },
			"computed": func(int) string { return computed },
		} {
			cost := func(n int) float64 {
				clusters := repeated(n, `clusters: c%[1]d: {kubernetes: "1.32.0", labels: {env: "prd", id: "c%[1]d"}}`)
				return allocations(t, clusters+echoAddon("echo", reads+"\noverrides: ["+entries(n)+"]", `"v"`), nil)
			}
			if few, many := cost(10), cost(60); many > 6.5*few {
				t.Errorf("%s, %q: 60 clusters take %.0f allocations, and 10 take %.0f", kind, reads, many, few)
			}
		}
	}
}
