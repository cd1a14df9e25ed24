package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/command/diff"
	. "github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/command/diff/format"
)

// upgrade moves a chart on three clusters, scales one of them, and drops an addon.
func upgrade(t *testing.T) *diff.Plan {
	fleet := func(version, replicas, password string) Tree {
		tree, labels := New(), "  labels: {helm.sh/chart: web-"+version+"}"
		for cluster, count := range map[string]string{"dev": "1", "prd": replicas, "stg": "1"} {
			tree.Addon(cluster, "web",
				Object("apps/v1", "Deployment", "web", labels, "spec: {replicas: "+count+", template: {spec: {containers: [{name: web, image: 'web:"+version+"'}]}}}"),
				Object("v1", "Service", "web", labels),
				Object("v1", "Secret", "web", "stringData: {login: "+password+"}"))
			tree.Addon(cluster, "dns", Object("v1", "Service", "dns"))
		}
		return tree
	}
	return Compare(t, fleet("1.0.0", "2", "hunter1").Addon("dev", "cache", Object("v1", "Service", "cache")), fleet("1.1.0", "3", "hunter2"))
}

const upgradeSummary = `Dangers   deletion: addon cache disappears; its objects would be deleted (dev)
Clusters  changed: dev, prd, stg
Addons    changed: web
          removed: cache
Charts    web: web 1.0.0 → web 1.1.0 (dev, prd, stg)
Images    web: web:1.0.0 → web:1.1.0 (dev, prd, stg)
Restarts  web: Deployment/web (dev, prd, stg)
`

func TestText(t *testing.T) {
	want := `Against hydrated
3 clusters, 2 addons: 0 objects added, 9 changed, 2 removed

` + upgradeSummary + `
cache
  - Application/dev-cache in argocd (dev)
  - Service/cache (dev)

web
  ~ Deployment/web (dev, prd, stg)
  -     spec.template.spec.containers[name=web].image: web:1.0.0
  +     spec.template.spec.containers[name=web].image: web:1.1.0
      on prd:
  -     spec.replicas: 2
  +     spec.replicas: 3
  ~ Secret/web (dev, prd, stg)
  -     stringData.login: (hidden)
  +     stringData.login: (hidden)
  # only version labels change on 1 object

--full shows what is folded
`
	report := upgrade(t).Report
	if diff := cmp.Diff(want, format.Text(report, false)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if full := format.Text(report, true); !strings.Contains(full, `+     metadata.labels."helm.sh/chart": web-1.1.0`) || strings.Contains(full, "hunter") {
		t.Errorf("--full must show labels and no secret:\n%s", full)
	}
}

func TestCommitMessage(t *testing.T) {
	want := "Update cache, web on dev, prd, stg\n\n3 clusters, 2 addons: 0 objects added, 9 changed, 2 removed\n\n" + upgradeSummary
	if diff := cmp.Diff(want, format.CommitMessage(upgrade(t).Report.Summary)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLineEndsAreNoChange(t *testing.T) {
	fleet := New().Addon("dev", "web", Object("v1", "ConfigMap", "a", "data:\n  file: |\n    one\n    two"))
	if got := format.Text(Compare(t, fleet.Replace("", "\n", "\r\n"), fleet).Report, false); got != "No changes against hydrated\n" {
		t.Error(got)
	}
}

func manyFields(count int, value string) string {
	var fields strings.Builder
	for i := range count {
		fmt.Fprintf(&fields, "\n  field%03d: %s", i, value)
	}
	return fields.String()
}

func TestLongCRDChangesAreFolded(t *testing.T) {
	fleet := New().Addon("dev", "web", Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a.b", "spec:"+manyFields(100, "old")))
	if got := format.Text(Compare(t, fleet, fleet.Replace("", "old", "new")).Report, false); !strings.Contains(got, "field005: new\n  #     188 more lines folded\n") {
		t.Error(got)
	}
}

func TestMarkdownDropsDetailBeforeSummary(t *testing.T) {
	for _, test := range []struct {
		addons, objects, fields int
		want                    string
	}{
		{1, 1, 10, "+     data.field009: néw\n```\n\n</details>\n"},
		{3, 15, 40, "> Dropped to fit in a comment: the fields of `addon-1, addon-2`. `garboard diff --format html` has it all.\n"},
		{2, 2000, 1, "> Dropped to fit in a comment: the fields of `addon-0`, and all detail of `addon-1`. `garboard diff --format html` has it all.\n"},
	} {
		fleet := New().Addon("dev", "small", Object("v1", "ConfigMap", "small", "data: {a: öld}"))
		for addon := range test.addons {
			var objects []string
			for i := range test.objects {
				objects = append(objects, Object("v1", "ConfigMap", fmt.Sprint("c", i), "data:"+manyFields(test.fields, "öld")))
			}
			fleet.Addon("dev", fmt.Sprint("addon-", addon), objects...)
		}
		got := format.Markdown(Compare(t, fleet, fleet.Replace("", "öld", "néw")).Report, nil, false)
		if len(got) > format.MarkdownLimit || !strings.Contains(got, test.want) || !strings.Contains(got, "**Addons**") || !strings.Contains(got, "+     data.a: néw") {
			t.Errorf("%d addons of %d objects: %d bytes that end in\n%s", test.addons, test.objects, len(got), got[max(0, len(got)-400):])
		}
	}
}

func TestMarkdownCutsAHugeSummary(t *testing.T) {
	fleet := New()
	for i := range 1500 {
		fleet.Addon("dev", fmt.Sprint("addon-", i))
	}
	plan := Compare(t, fleet, New().Cluster("dev"))
	got := format.Markdown(plan.Report, plan.Diagnostics, false)
	if len(got) > format.MarkdownLimit || !strings.Contains(got, "1500 removed") || !strings.Contains(got, "more, dropped to fit in a comment") {
		t.Errorf("%d bytes that end in\n%s", len(got), got[len(got)-400:])
	}
}

// markup changes an image to text that would be markup if it were not escaped.
func markup(t *testing.T) diff.Report {
	fleet := New().Addon("dev", "web", Object("v1", "Pod", "web", "spec: {image: old}"))
	return Compare(t, fleet, fleet.Replace("", "old", `"<img src=x> @team \e[2J `+"```"+`"`)).Report
}

func TestUsersTextStaysText(t *testing.T) {
	got := format.Markdown(markup(t), nil, false)
	for _, want := range []string{"- ```` web: old → <img src=x> @team \\x1b[2J ``` (dev) ````\n", "\n````diff\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if text := format.Text(markup(t), false); strings.Contains(text, "\x1b") {
		t.Errorf("an escape reaches the terminal: %q", text)
	}
}
