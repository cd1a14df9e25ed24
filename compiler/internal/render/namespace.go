package render

import (
	"errors"

	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

type namespaceKey struct {
	object    model.Digest
	namespace string
}

// Settle gives a namespaced object without a namespace the default one, takes
// the namespace from a cluster-scoped object, and drops identical repeats.
func (r *Renderer) Settle(resources []model.Resource, namespace string, table *kinds.Table) ([]model.Resource, error) {
	settled := make([]model.Resource, 0, len(resources))
	seen := make(map[model.Digest]bool, len(resources))
	var failures error
	for _, resource := range resources {
		want := resource.Namespace
		if namespaced, _ := table.Scope(resource.Object); !namespaced {
			want = ""
		} else if want == "" {
			want = namespace
		}
		if want != resource.Namespace {
			moved, err := r.inNamespace(resource.Object, want)
			if err != nil {
				failures = errors.Join(failures, err)
				continue
			}
			resource.Object = moved
		}
		if !seen[resource.Digest] {
			seen[resource.Digest] = true
			settled = append(settled, resource)
		}
	}
	return settled, failures
}

// inNamespace returns a copy of an object in another namespace, cached in memory and on disk.
func (r *Renderer) inNamespace(object *model.Object, namespace string) (*model.Object, error) {
	move := func() (*model.Object, error) { return manifest.WithNamespace(object, namespace) }
	return r.namespaces.Do(namespaceKey{object.Digest, namespace}, func() (*model.Object, error) {
		return r.Decoder.Store.Object(memo.Key("namespace", object.Digest, namespace), move)
	})
}
