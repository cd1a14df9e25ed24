package scope_test

import (
	"fmt"
	"strings"
	"testing"

	"cuelang.org/go/cue/cuecontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/scope"
)

func TestCompactGrantsTheSameRightsInFewLines(t *testing.T) {
	spec := scope.Spec{SourceRepos: []string{`https://example.com/\(x)`}}
	for cluster := range 100 {
		for namespace := range 12 {
			to := model.Destination{Name: fmt.Sprint("cluster-", cluster), Namespace: fmt.Sprint("team-", namespace)}
			if cluster == 0 {
				to = model.Destination{Server: "https://kubernetes.default.svc", Namespace: to.Namespace}
			}
			if namespace < 10 || cluster == namespace {
				spec.Destinations = append(spec.Destinations, to)
			}
		}
	}
	for _, kind := range []string{"ConfigMap", "Pod", "Secret", "Service"} {
		spec.NamespaceResourceWhitelist = append(spec.NamespaceResourceWhitelist, argo.GroupKind{Kind: kind})
	}
	spec.ClusterResourceWhitelist = []argo.GroupKind{{Kind: "Namespace", Name: "team-*"}}

	text := spec.Compact()
	var got scope.Spec
	if err := cuecontext.New().CompileString(text).Decode(&got); err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
	inOrder := cmpopts.SortSlices(func(a, b model.Destination) bool { return fmt.Sprint(a) < fmt.Sprint(b) })
	if diff := cmp.Diff(spec, got, inOrder); diff != "" {
		t.Error(diff)
	}
	if lines := strings.Count(text, "\n"); lines > 40 {
		t.Errorf("%d destinations take %d lines:\n%s", len(spec.Destinations), lines, text)
	}
}
