package diff_test

import (
	"maps"
	"strings"
	"testing"

	. "github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/tree"
)

// versioned is a fleet in which each cluster has the addons db and web at one version.
func versioned(version string, clusters ...string) Tree {
	fleet := New().Project("description: " + version)
	for _, cluster := range clusters {
		for _, addon := range []string{"db", "web"} {
			fleet.Addon(cluster, addon, Object("v1", "ConfigMap", addon, "data: {version: "+version+"}"))
		}
	}
	return fleet.Replace("", "project: apps", "project: apps\n  info: "+version)
}

// mixed returns one tree with the files under some paths taken from another.
func mixed(base, other Tree, prefixes ...string) Tree {
	result := maps.Clone(base)
	for _, prefix := range prefixes {
		maps.DeleteFunc(result, func(path, _ string) bool { return strings.HasPrefix(path, prefix) })
		for path, text := range other {
			if strings.HasPrefix(path, prefix) {
				result[path] = text
			}
		}
	}
	return result
}

func TestSelection(t *testing.T) {
	published := versioned("old", "dev", "prd")
	onlyCluster := func(name string) func(string, string) bool {
		return func(cluster, _ string) bool { return cluster == name }
	}
	onlyWeb := func(_, addon string) bool { return addon == "web" }
	whole := versioned("new", "dev", "prd")
	onlyDev := versioned("new", "dev")
	withoutWeb := New().Project("description: old").Addon("dev", "db")
	withStg := New().Project("description: old").Addon("stg", "web")
	const project = "argocd/hub/project.yaml"

	for _, test := range []struct {
		name     string
		selects  func(cluster, addon string) bool
		compiled Tree
		want     Tree
		findings []string
		// staged says that the rest of the compiled tree differs from the published one.
		staged bool
	}{
		{name: "nothing", selects: onlyCluster("none"), compiled: New(), want: published},
		{name: "everything", selects: func(string, string) bool { return true }, compiled: whole, want: whole},
		{
			name: "a cluster, with its hub's projects", selects: onlyCluster("dev"), compiled: onlyDev, staged: true,
			want: mixed(published, onlyDev, "clusters/dev/", "argocd/hub/dev.yaml", project),
		},
		{
			name: "an addon", selects: onlyWeb, compiled: whole, staged: true,
			want: mixed(published, whole, project,
				"clusters/dev/addons/web/", "clusters/dev/apps/application_web", "clusters/prd/addons/web/",
				"clusters/prd/apps/application_web"),
		},
		{
			name: "a cluster that is gone", selects: onlyCluster("prd"), compiled: versioned("old"), staged: true,
			want:     versioned("old", "dev"),
			findings: []string{"deletion[prd]: cluster prd disappears; the objects of db, web would be deleted"},
		},
		{
			name:     "an addon that is gone",
			selects:  func(cluster, addon string) bool { return cluster == "dev" && addon == "web" },
			compiled: withoutWeb,
			staged:   true,
			want: mixed(published, withoutWeb,
				"clusters/dev/addons/web/", "clusters/dev/apps/application_web", "clusters/dev/apps/kustomization"),
			findings: []string{"deletion[dev]: addon web disappears; its objects would be deleted"},
		},
		{
			name:     "an addon brings its new cluster",
			selects:  func(cluster, addon string) bool { return cluster == "stg" && addon == "web" },
			compiled: withStg,
			staged:   true,
			want:     mixed(published, nil).Addon("stg", "web"),
		},
	} {
		// The entry is for what is not selected, so it must not be reported as unused.
		compiled := test.compiled.Compiled("elsewhere/*")
		compiled.Selects = test.selects
		plan, next := Publish(t, published, compiled)
		equal(t, test.name, test.staged, tree.IsStaged([]byte(next[tree.Marker])))
		next[tree.Marker] = test.want[tree.Marker]
		equal(t, test.name, test.want, next)
		equal(t, test.name, test.findings, findings(plan))
	}
}

func TestWhatIsNotSelectedShowsNoChange(t *testing.T) {
	compiled := versioned("new", "dev").Project("description: old").Compiled()
	compiled.Selects = func(cluster, addon string) bool { return cluster == "dev" && addon == "web" }
	plan, _ := Publish(t, versioned("old", "dev", "prd"), compiled)

	summary := plan.Report.Summary
	equal(t, "clusters", []string{"dev"}, summary.Clusters.Changed)
	equal(t, "addons", []string{"web"}, summary.Addons.Changed)
	equal(t, "removed", 0, len(summary.Clusters.Removed)+len(summary.Addons.Removed)+summary.Objects.Removed)
}
