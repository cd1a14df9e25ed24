package render

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/limit"
)

// Kustomization builds a kustomization. at is the line that names it.
// A partial build returns its objects with the faults of the inputs that it has left out.
func (r *Renderer) Kustomization(ctx context.Context, request kustomize.Request, at model.Position) (Output, error) {
	built, err := r.kustomize.Build(limit.At(ctx, at), request)
	if err != nil {
		return Output{}, diag.Place(err, at)
	}
	output := Output{Resources: withPosition(built.Resources, at), Charts: built.Charts, impurities: built.Impurities}
	for _, base := range built.Remotes {
		base.At = base.At.Or(at)
		output.Bases = append(output.Bases, base)
	}
	return output, diag.Place(built.Hidden, at)
}
