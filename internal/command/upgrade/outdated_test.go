package upgrade_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/upgrade"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func outdated(t *testing.T, options compiler.Options) ([]upgrade.Source, *compiler.Survey) {
	t.Helper()
	survey, err := compiler.NewSurvey(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return upgrade.Outdated(t.Context(), survey), survey
}

func TestOutdated(t *testing.T) {
	mirror := newMirror(t, "1.0.0", "1.0.1", "1.1.0", "2.0.0", "3.0.0", "4.0.0-rc.1", "4.0.0-rc.2", "5.0.0-rc.1")
	fleet := newFleet(t, mirror, map[string]string{"addons/web.cue": header + `addons: web: {
	helm: _web & {version: "1.0.0"}
	overrides: [{selector: env: "dev", version: "4.0.0-rc.1"}]
}`})
	const lost = `addons: lost: helm: {repo: "https://charts.example.com", chart: "lost", version: "1.0.0"}`
	testenv.Write(t, filepath.Join(fleet.Dir, "lost.cue"), header+lost)
	sources, survey := outdated(t, fleet)
	const note = "deprecated; 3.0.0 needs Kubernetes >=1.40.0-0, unlike dev, prd, stg\n"
	const want = "ADDON  VERSION     PATCH       MINOR  MAJOR  CLUSTERS       NOTE\n" +
		"lost   1.0.0       -           -      -      dev, prd, stg  no versions are known\n" +
		"web    1.0.0       1.0.1       1.1.0  3.0.0  prd, stg       " + note +
		"web    4.0.0-rc.1  4.0.0-rc.2  -      -      dev            " + note
	if diff := cmp.Diff(want, upgrade.Table(sources)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if found := survey.Diagnostics; len(found) != 1 || found[0].File != "lost.cue" {
		t.Errorf("got %+v, want one error at the lost chart", found)
	}
}

func TestVersionsFromServers(t *testing.T) {
	routes := http.NewServeMux()
	index := "entries:\n  web:\n"
	for _, version := range []string{"1.0.0", "2.0.0"} {
		archive := chartArchive(t, version)
		index += fmt.Sprintf("  - {version: %s, urls: [%[1]s.tgz], deprecated: true, kubeVersion: '>1.2'}\n", version)
		routes.HandleFunc("/"+version+".tgz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, archive) })
	}
	routes.HandleFunc("/index.yaml", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, index) })
	routes.HandleFunc("/v2/charts/web/tags/list", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"tags": ["1.0.0", "1.0.1_b2", "v9.0.0", "20250101", "latest"]}`)
	})

	source := gittest.Init(t, chartFiles("1.0.0"))
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	gittest.Commit(t, source, map[string]string{"plain/a.yaml": object})
	gittest.Git(t, source, "tag", "web-v1.0.0")
	gittest.Commit(t, source, chartFiles("2.0.0"))
	for _, tag := range []string{"web-v2.0.0", "web-v2.1", "web-v3.0.0-rc.1", "api-v7.0.0", "v8.0.0"} {
		gittest.Git(t, source, "tag", "-a", "-m", tag, tag)
	}
	routes.Handle("/fleet.git/", gittest.Handler(t, gittest.Bare(t, source), ""))
	url := strings.TrimSuffix(gittest.Serve(t, routes), "/fleet.git")

	addons := header + strings.ReplaceAll(`
addons: chart: helm: {git: "URL/fleet.git", chart: ".", version: "web-v1.0.0"}
addons: chart: helm: values: replicaCount: 2
addons: index: helm: {repo: "URL", chart: "web", version: "1.0.0"}
let number = "1.0.0"
addons: plain: manifests: [{git: "URL/fleet.git", ref: "web-v\(number)", path: "plain"}]
`, "URL", url)
	fleet := newFleet(t, "", map[string]string{"addons/all.cue": addons})

	report := mustUpgrade(t, upgrade.Options{Compiler: fleet, Addon: "chart"})
	if report.To != "web-v2.0.0" || len(report.Values) != 1 || report.Values[0].LikelyName != "replicas" {
		t.Errorf("got %+v", report)
	}
	_, _, err := upgrade.Run(t.Context(), upgrade.Options{Compiler: fleet, Addon: "plain", Selector: "env=dev"})
	if err == nil || !strings.Contains(err.Error(), "an override cannot replace the ref") {
		t.Errorf("got %v", err)
	}
	mustUpgrade(t, upgrade.Options{Compiler: fleet, Addon: "plain"})
	mustCompile(t, fleet, compiler.Output{Check: true})

	registry := strings.Replace(url, "http:", "oci:", 1) + "/charts"
	testenv.Write(t, filepath.Join(fleet.Dir, "registry.cue"),
		header+`addons: registry: helm: {repo: "`+registry+`", chart: "web", version: "1.0.0"}`)
	sources, _ := outdated(t, fleet)
	var got []string
	for _, each := range sources {
		got = append(got, fmt.Sprint(each.Name, each.Current, each.Latest, " ", each.Deprecated, each.Unfit))
	}
	want := []string{
		"chart[web-v2.0.0]web-v2.0.0 false []",
		"index[1.0.0]2.0.0 true []",
		"plain[web-v2.0.0]web-v2.0.0 false []",
		"registry[1.0.0]1.0.1+b2 false []",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
