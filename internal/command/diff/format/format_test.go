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
		tree := New()
		labels := "  labels: {helm.sh/chart: web-" + version + "}"
		template := "{spec: {containers: [{name: web, image: 'web:" + version + "'}]}}"
		for cluster, count := range map[string]string{"dev": "1", "prd": replicas, "stg": "1"} {
			tree.Addon(cluster, "web",
				Object("apps/v1", "Deployment", "web", labels, "spec: {replicas: "+count+", template: "+template+"}"),
				Object("v1", "Service", "web", labels),
				Object("v1", "Secret", "web", "stringData: {login: "+password+"}"))
			tree.Addon(cluster, "dns", Object("v1", "Service", "dns"))
		}
		return tree
	}
	before := fleet("1.0.0", "2", "hunter1").Addon("dev", "cache", Object("v1", "Service", "cache"))
	return Compare(t, before, fleet("1.1.0", "3", "hunter2"))
}

const upgradeSummary = `Dangers   deletion: addon cache disappears; its objects would be deleted (dev)
Effects   9 updated, 2 deleted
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
      → deleted: its Application prunes it
  - Service/cache (dev)
      → deleted: it goes with its Application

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
	full := format.Text(report, true)
	if !strings.Contains(full, `+     metadata.labels."helm.sh/chart": web-1.1.0`) || strings.Contains(full, "hunter") {
		t.Errorf("--full must show labels and no secret:\n%s", full)
	}
}

func TestCommitMessage(t *testing.T) {
	want := "Update cache, web on dev, prd, stg\n\n" +
		"3 clusters, 2 addons: 0 objects added, 9 changed, 2 removed\n\n" + upgradeSummary
	if diff := cmp.Diff(want, format.CommitMessage(upgrade(t).Report.Summary)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLineEndsAreNoChange(t *testing.T) {
	fleet := New().Addon("dev", "web", Object("v1", "ConfigMap", "a", "data:\n  file: |\n    one\n    two"))
	got := format.Text(Compare(t, fleet.Replace("", "\n", "\r\n"), fleet).Report, false)
	if got != "No changes against hydrated\n" {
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
	crd := Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a.b", "spec:"+manyFields(100, "old"))
	fleet := New().Addon("dev", "web", crd)
	got := format.Text(Compare(t, fleet, fleet.Replace("", "old", "new")).Report, false)
	if !strings.Contains(got, "field005: new\n  #     188 more lines folded\n") {
		t.Error(got)
	}
}

func TestEffectsInWords(t *testing.T) {
	fleet := func(objects ...string) Tree {
		return New().Addon("dev", "web", objects...).Addon("prd", "web", objects...)
	}
	stays := Object("v1", "Service", "stays")
	goes := Object("v1", "Service", "goes")
	before := fleet(stays, goes).Replace("clusters/prd/apps", "automated:", "manual:")
	after := fleet(stays, Object("v1", "Pod", "test", "  annotations: {helm.sh/hook: test}"))
	report := Compare(t, before, after.Replace("clusters/prd/apps", "automated:", "manual:")).Report

	for _, want := range []string{
		"→ deleted: its Application prunes it (dev)\n",
		"→ left running: the published Application does not prune by itself, " +
			"provided that Argo CD has synced that (prd)\n",
		"→ no effect on the cluster\n",
	} {
		for _, got := range []string{format.Text(report, false), format.Markdown(report, nil, false)} {
			if !strings.Contains(got, want) {
				t.Errorf("no %q in\n%s", want, got)
			}
		}
	}
}

func TestMarkdownDropsDetailBeforeSummary(t *testing.T) {
	dropped := func(what string) string {
		return "> Dropped to fit in a comment: " + what + ". `garboard diff --format html` has it all.\n"
	}
	for _, test := range []struct {
		addons, objects, fields int
		want                    string
	}{
		{1, 1, 10, "+     data.field009: néw0-0\n```\n\n</details>\n"},
		{3, 14, 40, dropped("the fields of `addon-1, addon-2`")},
		{2, 2000, 1, dropped("the fields of `addon-0`, and all detail of `addon-1`")},
	} {
		fleet := New().Addon("dev", "small", Object("v1", "ConfigMap", "small", "data: {a: öld}"))
		for addon := range test.addons {
			var objects []string
			for i := range test.objects {
				data := "data:" + manyFields(test.fields, fmt.Sprint("öld", addon, "-", i))
				objects = append(objects, Object("v1", "ConfigMap", fmt.Sprint("c", i), data))
			}
			fleet.Addon("dev", fmt.Sprint("addon-", addon), objects...)
		}
		got := format.Markdown(Compare(t, fleet, fleet.Replace("", "öld", "néw")).Report, nil, false)
		checkComment(t, got, test.want, "**Addons**", "+     data.a: néw")
	}
}

// checkComment wants a text that fits in a comment and has some parts.
func checkComment(t *testing.T, got string, parts ...string) {
	t.Helper()
	if len(got) > format.MarkdownLimit {
		t.Errorf("%d bytes do not fit", len(got))
	}
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in a text that ends in\n%s", part, got[max(0, len(got)-400):])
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
	checkComment(t, got, "1500 removed", "more, dropped to fit in a comment")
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
