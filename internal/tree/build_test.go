package tree

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
)

// The names are a stored format: a change would rewrite every user's branch.
func TestFileNames(t *testing.T) {
	var resources []model.Resource
	for i, object := range []*model.Object{
		{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "web", Name: "a.b"},
		{APIVersion: "example.com/v1", Kind: "Widget", Name: "a"},
		{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Name: "System:reader"},
		{APIVersion: "example.com/v1", Kind: "Aux", Name: "../../escape"},
		{APIVersion: "batch/v1", Kind: "Job", Namespace: "web", GenerateName: "once-"},
		{APIVersion: "batch/v1", Kind: "Job", Namespace: "web", GenerateName: "twice-"},
		{APIVersion: "batch/v1", Kind: "Job", Namespace: "web", GenerateName: "twice-"},
		{APIVersion: "v1", Kind: "Event", Namespace: "web", Name: "a"},
		{APIVersion: "events.k8s.io/v1", Kind: "Event", Namespace: "web", Name: "a"},
		{APIVersion: "v1", Kind: "Namespace", Name: strings.Repeat("x", 253)},
	} {
		object.Digest[0] = byte(i)
		resources = append(resources, model.Resource{Object: object})
	}
	var got []string
	for _, file := range FilesOf(resources) {
		got = append(got, strings.Replace(file.Path, strings.Repeat("x", 136), "<136>", 1))
	}
	want := []string{
		"aux_example.com_..-..-escape-e2cb738b.yaml",
		"clusterrole_system-reader-2dbf3855.yaml",
		"deployment_web_a.b.yaml",
		"event_web_a-318e4579.yaml",
		"event_web_a-8c3fa8a2.yaml",
		"job_web_once-aba89eb1.yaml",
		"job_web_twice-7a1d99fc.yaml",
		"job_web_twice-c54269f1.yaml",
		"kustomization.yaml",
		"namespace_<136>-c82a648f.yaml",
		"widget.example.com_a.yaml",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
