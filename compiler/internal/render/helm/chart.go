package helm

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm/reads"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// Chart is a chart with all its dependencies. It is unpacked on first use.
type Chart struct {
	bundle      *bundle
	version     model.HelmVersion
	digest      model.Digest
	program     func() (*program, error)
	reads       func() (*reads.Reads, error)
	credentials func() []Defaults
	store       *cache.Store
	slots       *semaphore.Weighted
	renders     memo.Map[model.Digest, *renders]
}

// Load reads a chart and fetches the dependencies that a folder chart lacks.
func (r *Renderer) Load(ctx context.Context, ref Ref) (*Chart, error) {
	if ref.Repo == "" {
		ref.Path = path.Clean(ref.Path)
	}
	ref.HelmVersion = cmp.Or(ref.HelmVersion, model.Helm3)
	return r.charts.Do(ref, func() (_ *Chart, err error) {
		defer recoverAsFault(&err)
		bundle, err := r.read(ctx, ref, nil)
		if err != nil {
			return nil, err
		}
		chart := &Chart{bundle: bundle, version: ref.HelmVersion, store: r.decoder.Store, slots: r.slots}
		chart.digest = memo.Key(bundle.digest(), chart.version)
		chart.reads = sync.OnceValues(chart.findReads)
		chart.credentials = sync.OnceValue(bundle.findCredentials)
		chart.renders.Clock = r.decoder.Clock
		chart.program = sync.OnceValues(func() (_ *program, err error) {
			defer recoverAsFault(&err)
			root, err := (&unpacker{version: chart.version}).bundle(bundle)
			if err != nil {
				return nil, err
			}
			return newProgram(root, chart.version, r.decoder), nil
		})
		return chart, nil
	})
}

// Digest covers the bytes of the chart and its dependencies, the place of
// those files that are the user's, and the version of Helm.
func (c *Chart) Digest() model.Digest { return c.digest }

// Name returns the chart's name.
func (c *Chart) Name() string {
	if c.bundle.name != "" {
		return c.bundle.name
	}
	if program, err := c.program(); err == nil {
		return program.root.chart.Name()
	}
	return path.Base(c.bundle.label)
}

// Dependencies returns the subcharts that were fetched from a repository.
func (c *Chart) Dependencies() []model.Source { return c.bundle.sources }

func recoverAsFault(err *error) {
	if cause := recover(); cause != nil {
		*err = &diag.Finding{Message: fmt.Sprintf("Helm failed on this chart: %v", cause)}
	}
}

func firstFinding(err error) error { return &diag.All(err)[0] }
