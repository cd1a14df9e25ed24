package helm

import (
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm/valueschema"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// job is one release of a chart, ready for the engine.
type job struct {
	*program
	release Release
	// instance is a private copy of the chart, with only its enabled subcharts.
	instance *chart.Chart
	// values are final. Templates can change them, so each execution gets a copy.
	values map[string]any
	// kubernetes is the cluster's version, and usage notes what templates read of its APIs.
	kubernetes chartutil.KubeVersion
	usage      *apiUsage
}

// checkKubernetes compares the cluster's version with the range in Chart.yaml.
func (j *job) checkKubernetes(version string) error {
	wanted := j.instance.Metadata.KubeVersion
	if wanted == "" || chartutil.IsCompatibleRange(wanted, version) {
		return nil
	}
	demand := fmt.Sprintf("the chart %s needs Kubernetes %s", j.instance.Name(), wanted)
	if j.release.Capabilities.Assumed {
		return &diag.Finding{
			Rule:    ruleid.NotChecked,
			Cause:   model.CauseKubernetesVersion,
			Message: demand + ", and the cluster's version is not known",
			Hint:    "give it as --kubernetes",
		}
	}
	return &diag.Finding{Cause: model.CauseKubernetesVersion, Message: demand + ", but the cluster has " + version[1:]}
}

// prepare takes the steps of `helm template` that come before the templates.
func (p *program) prepare(release Release, usage *apiUsage) (*job, error) {
	if err := p.root.checkInstallable(release); err != nil {
		return nil, err
	}
	if err := p.checkAPIVersion(); err != nil {
		return nil, err
	}
	kubernetes, err := parseKubernetes(release.Capabilities.Kubernetes)
	if err != nil {
		return nil, err
	}
	j := &job{program: p, release: release, instance: p.root.instance(), kubernetes: kubernetes, usage: usage}
	if err := j.checkKubernetes(kubernetes.Version); err != nil {
		return nil, err
	}

	given, err := userValues(release)
	if err != nil {
		return nil, err
	}
	j.values, err = p.settle(j.instance, given)
	if err != nil {
		// Helm's own message quotes the value, which may be secret.
		return nil, notAMap(j.instance, given, nil)
	}

	if release.SkipSchema {
		return j, nil
	}
	return j, errors.Join(j.checkSchemas(j.instance, j.values, nil)...)
}

// settle leaves an instance with only its enabled subcharts, and returns the final values.
func (p *program) settle(instance *chart.Chart, given map[string]any) (map[string]any, error) {
	if p.version == model.Helm4 {
		if err := p.settleSubcharts4(instance, given); err != nil {
			return nil, err
		}
		return coalesce4(instance, given)
	}
	if err := chartutil.ProcessDependenciesWithMerge(instance, given); err != nil {
		return nil, err
	}
	return coalesce(instance, given)
}

// checkAPIVersion refuses the formats of a chart that Helm 4 cannot install. Helm 3 takes any for v2.
func (p *program) checkAPIVersion() error {
	format := p.root.chart.Metadata.APIVersion
	if p.version != model.Helm4 || format == chart.APIVersionV1 || format == chart.APIVersionV2 {
		return nil
	}
	line, _ := manifest.Document{Text: findRaw(p.root.chart, "Chart.yaml"), Line: 1}.Locate(model.Path{"apiVersion"})
	message := fmt.Sprintf("Helm 4 installs no chart with the apiVersion %q", format)
	return p.root.fault("Chart.yaml", line, message, "write apiVersion: v2")
}

func findRaw(loaded *chart.Chart, name string) []byte {
	return loaded.Raw[slices.IndexFunc(loaded.Raw, func(file *chart.File) bool { return file.Name == name })].Data
}

func (c *parsedChart) checkInstallable(release Release) error {
	name := c.chart.Name()
	if c.isLibrary() {
		return &diag.Finding{Message: fmt.Sprintf("%s is a library chart, which renders nothing by itself", name)}
	}
	if chartutil.ValidateReleaseName(release.Name) != nil {
		return &diag.Finding{
			Message: fmt.Sprintf("Helm does not accept %q as the name of a release", release.Name),
			Hint: `a release name has at most 53 lower-case letters, digits, "-" and ".", ` +
				"and begins and ends with a letter or digit",
		}
	}
	for _, dependency := range c.chart.Metadata.Dependencies {
		isDependency := func(subchart *parsedChart) bool { return subchart.chart.Name() == dependency.Name }
		if !slices.ContainsFunc(c.subcharts, isDependency) {
			return &diag.Finding{
				Message: fmt.Sprintf("the chart %s was packaged without its dependency %s", name, dependency.Name),
				Hint:    "package it with `helm package --dependency-update`",
			}
		}
	}
	return nil
}

// instance copies those parts of a chart that Helm changes while it settles the dependencies.
func (c *parsedChart) instance() *chart.Chart {
	copied := *c.chart
	metadata := *c.chart.Metadata
	copied.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	for _, subchart := range c.subcharts {
		copied.AddDependency(subchart.instance())
	}
	return &copied
}

// notAMap finds the cause of the one failure of Helm's merging: a subchart whose values are not a map.
func notAMap(instance *chart.Chart, given map[string]any, prefix model.Path) error {
	values := manifest.Merge(instance.Values, given)
	for _, subchart := range instance.Dependencies() {
		name := subchart.Name()
		at := append(slices.Clip(prefix), name)
		if _, isSet := values[name]; isSet && manifest.Map(values, name) == nil {
			message := fmt.Sprintf("the value %s must be a map, since it holds the values of a subchart", at)
			return &ValueError{Path: at, Message: message}
		}
		if err := notAMap(subchart, manifest.Map(values, name), at); err != nil {
			return err
		}
	}
	if prefix == nil {
		return &diag.Finding{Message: "Helm cannot merge the values with the chart's defaults"}
	}
	return nil
}

// checkSchemas checks the values of a chart and its subcharts. prefix is their path in the release's values.
func (j *job) checkSchemas(instance *chart.Chart, values map[string]any, prefix model.Path) []error {
	var faults []error
	if parsed := j.parsedOf(instance); parsed.chart.Schema != nil {
		compile := func() (*valueschema.Schema, error) { return valueschema.Compile(parsed.chart.Schema) }
		schema, err := j.schemas.Do(parsed, compile)
		if err != nil {
			return []error{parsed.fault("values.schema.json", 1, "the schema cannot be used: "+err.Error(), "")}
		}
		for _, violation := range schema.Check(values) {
			faults = append(faults, j.violationError(parsed.chart.Name(), prefix, violation))
		}
	}

	for _, subchart := range instance.Dependencies() {
		if below := manifest.Map(values, subchart.Name()); below != nil {
			at := append(slices.Clip(prefix), subchart.Name())
			faults = append(faults, j.checkSchemas(subchart, below, at)...)
		}
	}
	return faults
}

func (j *job) violationError(chartName string, prefix model.Path, violation valueschema.Violation) error {
	at := slices.Concat(prefix, violation.Path)
	subject := "the map of values"
	if len(at) > 0 {
		subject = "the value " + at.String()
	}
	message := fmt.Sprintf("%s %s, says the schema of the chart %s", subject, violation.Problem, chartName)
	if manifest.Get(j.values, at...) == nil && j.dropsDefault(at) {
		violation.Hint = "the chart's default for it is null, which Helm 4 drops: set it, or render with Helm 3"
	}
	return &ValueError{Path: at, Message: message, Hint: violation.Hint, Rewrites: violation.Rewrites}
}
