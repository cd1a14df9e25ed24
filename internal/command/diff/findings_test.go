package diff_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/command/diff"
	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

const (
	finalizer  = "resources-finalizer.argocd.argoproj.io"
	onceSynced = ", provided that Argo CD has synced what is published"
	// syncPolicy is text of every Application, before which a test can put more.
	syncPolicy = "automated: {prune: true, selfHeal: true}"
)

func findings(plan *diff.Plan) []string {
	var found []string
	for _, d := range plan.Diagnostics {
		found = append(found, fmt.Sprintf("%s%v: %s", d.Rule, d.Clusters, d.Message))
	}
	return found
}

// options is the field of an object that has sync options.
func options(list string) string { return annotation("argocd.argoproj.io/sync-options", list) }

func annotation(key, value string) string { return fmt.Sprintf("  annotations: {%s: %q}", key, value) }

// withOptions gives sync options to the Application of web on dev.
func withOptions(tree Tree, list string) Tree {
	return tree.Replace("clusters/dev/apps/application_web", syncPolicy, "syncOptions: ["+list+"], "+syncPolicy)
}

// withoutFinalizer takes the finalizer off the Applications under a path.
func withoutFinalizer(tree Tree, prefix string) Tree { return tree.Replace(prefix, finalizer, "") }

// web returns a fleet whose cluster dev has one addon.
func web(objects ...string) Tree { return New().Addon("dev", "web", objects...) }

// findingsTest is a step with entries in fleet.allowDelete, and all the findings that it must give.
type findingsTest struct {
	name          string
	before, after Tree
	allow, want   []string
}

func checkFindings(t *testing.T, tests []findingsTest) {
	t.Helper()
	for _, test := range tests {
		got := findings(Compare(t, test.before, test.after, test.allow...))
		equal(t, test.name, test.want, got)
	}
}

func equal[T any](t *testing.T, name string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}
