// Package render turns an Application's sources into objects: charts,
// kustomizations, manifests and patches, with namespaces settled.
package render

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/internal/render/transform"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// Renderer serves one run, and is safe for concurrent use.
type Renderer struct {
	// Space holds the user's files.
	Space   *workspace.Space
	Sources *source.Resolver
	Decoder *decode.Decoder
	Kinds   *kinds.Reader

	charts       *helm.Renderer
	kustomize    *kustomize.Builder
	transformer  *transform.Transformer
	manifests    memo.Map[manifestsKey, []model.Resource]
	unread       memo.Map[string, []string]
	namespaces   memo.Map[namespaceKey, *model.Object]
	capabilities memo.Map[model.Digest, []string]
}

// New returns a renderer for the files of a space. It keeps its results in store
// between runs, and in memory for as long as clock says. Either may be nil.
func New(space *workspace.Space, sources *source.Resolver, store *cache.Store, clock *memo.Clock) *Renderer {
	decoder := decode.New(store, clock)
	charts := helm.New(sources, decoder)
	r := &Renderer{
		Space:     space,
		Sources:   sources,
		Decoder:   decoder,
		Kinds:     kinds.NewReader(store, clock),
		charts:    charts,
		kustomize: kustomize.New(sources, charts, decoder),

		transformer: transform.New(sources, store, clock),
	}
	r.manifests.Clock = clock
	r.namespaces.Clock = clock
	r.capabilities.Clock = clock
	return r
}

// Output is what some sources give, with the evidence that rules need about them.
type Output struct {
	Resources []model.Resource
	// Bases are the remote files, git bases and charts that manifests and kustomizations name.
	Bases []model.Source
	// Subcharts are the dependencies that were fetched for a folder chart.
	Subcharts []model.Source
	Charts    []helm.Use
	// Missing are the dependencies that a partial chart lacks. It is set even if the chart fails.
	Missing []helm.Missing
	// Empty holds the files and folders of manifests that give no object.
	Empty []model.Source
	// Unread holds the files in folders of manifests that look like manifests, but lack the extension.
	Unread []string
	// Drifts is filled in by FindDrifts.
	Drifts []Drift

	impurities []helm.Impurity
}

// Add appends another output.
func (o *Output) Add(other Output) {
	// Slices may be shared, so none is appended to in place.
	o.Resources = join(o.Resources, other.Resources)
	o.Bases = join(o.Bases, other.Bases)
	o.Subcharts = join(o.Subcharts, other.Subcharts)
	o.Charts = join(o.Charts, other.Charts)
	o.Empty = join(o.Empty, other.Empty)
	o.Unread = join(o.Unread, other.Unread)
	o.Drifts = join(o.Drifts, other.Drifts)
	o.impurities = join(o.impurities, other.impurities)
}

func join[T any](first, second []T) []T {
	if len(first) == 0 {
		return second
	}
	return append(slices.Clip(first), second...)
}

// withOrigins gives an origin to each resource that is not written in one of the user's files.
func withOrigins(resources []model.Resource, place func(model.Resource) model.Origin) []model.Resource {
	result := slices.Clone(resources)
	for i, resource := range result {
		if resource.Origin.File == "" {
			result[i].Origin = place(resource)
			result[i].Origin.Via = resource.Origin.Via
			result[i].Origin.ViaLine = resource.Origin.ViaLine
		}
	}
	return result
}

func withPosition(resources []model.Resource, at model.Position) []model.Resource {
	return withOrigins(resources, func(model.Resource) model.Origin { return model.Origin{Position: at} })
}
