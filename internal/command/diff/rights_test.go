package diff_test

import (
	"testing"

	"github.com/garboard/garboard/internal/command/diff"
	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

func TestProjectRights(t *testing.T) {
	const toNamespaceA = `destinations: [{server: "*", namespace: a}]`
	for _, test := range []struct{ before, after, want string }{
		{`sourceRepos: [a]`, `sourceRepos: [a, b]`, "gains sources b"},
		{`sourceRepos: ["https://h/*"]`, `sourceRepos: ["https://h/a"]`, ""},
		{`sourceRepos: ["https://h/*"]`, `sourceRepos: ["https://h/**"]`, "gains sources https://h/**"},
		{`sourceRepos: [a]`, `sourceRepos: [a, "!b"]`, "gains all sources but !b"},
		{`sourceRepos: ["*"]`, `sourceRepos: ["*", "!b"]`, ""},
		{`sourceRepos: ["*", "!b"]`, `sourceRepos: ["*"]`, "no longer has, among its sources, !b"},
		{toNamespaceA, `destinations: [{server: "*", namespace: "*"}]`, "gains destinations * on *"},
		{toNamespaceA, `destinations: [{server: x, namespace: a}]`, ""},
		{
			`clusterResourceWhitelist: [{group: a, kind: "*"}]`,
			`clusterResourceWhitelist: [{group: "", kind: Namespace}]`,
			"gains cluster-scoped kinds Namespace",
		},
		{`namespaceResourceWhitelist: []`, ``, "gains namespaced kinds */*"},
		{``, `namespaceResourceWhitelist: [{group: a, kind: B}]`, ""},
		{`namespaceResourceBlacklist: [{group: a, kind: B}]`, ``, "no longer denies a/B"},
		{`roles: [{name: ci}]`, `roles: [{name: ci, groups: [devs]}]`, "gains group devs in role ci"},
	} {
		want := []diff.Danger{}
		if test.want != "" {
			message := "project apps " + test.want
			want = append(want, diff.Danger{Kind: "project-rights", Message: message, Clusters: []string{"hub"}})
		}
		plan := Compare(t, New().Project(test.before), New().Project(test.after))
		equal(t, test.before+" to "+test.after, want, plan.Report.Summary.Dangers)
	}
}
