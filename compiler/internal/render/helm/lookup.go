package helm

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/garboard/garboard/compiler/internal/render/helm/probe"
	"github.com/garboard/garboard/compiler/internal/render/helm/rewrite"
)

// emptyCluster answers `lookup`. It holds nothing but the frames that rewritten templates ask for.
type emptyCluster struct {
	// Helm calls none of its methods but Get and List.
	dynamic.NamespaceableResourceInterface
	run     *probe.Run
	isProbe bool
}

// GetClientFor reports every kind as cluster-scoped, so that Helm never calls Namespace.
func (c emptyCluster) GetClientFor(apiVersion, _ string) (dynamic.NamespaceableResourceInterface, bool, error) {
	c.isProbe = apiVersion == rewrite.ProbeAPI
	return c, false, nil
}

func (c emptyCluster) Get(
	_ context.Context, name string, _ metav1.GetOptions, _ ...string,
) (*unstructured.Unstructured, error) {
	if !c.isProbe {
		return &unstructured.Unstructured{}, nil
	}
	frame, err := c.run.Enter(name)
	return &unstructured.Unstructured{Object: map[string]any{rewrite.FrameKey: frame}}, err
}

// List fails as a cluster would for a kind that it lacks, which Helm turns into an empty map.
func (emptyCluster) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
}
