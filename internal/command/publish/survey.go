package publish

import (
	"context"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
)

// Survey reads the branch that Publish would build on, with the same options. It writes nothing.
func Survey(ctx context.Context, options Options) (*State, error) {
	p := newPublisher(options)
	defer p.close()
	if err := p.setUp(); err != nil {
		return nil, err
	}
	base, err := p.loadBaseline(ctx)
	if err != nil {
		return nil, err
	}
	state, err := p.survey(base, p.placedSource(ctx, base.published))
	if err != nil {
		return nil, explainMissing(err, "branch "+p.Fleet.Branch)
	}
	state.SourceCommit = p.source.hash
	return state, nil
}

// PreviewState is Survey for the branch that Preview would compare with.
func PreviewState(ctx context.Context, options PreviewOptions) (*State, error) {
	return withBaseline(ctx, options, func(c *checkout, base baseline) (*State, error) {
		return c.survey(base, c.placedWorkTree(ctx, base.commit))
	})
}

func (c *checkout) survey(base baseline, compiled diff.Compiled) (*State, error) {
	clusters, err := diff.Survey(c.draft, base.folder, c.generated, compiled)
	if err != nil {
		return nil, err
	}
	return &State{Against: base.name, Tip: hashText(base.commit), Clusters: clusters}, nil
}

// Clusters returns the clusters of the branch that Publish would build on. Of the compiled fleet it needs only
// the settings, so that a selection can be resolved before anything is rendered.
func Clusters(ctx context.Context, options Options) ([]model.PublishedCluster, error) {
	p := newPublisher(options)
	defer p.close()
	if err := p.chooseBranches(); err != nil {
		return nil, err
	}
	if err := p.connect(); err != nil {
		return nil, err
	}
	base, err := p.loadBaseline(ctx)
	if err != nil {
		return nil, err
	}
	clusters, err := diff.PublishedClusters(p.draft, base.folder)
	return clusters, explainMissing(err, "branch "+p.Fleet.Branch)
}

// PreviewClusters is Clusters for what Preview would compare with.
func PreviewClusters(ctx context.Context, options PreviewOptions) ([]model.PublishedCluster, error) {
	return withBaseline(ctx, options, func(c *checkout, base baseline) ([]model.PublishedCluster, error) {
		return diff.PublishedClusters(c.draft, base.folder)
	})
}

func (p *publisher) loadBaseline(ctx context.Context) (baseline, error) {
	tips, err := p.branches.load(ctx, []string{p.Fleet.Branch})
	if err != nil {
		return baseline{}, err
	}
	base, err := p.branchBaseline(tips[0], p.Fleet.Branch)
	return base, explainMissing(err, "branch "+p.Fleet.Branch)
}
