package diff_test

import (
	"testing"

	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

// namespaces is the spec of a project that admits some namespaces on any server.
func namespaces(names ...string) string {
	spec := "destinations: ["
	for _, name := range names {
		spec += `{server: "*", namespace: ` + name + "}, "
	}
	return spec + "]"
}

func TestMovedObject(t *testing.T) {
	gate := func(fields ...string) string { return Object("v1", "Service", "web/gate", fields...) }
	after := web(settings).Addon("dev", "edge", gate())
	moved := []string{
		"moved-object[dev]: Service/gate moves from addon web to edge; it may be deleted and created anew",
	}
	checkFindings(t, []findingsTest{
		{name: "unprepared", before: web(settings, gate()), after: after, want: moved},
		{name: "prepared", before: web(settings, gate(options("Prune=false"))), after: after},
		{
			name: "out of an addon that may go", before: web(settings, gate(options("Prune=false"))),
			after: New().Addon("dev", "edge", gate()), allow: []string{"dev/web"}, want: moved,
		},
	})
}

func TestStranded(t *testing.T) {
	extra := Object("v1", "ConfigMap", "extra/a")
	before := web(settings, extra).Project(namespaces("web", "extra"))
	checkFindings(t, []findingsTest{
		{name: "the right stays", before: before, after: web(settings).Project(namespaces("web", "extra"))},
		{
			name: "the right goes too", before: before, after: web(settings).Project(namespaces("web")),
			want: []string{"stranded[dev]: ConfigMap/a of web would be left running: " +
				"Argo CD does not delete what the project no longer admits"},
		},
		{name: "the whole project goes", before: before, after: New().Cluster("dev"), allow: []string{"dev/web"}},
	})
}

func TestScaleDown(t *testing.T) {
	fleet := func(spec string) Tree { return web(Object("apps/v1", "Deployment", "web/web", "spec: {"+spec+"}")) }
	ignoring := func(tree Tree) Tree {
		const entry = "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]\n  project:"
		return withOptions(tree, "RespectIgnoreDifferences=true").Replace("clusters/dev/apps", "project:", entry)
	}
	reset := []string{
		"scale-down[dev]: Deployment/web of web no longer states spec.replicas, so the sync resets it from 12 to 1",
	}
	checkFindings(t, []findingsTest{
		{name: "dropped", before: fleet("replicas: 12"), after: fleet(""), want: reset},
		{name: "the default", before: fleet("replicas: 1"), after: fleet("")},
		{name: "stated", before: fleet("replicas: 12"), after: fleet("replicas: 1")},
		{name: "ignored first", before: ignoring(fleet("replicas: 12")), after: ignoring(fleet(""))},
		{name: "ignored too late", before: fleet("replicas: 12"), after: ignoring(fleet("")), want: reset},
	})
}

func TestSpokeRole(t *testing.T) {
	job := Object("batch/v1", "Job", "web/a")
	binding := func(name, role string) string {
		return Object("rbac.authorization.k8s.io/v1", "RoleBinding", name,
			"roleRef: {kind: ClusterRole, name: "+role+"}")
	}
	lacks := func(rights string) []string {
		const message = "addon web needs what the role that bootstrap made for Argo CD lacks: "
		return []string{"spoke-role[dev]: " + message + rights}
	}
	checkFindings(t, []findingsTest{
		{name: "a new kind", before: web(settings), after: web(settings, job), want: lacks("batch/Job")},
		{
			name:   "a kind that another addon has",
			before: web(settings).Addon("dev", "b", Object("batch/v1", "Job", "b/b")),
			after:  web(settings, job).Addon("dev", "b", Object("batch/v1", "Job", "b/b")),
		},
		{name: "a new cluster", before: New(), after: web(job)},
		{name: "a hub", before: New(), after: New().Addon("hub", "web", job)},
		{
			name: "a new role to bind", before: web(binding("a", "view")),
			after: web(binding("a", "view"), binding("b", "edit")),
			want:  lacks("the right to bind ClusterRole/edit"),
		},
		{
			name: "CreateNamespace", before: web(settings),
			after: withOptions(web(settings), "CreateNamespace=true"),
			want:  lacks("the right to create Namespaces"),
		},
	})
}
