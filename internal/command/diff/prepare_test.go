package diff_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

func TestPrepare(t *testing.T) {
	const (
		protect   = "put Prune=false,Delete=false on "
		detach    = "take the finalizer off the Application of web"
		pointAway = "point the cluster's own Application at a copy of its folder, so that the finalizers stay off"
		claimKept = "PersistentVolumeClaim/data updated"
	)
	other := Object("v1", "ConfigMap", "b/other")
	extra := Object("v1", "Service", "extra/a")
	namespace := Object("v1", "Namespace", "web")
	inSite := web(Object("v1", "ConfigMap", "site/settings")).Project(namespaces("site")).
		Replace("clusters/dev/apps", "namespace: web", "namespace: site")

	for _, test := range []struct {
		name          string
		before, after Tree
		allow         []string
		steps         []string
		// first and second are the effects of the two publishes, separated by "; ".
		first, second string
		// stillRefused says that the second needs a permission, since it leaves something running.
		stillRefused bool
	}{
		{name: "a plain change", before: web(settings), after: web(edited), second: "ConfigMap/settings updated"},
		{
			name:   "move",
			before: web(settings, claim()).Addon("dev", "b", other),
			after:  web(edited).Addon("dev", "b", other, claim()),
			steps:  []string{protect + "PersistentVolumeClaim/data of web"},
			first:  claimKept, second: "ConfigMap/settings updated; " + claimKept,
		},
		{
			name: "rename an addon", before: web(claim()), after: New().Addon("dev", "site", claim()),
			steps: []string{detach}, second: claimKept,
		},
		{
			name: "rename an Application, though its deletion is permitted", allow: []string{"dev/web"},
			before: web(claim()), after: web(claim()).Replace("", "dev-web", "site"),
			steps: []string{detach}, second: claimKept,
		},
		{
			name: "change hub", before: web(claim()), after: web(claim()).OnHub("dev", "b"),
			steps: []string{detach, pointAway}, second: claimKept,
		},
		{
			name: "orphan an addon", before: web(claim()), after: New().Cluster("dev"),
			steps: []string{detach}, second: "PersistentVolumeClaim/data left", stillRefused: true,
		},
		{
			name: "orphan a cluster", before: web(claim()), after: New(),
			steps: []string{detach}, second: "PersistentVolumeClaim/data left", stillRefused: true,
		},
		{
			name: "orphan a claim", before: web(settings, claim()), after: web(settings),
			steps: []string{protect + "PersistentVolumeClaim/data of web"},
			first: claimKept, second: "PersistentVolumeClaim/data left", stillRefused: true,
		},
		{
			name: "a deletion that is meant", before: web(claim()), after: New().Cluster("dev"),
			allow:  []string{"dev/web"},
			second: "PersistentVolumeClaim/data deleted",
		},
		{
			name: "merge a part of an addon that goes", allow: []string{"dev/web"},
			before: web(settings, claim()).Addon("dev", "b", other), after: New().Addon("dev", "b", other, claim()),
			steps: []string{protect + "PersistentVolumeClaim/data of web"},
			first: claimKept, second: "ConfigMap/settings deleted; " + claimKept,
		},
		{
			name: "keep a shared Namespace", allow: []string{"dev/b"},
			before: web(claim()).Addon("dev", "b", other, namespace), after: web(claim()),
			steps: []string{protect + "Namespace/web of b"},
			first: "Namespace/web updated", second: "ConfigMap/other deleted; Namespace/web left",
		},
		{
			name:   "narrow a project",
			before: web(settings, extra).Project(namespaces("web", "extra")),
			after:  web(edited).Project(namespaces("web")),
			steps:  []string{"remove Service/a from web"},
			first:  "Service/a deleted", second: "ConfigMap/settings updated",
		},
		{
			name: "remove an addon and its right", allow: []string{"dev/web"},
			before: web(settings).Project(namespaces("web")), after: New().Cluster("dev").Project(namespaces("b")),
			steps: []string{"remove addon web"}, first: "ConfigMap/settings deleted",
		},
		{
			name: "change a namespace and its right", allow: []string{"dev/web"},
			before: web(settings).Project(namespaces("web")), after: inSite,
			steps: []string{
				"remove ConfigMap/settings from web", "move web to its new namespace, while project apps admits both",
			},
			first: "ConfigMap/settings created; ConfigMap/settings deleted",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			compiled := test.after.Compiled()
			compiled.AllowDelete = test.allow
			first, steps, prepared := Prepare(t, test.before, compiled)
			var messages []string
			for _, step := range steps {
				messages = append(messages, step.Message)
			}
			equal(t, "steps", test.steps, messages)
			equal(t, "first effects", test.first, strings.Join(effects(first), "; "))
			equal(t, "first findings", nil, findings(first))

			_, steps, again := Prepare(t, prepared, compiled)
			equal(t, "a second preparation", 0, len(steps))
			equal(t, "a second preparation", prepared, again)

			second, final := Publish(t, prepared, compiled)
			equal(t, "second effects", test.second, strings.Join(effects(second), "; "))
			equal(t, "the final tree", test.after, final)
			found := slices.DeleteFunc(findings(second), func(finding string) bool {
				return test.stillRefused && strings.HasSuffix(finding, "orphaned"+onceSynced)
			})
			equal(t, "second findings", 0, len(found))
			equal(t, "refused", test.stillRefused, len(second.Diagnostics) > 0)
		})
	}
}
