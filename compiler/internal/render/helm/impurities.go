package helm

import (
	"bytes"
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
)

// impurities runs the templates again with other results for the impure calls
// that ran, and returns those that change the objects.
func (e *execution) impurities(ctx context.Context, resources []model.Resource) ([]Impurity, error) {
	sites := e.run.Impure
	mostVariants := 0
	for _, site := range sites {
		mostVariants = max(mostVariants, site.Variants)
	}

	// Vary all the calls together first. Often none matters, as with a key that is made and then not printed.
	together, err := e.firstChange(ctx, engine.EverySite, mostVariants, resources)
	if together == 0 {
		return nil, err
	}

	var impurities []Impurity
	for _, site := range sites {
		variant := together
		if len(sites) > 1 {
			variant, err = e.firstChange(ctx, site.Site, site.Variants, resources)
			if err != nil {
				return nil, err
			}
		}
		if variant != 0 {
			impurities = append(impurities, newImpurity(site, engine.Variation{Site: site.Site, Variant: variant}))
		}
	}
	if impurities == nil {
		// No call changes the objects alone, so report the first on behalf of them all.
		everySite := engine.Variation{Site: engine.EverySite, Variant: together}
		impurities = append(impurities, newImpurity(sites[0], everySite))
	}
	return impurities, nil
}

func newImpurity(site *engine.Impure, vary engine.Variation) Impurity {
	impurity := Impurity{
		ID:       vary.String(),
		Function: site.Function,
		Cause:    site.Cause,
		Template: site.Source.Name,
		Line:     site.Line,
	}
	if site.Source.Local {
		impurity.At = model.Position{File: site.Source.Name, Line: site.Line}
	}
	return impurity
}

// firstChange returns the first variant of a site that gives other objects,
// or else one that makes the chart fail, or else 0.
func (j *job) firstChange(ctx context.Context, site string, variants int, resources []model.Resource) (int, error) {
	failing := 0
	for variant := 1; variant <= variants; variant++ {
		_, varied, err := j.pass(ctx, engine.Variation{Site: site, Variant: variant}, false)
		switch {
		case isInterruption(err):
			return 0, err
		case err != nil:
			failing = variant
		case !slices.Equal(digests(resources), digests(varied)):
			return variant, nil
		}
	}
	return failing, nil
}

// digests is sorted, as the order of objects does not reach the output.
func digests(resources []model.Resource) []model.Digest {
	sorted := make([]model.Digest, len(resources))
	for i, resource := range resources {
		sorted[i] = resource.Digest
	}
	slices.SortFunc(sorted, func(a, b model.Digest) int { return bytes.Compare(a[:], b[:]) })
	return sorted
}
