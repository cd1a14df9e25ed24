package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/command/diff/format"
)

// checkChanges compares what follows the summary.
func checkChanges(t *testing.T, before, after Tree, want string) {
	t.Helper()
	parts := strings.SplitN(format.Text(Compare(t, before, after).Report, false), "\n\n", 3)
	got := strings.TrimSuffix(parts[2], "\n--full shows what is folded\n")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func crd(name string, fields ...string) string {
	return Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, fields...)
}

func TestWorkloadsAndRightsComeFirstAndCRDsLast(t *testing.T) {
	before := New().Addon("dev", "web",
		crd("a.b", "spec: {description: old, b: {description: old}, z: {type: string}}"),
		Object("v1", "ConfigMap", "web", "data: {a: old}"),
		Object("rbac.authorization.k8s.io/v1", "Role", "web", "rules: [{verbs: [old]}]"),
		Object("apps/v1", "StatefulSet", "web", "spec: {template: {spec: {hostname: old}}}"))
	// One of the new properties is itself called "description".
	const added = "a: {description: text, properties: {description: {description: text, type: string}}}"
	after := before.Replace("", "old", "new", "z: {type: string}", added)

	checkChanges(t, before, after, `web
  ~ StatefulSet/web (dev)
  -     spec.template.spec.hostname: old
  +     spec.template.spec.hostname: new
  ~ Role/web (dev)
  -     rules[0].verbs[0]: old
  +     rules[0].verbs[0]: new
  ~ ConfigMap/web (dev)
  -     data.a: old
  +     data.a: new
  ~ CustomResourceDefinition/a.b (dev)
  -     spec.z:
  -       type: string
  +     spec.a:
  +       properties:
  +         description:
  +           type: string
  #     2 changed descriptions folded
`)
}

func TestTheSameEditIsOneEntry(t *testing.T) {
	fleet := func(team, note, password string) Tree {
		tree := New()
		for _, cluster := range []string{"dev", "prd"} {
			for _, addon := range []string{"dns", "web"} {
				objects := []string{Object("v1", "Service", addon, "  labels: {"+team+" app: "+addon+"}")}
				for i := range 3 {
					name := fmt.Sprint(addon, i)
					if addon == "web" {
						objects = append(objects, Object("v1", "ConfigMap", name, note))
					} else {
						objects = append(objects, Object("v1", "Secret", name, "stringData: {a: "+password+name+"}"))
					}
				}
				tree.Addon(cluster, addon, objects...)
			}
		}
		return tree
	}
	before := fleet("", "data: {note: old}", "hunter1")
	after := fleet("team: edge,", "  labels: {team: edge}\ndata: {note: new}", "hunter2")

	secrets := ""
	for i := range 3 {
		secrets += fmt.Sprintf("  ~ Secret/dns%d (dev, prd)\n", i)
		secrets += "  -     stringData.a: (hidden)\n  +     stringData.a: (hidden)\n"
	}
	checkChanges(t, before, after, `Several addons
  ~ 5 objects of 2 addons (dev, prd)
  #   Service/dns, ConfigMap/web0, ConfigMap/web1, ConfigMap/web2, Service/web
  +     metadata.labels.team: edge

dns
`+secrets+`
web
  ~ 3 objects (dev, prd)
  #   ConfigMap/web0, ConfigMap/web1, ConfigMap/web2
  -     data.note: old
  +     data.note: new
`)

	report := Compare(t, before, after).Report
	format.Text(report, false)
	if got := strings.Count(format.Text(report, true), "team: edge"); got != 5 {
		t.Errorf("--full shows the label on %d objects, want 5", got)
	}
}

func TestASharedEditHidesNoEffect(t *testing.T) {
	before := New().Addon("dev", "web",
		Object("v1", "ConfigMap", "a", "data: {k: old}"),
		Object("v1", "ConfigMap", "b", "data: {k: old}"),
		Object("v1", "ConfigMap", "c", "data: {k: old}", "immutable: true"))
	checkChanges(t, before, before.Replace("", "old", "new"), `web
  ~ ConfigMap/c (dev)
      → refused: the API server does not make this change in place
  ~ 3 objects (dev)
  #   ConfigMap/a, ConfigMap/b, ConfigMap/c
  -     data.k: old
  +     data.k: new
`)
}

func TestSummaryNamesCRDsThatStopBeingManaged(t *testing.T) {
	service := Object("v1", "Service", "web")
	before := New().Addon("dev", "web", service, crd("dropped.example.com"), crd("moved.example.com"))
	after := New().Addon("dev", "web", service).Addon("dev", "crds", crd("moved.example.com"))
	got := format.CommitMessage(Compare(t, before, after).Report.Summary)
	if !strings.HasSuffix(got, "\nCRDs      web no longer manages dropped.example.com (dev)\n") {
		t.Error(got)
	}
}

func TestManyRestartsAreCounted(t *testing.T) {
	var workloads []string
	for i := range 13 {
		workloads = append(workloads, Object("apps/v1", "Deployment", fmt.Sprint("w", i), "spec: {template: {a: old}}"))
	}
	fleet := New().Addon("dev", "web", workloads...)
	report := Compare(t, fleet, fleet.Replace("", "old", "new")).Report
	if got := format.Text(report, false); !strings.Contains(got, "\nRestarts  13 workloads of web (dev)\n\n") {
		t.Error(got)
	}
	if got := format.Text(report, true); !strings.Contains(got, " web: Deployment/w9 (dev)\n") {
		t.Error(got)
	}
}
