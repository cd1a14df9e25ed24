package helm

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm/reads"
	"github.com/garboard/garboard/compiler/model"
)

// Release returns what the chart's Chart.yaml says of this version.
func (c *Chart) Release() (model.Release, error) {
	program, err := c.program()
	if err != nil {
		return model.Release{}, err
	}
	metadata := program.root.chart.Metadata
	release := model.Release{
		Version:     metadata.Version,
		Deprecated:  metadata.Deprecated,
		KubeVersion: metadata.KubeVersion,
	}
	return release, nil
}

// Describe returns what one version of a chart is compared with another by.
func (c *Chart) Describe() (*model.Chart, error) {
	release, err := c.Release()
	if err != nil {
		return nil, err
	}
	whole, err := c.Outline()
	if err != nil {
		return nil, err
	}
	read, err := c.Reads()
	if err != nil {
		return nil, err
	}
	keys := namedKeys(read.Values, nil)
	slices.SortFunc(keys, slices.Compare)
	unread := func(layers []model.Layer) (paths []model.Path) {
		for _, each := range read.Check(layers) {
			paths = append(paths, each.Path)
		}
		return paths
	}
	defaults := whole.AllDefaults()
	return &model.Chart{Release: release, Defaults: defaults, Keys: keys, Files: whole.Files, Unread: unread}, nil
}

func namedKeys(parent *reads.Key, path model.Path) (paths []model.Path) {
	for name, key := range parent.Named {
		// A subchart's globals are set at the top.
		if name == "global" && parent.Chart && len(path) > 0 {
			continue
		}
		inner := append(slices.Clip(path), name)
		paths = append(paths, inner)
		paths = append(paths, namedKeys(key, inner)...)
	}
	return paths
}
