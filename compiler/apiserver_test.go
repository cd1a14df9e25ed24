package compiler_test

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/testenv/apiserver"
)

var mutationSeed = flag.Uint64("mutation-seed", 1, "the seed of the mutants that garboard and the API server judge")

const mutantsPerCluster = 500

// The server must accept all that garboard writes. Of damaged objects, garboard
// must pass those that the server accepts, and catch most that it refuses.
func TestAgreementWithTheAPIServer(t *testing.T) {
	mirror := testenv.Shared(t, "mirror")
	server := apiserver.Start(t)
	const crdFiles = "raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/crds/*.yaml"
	argoCRDs, _ := filepath.Glob(filepath.Join(mirror, crdFiles))
	fallback := readObjects(t, argoCRDs...)

	clusters := map[string][]*model.Object{"other kinds": readObjects(t, "testdata/kinds.yaml")}
	for fleet, dir := range map[string]string{"golden": testenv.Root(), "eks": testenv.Shared(t, "fleets", "eks")} {
		for cluster, objects := range objectsByCluster(t, compiler.Options{Dir: dir, Mirror: mirror}) {
			clusters[fleet+" "+cluster] = withMissing(objects, fallback)
		}
	}
	total := agreement{kinds: map[string]bool{}}
	for i, name := range slices.Sorted(maps.Keys(clusters)) {
		t.Run(name, func(t *testing.T) {
			t.Logf("%d objects", len(clusters[name]))
			server.Accepts(t, clusters[name])
			total.measure(t, server, mutants(clusters[name], *mutationSeed<<8+uint64(i), mutantsPerCluster))
		})
	}
	total.require(t, 90)
}

// objectsByCluster compiles a fleet, and sorts its files by the cluster that they are applied to.
func objectsByCluster(t *testing.T, options compiler.Options) map[string][]*model.Object {
	result := mustCompile(t, options)
	hubs := map[string]string{}
	for _, app := range result.Applications {
		if app.Addon != "" {
			hubs[app.Cluster] = app.Hub
		}
	}
	objects := map[string][]*model.Object{}
	for _, file := range result.Files {
		if file.Object == nil {
			continue
		}
		folders := strings.Split(file.Path, "/")
		cluster := folders[1]
		if folders[0] == "clusters" && folders[2] == "apps" {
			cluster = hubs[cluster]
		}
		objects[cluster] = append(objects[cluster], file.Object)
	}
	return objects
}

// withMissing adds the CRDs that a hub has from an Argo CD installed by other means.
func withMissing(objects, crds []*model.Object) []*model.Object {
	if !slices.ContainsFunc(objects, func(o *model.Object) bool { return o.Kind == "Application" }) ||
		slices.ContainsFunc(objects, func(o *model.Object) bool { return o.Name == crds[0].Name }) {
		return objects
	}
	return slices.Concat(objects, crds)
}
