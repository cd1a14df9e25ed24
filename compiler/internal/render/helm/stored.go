package helm

import (
	"context"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// storedRender is a successful render as it is kept between runs, beside its objects.
type storedRender struct {
	APIUsage   *apiUsage
	Origins    []storedOrigin
	Impurities []Impurity `json:",omitempty"`
	Unset      []Unset    `json:",omitempty"`

	LostSeparators []model.Position `json:",omitempty"`
}

type storedOrigin struct {
	model.Position
	Via string `json:",omitempty"`
}

// storedKey is the key of the nth render of the releases that differ only in their cluster's APIs.
func (c *Chart) storedKey(releaseKey model.Digest, n int) model.Digest {
	return memo.Key("helm", c.digest, releaseKey, n)
}

// loadStored looks for a render from an earlier run. Failing that, it returns the key to save a new one under.
func (c *Chart) loadStored(releaseKey model.Digest, release Release) (found result, freeKey model.Digest) {
	for n := 0; ; n++ {
		key := c.storedKey(releaseKey, n)
		var stored storedRender
		objects, ok := c.store.Get(key, &stored)
		if !ok {
			return result{}, key
		}
		if stored.APIUsage.holdsFor(release.Capabilities.APIs) {
			return result{usage: stored.APIUsage, output: c.outputOf(stored, objects, release)}, model.Digest{}
		}
	}
}

func (c *Chart) outputOf(stored storedRender, objects []*model.Object, release Release) *Output {
	// Finding a field's line needs the templates. That costs a render, but only when there is a finding.
	renderAgain := sync.OnceValue(func() []model.Resource {
		output, err := c.render(context.Background(), release, newAPIUsage())
		if err != nil {
			return nil
		}
		c.addLocators(output, release)
		return output.Resources
	})

	resources := make([]model.Resource, len(objects))
	for i, object := range objects {
		origin := model.Origin{Position: stored.Origins[i].Position, Via: stored.Origins[i].Via}
		if origin.File != "" {
			origin.Locate = func(field model.Path) model.Position {
				if rendered := renderAgain(); i < len(rendered) {
					return rendered[i].Origin.At(field...)
				}
				return model.Position{}
			}
		}
		resources[i] = model.Resource{Object: object, Origin: origin}
	}
	return &Output{
		Resources:      resources,
		Impurities:     stored.Impurities,
		Unset:          stored.Unset,
		LostSeparators: stored.LostSeparators,
		AskedAPIs:      stored.APIUsage.Answers,
	}
}

func (c *Chart) saveStored(key model.Digest, usage *apiUsage, output *Output) {
	if c.store == nil {
		return
	}
	stored := storedRender{
		APIUsage:       usage,
		Impurities:     output.Impurities,
		Unset:          output.Unset,
		LostSeparators: output.LostSeparators,
	}
	objects := make([]*model.Object, len(output.Resources))
	for i, resource := range output.Resources {
		objects[i] = resource.Object
		stored.Origins = append(stored.Origins, storedOrigin{resource.Origin.Position, resource.Origin.Via})
	}
	c.store.Put(key, stored, objects...)
}
