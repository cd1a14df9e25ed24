package helm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/garboard/garboard/compiler/model"
)

// Render returns the objects of one release.
func (c *Chart) Render(_ context.Context, release Release) (_ *Output, err error) {
	defer recoverAsFault(&err)
	root, err := c.unpacked()
	if err != nil {
		return nil, err
	}
	values, err := userValues(release)
	if err != nil {
		return nil, err
	}
	instance := root.instance()
	if err := chartutil.ProcessDependenciesWithMerge(instance, values); err != nil {
		return nil, asFault(err)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, release.Cluster.APIs)
	version, err := chartutil.ParseKubeVersion(release.Cluster.Kubernetes)
	if err != nil {
		return nil, asFault(err)
	}
	capabilities.KubeVersion = *version
	options := chartutil.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(instance, values, options, capabilities, true)
	if err != nil {
		return nil, asFault(err)
	}
	files, err := engine.Render(instance, top)
	if err != nil {
		return nil, asFault(err)
	}
	if !release.SkipCRDs {
		for _, crd := range instance.CRDObjects() {
			files[crd.Filename] = string(crd.File.Data)
		}
	}
	output := &Output{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for _, document := range splitOutput([]byte(files[name])) {
			if strings.HasSuffix(name, "NOTES.txt") || !roleOf(document).keptIn(release) {
				continue
			}
			objects, err := c.renderer.decoder.Objects(document)
			if err != nil {
				return nil, asFault(err)
			}
			for _, object := range objects {
				output.Resources = append(output.Resources, model.Resource{Object: object, Origin: model.Origin{Via: name}})
			}
		}
	}
	return output, nil
}

func (u *unit) instance() *chart.Chart {
	copied, metadata := *u.chart, *u.chart.Metadata
	copied.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	for _, subchart := range u.subcharts {
		copied.AddDependency(subchart.instance())
	}
	return &copied
}
