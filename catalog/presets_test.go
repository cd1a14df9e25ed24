package catalog_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/scope"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/testenv/apiserver"
)

func TestLabCompilesOfflineWithTheWholeCatalogAdded(t *testing.T) {
	files := withCatalog("")
	maps.Copy(files, catalog.Preset("lab"))
	if got := len(applicationsOf(compileCleanly(t, files, ""), "", "")); got != 6 {
		t.Errorf("%d addons are on, want 6", got)
	}
}

func TestEKSGrowsWithNoChangeToItsProject(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Parallel()
	files := catalog.Preset("eks")
	for _, env := range []string{"dev", "prd"} {
		for _, region := range []string{"eu", "us", "ap"} {
			name := env + region
			rename := strings.NewReplacer("clusters: "+env, "clusters: "+name, "//"+env+".", "//"+name+".")
			files["clusters/"+name+".cue"] = rename.Replace(files["clusters/"+env+".cue"])
		}
	}
	result := compileCleanly(t, files, testenv.Shared(t, "mirror"))
	if len(result.Clusters) != 9 || len(applicationsOf(result, "prdap", "istio-egressgateway")) != 1 {
		t.Errorf("the fleet has %d clusters, or a new one lacks its addons", len(result.Clusters))
	}
	if plan, err := scope.NewPlan(result, nil, []string{"infra"}); err != nil || len(plan.Changes) > 0 {
		t.Errorf("scope --write would change the project (%v):\n%s", err, plan)
	}
}

func TestEKS(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Parallel()
	files := catalog.Preset("eks")
	result := compileCleanly(t, files, testenv.Shared(t, "mirror"))

	t.Run("every addon that it has is on somewhere", func(t *testing.T) {
		var off []string
		for _, addon := range catalog.Addons() {
			if len(applicationsOf(result, "", addon.Name)) == 0 {
				off = append(off, addon.Name)
			}
		}
		want := []string{"argocd-kustomize", "aws-node-termination-handler", "ingress-nginx", "kube-prometheus-stack"}
		if diff := cmp.Diff(want, off); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("spot nodes have an interruption queue", func(t *testing.T) {
		for cluster, want := range map[string]bool{"dev": true, "prd": false} {
			variable := `{"name":"INTERRUPTION_QUEUE","value":"eks-` + cluster + `-karpenter"}`
			hasQueue := func(each model.Resource) bool { return strings.Contains(string(each.JSON), variable) }
			got := slices.ContainsFunc(applicationsOf(result, cluster, "karpenter")[0].Resources, hasQueue)
			if got != want {
				t.Errorf("%s has a queue: %t, want %t", cluster, got, want)
			}
		}
	})

	isInfra := func(project model.Project) bool { return project.Name == "infra" }
	infra := result.Projects[slices.IndexFunc(result.Projects, isInfra)]

	t.Run("the project has no right to spare", func(t *testing.T) {
		needed := scope.Tightest(applicationsOf(result, "", ""))
		// As the fleet compiles, a project with as many entries as are needed has no others.
		for field, want := range map[string]int{
			"sourceRepos":              len(needed.SourceRepos) + 1,
			"clusterResourceWhitelist": len(needed.ClusterResourceWhitelist),
		} {
			if got := len(manifest.List(infra.Body(), "spec", field)); got != want {
				t.Errorf("%s has %d entries, want %d", field, got, want)
			}
		}
	})

	t.Run("the project admits each namespace once, and the hub's own only there", func(t *testing.T) {
		clusters := map[string][]string{}
		for _, application := range applicationsOf(result, "", "") {
			for _, used := range scope.Tightest([]*model.Application{application}).Destinations {
				clusters[used.Namespace] = append(clusters[used.Namespace], application.Cluster)
			}
		}
		var want []model.Destination
		for namespace, users := range clusters {
			if slices.Equal(slices.Compact(users), []string{"mgmt"}) {
				want = append(want, model.Destination{Name: "mgmt", Namespace: namespace})
			} else {
				want = append(want, model.Destination{Server: "*", Namespace: namespace})
			}
		}
		policy, err := argo.ReadPolicy(infra.Object)
		if err != nil {
			t.Fatal(err)
		}
		byNamespace := func(a, b model.Destination) bool { return a.Namespace < b.Namespace }
		if diff := cmp.Diff(want, policy.Destinations, cmpopts.SortSlices(byNamespace)); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("the API server accepts every object", func(t *testing.T) {
		server := apiserver.Start(t)
		for _, cluster := range result.Clusters {
			var objects []*model.Object
			for _, application := range result.Applications {
				for _, resource := range application.Resources {
					if application.Cluster == cluster.Name && argo.PhasesOf(resource.Object).Applied() {
						objects = append(objects, resource.Object)
					}
				}
			}
			server.Accepts(t, objects)
		}
	})
}
