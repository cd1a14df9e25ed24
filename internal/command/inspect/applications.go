package inspect

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
)

// RenderApplications is Render for hand-written Applications, each of which has been given a cluster and an addon.
func RenderApplications(out io.Writer, applications []*model.Application) ([]string, error) {
	var asFleet compiler.Result
	clusters := map[string]bool{}
	copies := map[string]map[string]bool{}
	for _, each := range applications {
		addon := *each
		addon.Destination = model.Destination{Name: each.Cluster, Namespace: each.Destination.Namespace}
		asFleet.Applications = append(asFleet.Applications, &addon)
		clusters[each.Cluster] = true
		if copies[each.Name] == nil {
			copies[each.Name] = map[string]bool{}
		}
		copies[each.Name][each.Cluster+"/"+each.Addon] = true
	}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		asFleet.Clusters = append(asFleet.Clusters, model.Cluster{Name: name})
	}

	remarks, err := Render(out, &asFleet)
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		if len(copies[name]) > 1 {
			const format = "the stream has %d Applications named %s; pick one with --app: %s"
			remarks = append(remarks, fmt.Sprintf(format, len(copies[name]), name, listOf(copies[name])))
		}
	}
	return remarks, err
}

// Failures says which of some hand-written Applications are not rendered whole, and why.
func Failures(applications []*model.Application) []string {
	var failures []string
	for _, each := range applications {
		if each.Failure != "" {
			failures = append(failures, each.Cluster+"/"+each.Addon+" is not rendered: "+each.Failure)
		}
	}
	return failures
}
