// Package helm renders Helm charts in-process, to the objects that
// `helm template --include-crds --skip-tests` prints in Helm 3 or Helm 4. It is
// the only package that imports Helm, whose version 3 serves for both.
package helm

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// Sources fetches charts from repositories. The version may be a range.
type Sources interface {
	Chart(ctx context.Context, repo, name, version string) (archive []byte, resolvedVersion string, err error)
}

// Renderer loads each chart once. It and its charts are safe for concurrent use.
type Renderer struct {
	sources Sources
	decoder *decode.Decoder
	charts  memo.Map[Ref, *Chart]
	// slots lets one render run on each core. More would finish no sooner, and each holds megabytes.
	slots *semaphore.Weighted
}

// New returns a renderer that decodes its output with the run's shared decoder.
func New(sources Sources, decoder *decode.Decoder) *Renderer {
	return &Renderer{sources: sources, decoder: decoder, slots: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))}
}

// Ref names a chart: a folder or archive at Path in Space or, when Repo is set,
// a version of a chart in a repository.
type Ref struct {
	Space               *workspace.Space
	Path                string
	Repo, Name, Version string
	// HelmVersion is the Helm that loads and renders it. The default is 3.
	HelmVersion model.HelmVersion
	// Partial puts an empty chart in the place of a dependency that cannot be had.
	Partial bool
}

// Capabilities is what a chart sees of a cluster.
type Capabilities struct {
	// Kubernetes is a version such as "1.32.8".
	Kubernetes string
	// Assumed is set when the real version is not known.
	Assumed bool
	// APIs is sorted, and is added to Helm's defaults.
	APIs []string
}

// With returns the capabilities as a source overrides them. An empty argument overrides nothing.
func (c Capabilities) With(kubernetes string, apis []string) Capabilities {
	if kubernetes != "" {
		c.Kubernetes = kubernetes
		c.Assumed = false
	}
	if len(apis) > 0 {
		c.APIs = slices.Sorted(slices.Values(apis))
	}
	return c
}

// WithoutSuffix drops what follows the numbers of the version, as Argo CD does before it calls Helm.
func (c Capabilities) WithoutSuffix() Capabilities {
	if parsed, err := chartutil.ParseKubeVersion(c.Kubernetes); err == nil {
		c.Kubernetes = strings.TrimPrefix(parsed.Version, "v")
	}
	return c
}

// Release is every input of a render but the chart. It must not be changed afterwards.
type Release struct {
	Name, Namespace string
	// Values are merged, with their nulls kept, and count as read from a values file.
	Values       map[string]any
	Capabilities Capabilities
	// Set is applied over Values, in order.
	Set                                        []Parameter
	SkipCRDs, KeepTests, SkipHooks, SkipSchema bool
	// Vary is the ID of an Impurity whose call is to give another result.
	Vary string
}

// Parameter is a --set or, with String, a --set-string, as Argo CD passes it.
type Parameter struct {
	Name, Value string
	String      bool
}

// Output is the result of a render. It is shared: copy a slice before changing it.
type Output struct {
	Resources  []model.Resource
	Impurities []Impurity
	Unset      []Unset
	// LostSeparators are the lines at which the user's templates print two objects with no --- between them.
	LostSeparators []model.Position
	// AskedAPIs holds the APIs that templates asked for and that Helm's defaults lack, each with the answer.
	AskedAPIs map[string]bool
}

// Use is a chart with the values that it was given, for the rules about both.
type Use struct {
	Chart  *Chart
	Values []model.Layer
	Unset  []Unset
	// LostSeparators and AskedAPIs are as in Output.
	LostSeparators []model.Position
	AskedAPIs      map[string]bool
}

// UseOf returns the use of a chart that gave the output.
func (o *Output) UseOf(chart *Chart, values []model.Layer) Use {
	return Use{Chart: chart, Values: values, Unset: o.Unset, LostSeparators: o.LostSeparators, AskedAPIs: o.AskedAPIs}
}

// Impurity is a call in a template that makes the objects differ between runs of Helm.
type Impurity struct {
	ID, Function string
	// Cause is "randomness", "the clock" or "map order".
	Cause    string
	Template string
	Line     int
	// At is set if the template is the user's.
	At model.Position
}

// Unset is a value that one of the user's own templates printed although it is not set.
type Unset struct {
	// Expression is as written, such as ".Values.host".
	Expression string
	// Path is its place in the release's values, when known.
	Path model.Path
	At   model.Position
	Hint string
	// HasNearName is set when a key beside it is spelt almost alike.
	HasNearName bool `json:",omitempty"`
}

// ValueError is a failure for which one of the release's values is to blame.
// Its message quotes no value.
type ValueError struct {
	Path          model.Path
	Message, Hint string
	Rewrites      []diag.Rewrite
}

func (e *ValueError) Error() string { return e.Message }
