package helm

import (
	"context"
	"sync"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/render/helm/reads"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// storedRender is a successful render as it is kept between runs, beside its objects.
type storedRender struct {
	Seen       *observed
	Origins    []storedOrigin
	Impurities []Impurity `json:",omitempty"`
	Unset      []Unset    `json:",omitempty"`
}

type storedOrigin struct {
	model.Position
	Via string `json:",omitempty"`
}

// storedKey is the key of the nth render of the releases that differ only in their cluster's APIs.
func (c *Chart) storedKey(releases model.Digest, n int) model.Digest {
	return memo.Key("helm", c.digest, releases, n)
}

// recall looks for a render from an earlier run. Failing that, it returns the key for a new one.
func (c *Chart) recall(releases model.Digest, release Release) (found result, free model.Digest) {
	for n := 0; ; n++ {
		var stored storedRender
		objects, ok := c.store.Get(c.storedKey(releases, n), &stored)
		if !ok {
			return result{}, c.storedKey(releases, n)
		}
		if stored.Seen.holdsFor(release.Capabilities.APIs) {
			return result{seen: stored.Seen, output: c.revive(stored, objects, release)}, free
		}
	}
}

func (c *Chart) revive(stored storedRender, objects []*model.Object, release Release) *Output {
	// Finding a field's line takes the templates, so it costs a render, but only when there is a finding.
	afresh := sync.OnceValue(func() []model.Resource {
		output, err := c.render(context.Background(), release, &observed{Answers: map[string]bool{}})
		if err != nil {
			return nil
		}
		c.addLocators(output, release)
		return output.Resources
	})
	output := &Output{Resources: make([]model.Resource, len(objects)), Impurities: stored.Impurities, Unset: stored.Unset}
	for i, object := range objects {
		origin := model.Origin{Position: stored.Origins[i].Position, Via: stored.Origins[i].Via}
		if origin.File != "" {
			origin.Locate = func(field model.Path) model.Position {
				if resources := afresh(); i < len(resources) {
					return resources[i].Origin.At(field...)
				}
				return model.Position{}
			}
		}
		output.Resources[i] = model.Resource{Object: object, Origin: origin}
	}
	return output
}

func (c *Chart) keep(key model.Digest, seen *observed, output *Output) {
	if c.store == nil {
		return
	}
	stored := storedRender{Seen: seen, Impurities: output.Impurities, Unset: output.Unset}
	objects := make([]*model.Object, len(output.Resources))
	for i, resource := range output.Resources {
		objects[i], stored.Origins = resource.Object, append(stored.Origins, storedOrigin{resource.Origin.Position, resource.Origin.Via})
	}
	c.store.Put(key, stored, objects...)
}

// Reads returns the values that the chart can read.
func (c *Chart) Reads() (*reads.Reads, error) {
	return cache.Value(c.store, memo.Key("reads", c.digest), func() (*reads.Reads, error) {
		outline, err := c.Outline()
		if err != nil {
			return nil, err
		}
		return reads.Analyze(outline), nil
	})
}
