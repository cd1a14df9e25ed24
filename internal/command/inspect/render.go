package inspect

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/tree"
	"github.com/garboard/garboard/internal/words"
)

// rendered is an object with the Application that deploys it.
type rendered struct {
	*model.Object
	application *model.Application
}

// Render writes the objects of a result's addons as one YAML stream, cluster by cluster.
// It returns remarks on what applying the stream would not do, but Argo CD does.
func Render(out io.Writer, result *compiler.Result) ([]string, error) {
	buffered := bufio.NewWriter(out)
	addons := addonsOf(result)
	leftOut := map[string]bool{}
	namespaces := map[string]bool{}
	redirected := map[string]bool{}
	for _, cluster := range result.Clusters {
		for _, application := range addons[cluster.Name] {
			if slices.Contains(argo.SyncOptions(application.Object), "CreateNamespace=true") {
				namespaces[application.Destination.Namespace] = true
			}
			if !deploysTo(application, cluster) {
				address := cmp.Or(application.Destination.Server, application.Destination.Name)
				redirected[fmt.Sprintf("%s/%s to %s", cluster.Name, application.Addon, address)] = true
			}
		}
		for _, each := range inApplyOrder(addons[cluster.Name]) {
			if !tree.IsForKubectl(each.Object) {
				leftOut[each.String()] = true
				continue
			}
			// Neither name has a line break, so they cannot end the comment.
			fmt.Fprintf(buffered, "---\n# %s/%s\n%s", cluster.Name, each.application.Addon, each.YAML)
		}
	}

	var remarks []string
	if len(leftOut) > 0 {
		remarks = append(remarks, "left out, as only Argo CD can run them at the right time: "+listOf(leftOut))
	}
	if len(namespaces) > 0 {
		remarks = append(remarks, "not in the stream, as Argo CD creates them: the namespaces "+listOf(namespaces))
	}
	if len(redirected) > 0 {
		remarks = append(remarks, "in the stream, but Argo CD sends them to another destination: "+listOf(redirected))
	}
	return remarks, buffered.Flush()
}

// deploysTo is false for an Application whose destination a layer has changed.
func deploysTo(application *model.Application, cluster model.Cluster) bool {
	to := application.Destination
	if to.Server != "" {
		return to.Server == cluster.Server
	}
	isHub := cluster.Hub == cluster.Name
	return to.Name == cluster.Name || isHub && to.Name == argo.InClusterName
}

func listOf(names map[string]bool) string { return words.List(slices.Sorted(maps.Keys(names))) }

// inApplyOrder returns a cluster's objects as Argo CD would create them, but with
// Namespaces and CRDs first, since kubectl does not try an object again.
func inApplyOrder(applications []*model.Application) []rendered {
	var objects []rendered
	for _, application := range applications {
		// These are the folder's objects, which has only the last copy of each.
		for _, file := range tree.FilesOf(application.Resources) {
			if file.Object != nil {
				objects = append(objects, rendered{file.Object, application})
			}
		}
	}
	slices.SortStableFunc(objects, func(a, b rendered) int {
		return cmp.Or(
			cmp.Compare(precedence(a.Object), precedence(b.Object)),
			cmp.Compare(a.application.Wave, b.application.Wave),
			cmp.Compare(a.application.Addon, b.application.Addon),
			argo.CompareSyncOrder(a.Object, b.Object),
		)
	})
	return objects
}

func precedence(object *model.Object) int {
	switch {
	case object.Kind == "Namespace" && object.Group() == "":
		return 0
	case object.Kind == "CustomResourceDefinition":
		return 1
	}
	return 2
}
