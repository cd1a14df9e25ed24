package helm

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// defaultAPIs is sorted, where Helm's list is in map order.
var defaultAPIs = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(chartutil.DefaultVersionSet)) })

// apiUsage records what a render read of a cluster's APIs. The render's result
// holds for any cluster that would have given the same answers.
type apiUsage struct {
	// Answers holds the result of each call of APIVersions.Has.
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

func hasAPI(apis []string, api string) bool {
	_, isDefault := slices.BinarySearch(defaultAPIs(), api)
	_, isAdded := slices.BinarySearch(apis, api)
	return isDefault || isAdded
}

// capabilities is Helm's Capabilities, but notes what templates read of the
// APIs. Its fields are exported so that they survive a template's deepCopy.
type capabilities struct {
	KubeVersion chartutil.KubeVersion
	HelmVersion any
	// Whole records that the whole list of APIs was read, and Ask that one API was.
	Whole func() *chartutil.Capabilities
	Ask   question
}

type question func(api string) bool

func (q question) Has(api string) bool { return q(api) }

func newCapabilities(cluster Capabilities, usage *apiUsage) (*capabilities, error) {
	version, err := chartutil.ParseKubeVersion(cluster.Kubernetes)
	if err != nil {
		return nil, &diag.Finding{
			Message: fmt.Sprintf("%q is not a Kubernetes version", cluster.Kubernetes),
			Hint:    `write it as in "1.32.8"`,
		}
	}
	helmVersion := chartutil.DefaultCapabilities.HelmVersion

	whole := func() *chartutil.Capabilities {
		if usage.List == nil {
			usage.List = new(memo.Key(cluster.APIs))
		}
		apis := slices.Concat(defaultAPIs(), cluster.APIs)
		return &chartutil.Capabilities{KubeVersion: *version, HelmVersion: helmVersion, APIVersions: apis}
	}
	ask := func(api string) bool {
		usage.Answers[api] = hasAPI(cluster.APIs, api)
		return usage.Answers[api]
	}
	return &capabilities{KubeVersion: *version, HelmVersion: helmVersion, Whole: whole, Ask: ask}, nil
}

func (c *capabilities) Questions() any                    { return struct{ APIVersions question }{c.Ask} }
func (c *capabilities) APIVersions() chartutil.VersionSet { return c.Whole().APIVersions }
func (c *capabilities) MarshalJSON() ([]byte, error)      { return json.Marshal(c.Whole()) }
func (c *capabilities) MarshalYAML() (any, error)         { return c.Whole(), nil }
func (c *capabilities) String() string                    { return fmt.Sprint(*c.Whole()) }
