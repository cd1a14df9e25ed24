package helm

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// defaultAPIs3 is sorted, where Helm's list is in map order.
var defaultAPIs3 = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(chartutil.DefaultVersionSet)) })

func defaultAPIs(version model.HelmVersion) []string {
	if version == model.Helm4 {
		return defaultAPIs4()
	}
	return defaultAPIs3()
}

// apiUsage records what a render read of a cluster's APIs. The render's result
// holds for any cluster that would have given the same answers.
type apiUsage struct {
	// Answers holds the result of each call of APIVersions.Has that Helm's defaults do not decide.
	Answers map[string]bool
	// List is the digest of the APIs, if a template read the whole list.
	List *model.Digest
}

func newAPIUsage() *apiUsage { return &apiUsage{Answers: map[string]bool{}} }

func (o *apiUsage) holdsFor(apis []string) bool {
	for api, answer := range o.Answers {
		if hasAPI(apis, api) != answer {
			return false
		}
	}
	return o.List == nil || *o.List == memo.Key(apis)
}

func hasAPI(sorted []string, api string) bool {
	_, found := slices.BinarySearch(sorted, api)
	return found
}

// capabilities is Helm's Capabilities, but notes what templates read of the APIs. Its fields
// are exported so that they survive a template's deepCopy. K is the KubeVersion of one Helm.
type capabilities[K any] struct {
	KubeVersion K
	HelmVersion any
	// List records that the whole list of APIs was read, and Ask that one API was.
	List func() chartutil.VersionSet
	Ask  question
}

type question func(api string) bool

func (q question) Has(api string) bool { return q(api) }

func parseKubernetes(text string) (chartutil.KubeVersion, error) {
	version, err := chartutil.ParseKubeVersion(text)
	if err != nil {
		return chartutil.KubeVersion{}, &diag.Finding{
			Message: fmt.Sprintf("%q is not a Kubernetes version", text),
			Hint:    `write it as in "1.32.8"`,
		}
	}
	return *version, nil
}

func (j *job) hasAPI(api string) bool {
	if hasAPI(defaultAPIs(j.version), api) {
		return true
	}
	j.usage.Answers[api] = hasAPI(j.release.Capabilities.APIs, api)
	return j.usage.Answers[api]
}

// capabilities returns what the templates of a run see of the cluster.
func (j *job) capabilities(run *engine.Run) any {
	cluster := j.release.Capabilities
	list := func() chartutil.VersionSet {
		run.NoteUnrecordedRead()
		if j.usage.List == nil {
			j.usage.List = new(memo.Key(cluster.APIs))
		}
		return slices.Concat(defaultAPIs(j.version), cluster.APIs)
	}
	if j.version == model.Helm4 {
		version := newKubeVersion4(cluster.Kubernetes, j.kubernetes)
		return &capabilities[kubeVersion4]{version, buildInfo4(), list, run.Ask}
	}
	return &capabilities[chartutil.KubeVersion]{j.kubernetes, chartutil.DefaultCapabilities.HelmVersion, list, run.Ask}
}

// whole returns the fields of Helm's own Capabilities, for printing.
func (c *capabilities[K]) whole() any {
	return struct {
		KubeVersion K
		APIVersions chartutil.VersionSet
		HelmVersion any
	}{c.KubeVersion, c.List(), c.HelmVersion}
}

func (c *capabilities[K]) Questions() any                    { return struct{ APIVersions question }{c.Ask} }
func (c *capabilities[K]) APIVersions() chartutil.VersionSet { return c.List() }
func (c *capabilities[K]) MarshalJSON() ([]byte, error)      { return json.Marshal(c.whole()) }
func (c *capabilities[K]) MarshalYAML() (any, error)         { return c.whole(), nil }
func (c *capabilities[K]) String() string                    { return fmt.Sprint(c.whole()) }
