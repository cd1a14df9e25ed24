package publish_test

import (
	"fmt"
	"testing"

	"github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/command/publish"
)

func TestACommitThatAWebhookCannotList(t *testing.T) {
	// sized has one addon whose files all change with the version, and one that stays.
	sized := func(files int, version, annotations string) difftest.Tree {
		fleet := tree(version).Addon("dev", "same", configMap("same", "1"))
		for i := range files - 1 {
			fleet[fmt.Sprintf("clusters/dev/addons/web/%d.yaml", i)] = "# " + version
		}
		return fleet.Replace("clusters/dev/apps/", "  finalizers:", annotations+"  finalizers:")
	}
	const paths = "  annotations: {argocd.argoproj.io/manifest-generate-paths: .}\n"
	const warning = "webhook-limit: this changes 3001 files, and GitHub's webhook lists 3000, " +
		"so Argo CD may keep the old manifests of dev-web"
	for _, test := range []struct {
		files       int
		annotations string
		want        []string
	}{{3000, paths, nil}, {3001, paths, []string{warning}}, {3001, "", nil}} {
		root := newFleet(t)
		run(t, options(root, sized(test.files, "1", test.annotations)), publish.Published)
		next := options(root, sized(test.files, "2", test.annotations))
		next.To = "next"
		outcome := run(t, next, publish.Published, test.want...)

		plan, err := publish.Preview(t.Context(), publish.PreviewOptions{Source: next.Source})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, len(outcome.Diagnostics), len(plan.Diagnostics))
	}
}
