package handwritten

import (
	"cmp"
	"context"

	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
)

func (j *job) kustomization(ctx context.Context, spec *sourceSpec, folder location) (render.Output, error) {
	request := kustomize.Request{Space: folder.space, Dir: folder.name, Capabilities: j.cluster, Vary: j.vary}
	request.HelmVersion = j.HelmVersion
	request.Partial = true
	if stated := spec.Kustomize; stated != nil {
		edits := &stated.Edits
		for i, image := range edits.Images {
			edits.Images[i] = spec.expand(image, j.cluster.Kubernetes)
		}
		for key, value := range edits.CommonLabels {
			edits.CommonLabels[key] = spec.expand(value, j.cluster.Kubernetes)
		}
		for key, value := range edits.CommonAnnotations {
			if stated.Envsubst {
				edits.CommonAnnotations[key] = spec.expand(value, j.cluster.Kubernetes)
			}
		}
		for _, patch := range edits.Patches {
			j.use(folder.join(cmp.Or(patch.Path, ".")))
		}
		request.Edits = edits
	}
	return j.Renderer.Kustomization(ctx, request, spec.position())
}
