package handwritten

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
)

func (r *reader) kustomizeRequest(folder location, cluster helm.Capabilities) kustomize.Request {
	return kustomize.Request{
		Space:          folder.space,
		Dir:            folder.name,
		Capabilities:   cluster,
		HelmVersion:    r.HelmVersion,
		Partial:        true,
		IsUnrestricted: r.isUnrestricted,
	}
}

// noRestrictor matches the setting in argocd-cm, in a chart's values, in the operator's ArgoCD and in Terraform.
var noRestrictor = regexp.MustCompile(`(?m)^[^#\n]*(?:kustomize\W+b|kustomizeB)uildOptions[^#]{0,200}?` +
	`load[-_]restrictor[ ="']+(?:LoadRestrictionsNone|none)`)

// findNoRestrictor reports whether any file gives Argo CD's kustomize --load-restrictor LoadRestrictionsNone.
// It goes by their text, since Argo CD's settings often cannot be rendered until this is known.
func (r *reader) findNoRestrictor() bool {
	for _, each := range r.all {
		top := location{r.Space, each.top}
		files, _ := listing{r, top}.Files() // what cannot be read sets nothing
		if slices.ContainsFunc(files, func(name string) bool { return setsNoRestrictor(top.join(name)) }) {
			return true
		}
	}
	return false
}

func setsNoRestrictor(file location) bool {
	if !isManifestName(file.name) && !slices.Contains([]string{".tf", ".tftpl", ".env"}, path.Ext(file.name)) {
		return false
	}
	data, _ := file.space.ReadFile(file.name)
	return bytes.Contains(data, []byte("restrictor")) && noRestrictor.Match(data)
}

func (j *job) kustomization(ctx context.Context, spec *sourceSpec, folder location) (render.Output, error) {
	request := j.kustomizeRequest(folder, j.cluster)
	request.Vary = j.vary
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
