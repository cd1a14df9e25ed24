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

// observed is all that a render learned of a cluster's APIs. Its result holds
// for any cluster that would have given the same answers.
type observed struct {
	Answers map[string]bool
	// List is the digest of the APIs, if a template read the whole list.
	List *model.Digest
}

func (o *observed) holdsFor(apis []string) bool {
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
	Whole       func() *chartutil.Capabilities
	Ask         question
}

type question func(api string) bool

func (q question) Has(api string) bool { return q(api) }

func newCapabilities(cluster Capabilities, seen *observed) (*capabilities, error) {
	version, err := chartutil.ParseKubeVersion(cluster.Kubernetes)
	if err != nil {
		return nil, &diag.Finding{Message: fmt.Sprintf("%q is not a Kubernetes version", cluster.Kubernetes), Hint: `write it as in "1.32.8"`}
	}
	helmVersion := chartutil.DefaultCapabilities.HelmVersion
	return &capabilities{
		KubeVersion: *version,
		HelmVersion: helmVersion,
		Whole: func() *chartutil.Capabilities {
			if seen.List == nil {
				seen.List = new(memo.Key(cluster.APIs))
			}
			return &chartutil.Capabilities{KubeVersion: *version, HelmVersion: helmVersion, APIVersions: slices.Concat(defaultAPIs(), cluster.APIs)}
		},
		Ask: func(api string) bool {
			seen.Answers[api] = hasAPI(cluster.APIs, api)
			return seen.Answers[api]
		},
	}, nil
}

func (c *capabilities) Questions() any                    { return struct{ APIVersions question }{c.Ask} }
func (c *capabilities) APIVersions() chartutil.VersionSet { return c.Whole().APIVersions }
func (c *capabilities) MarshalJSON() ([]byte, error)      { return json.Marshal(c.Whole()) }
func (c *capabilities) MarshalYAML() (any, error)         { return c.Whole(), nil }
func (c *capabilities) String() string                    { return fmt.Sprint(*c.Whole()) }
