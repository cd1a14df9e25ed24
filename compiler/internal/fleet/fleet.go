// Package fleet turns a fleet's CUE and YAML into plain values: for each
// cluster, the addons that are on, with their overrides layered. It is the only
// package that imports CUE.
package fleet

import (
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// FileName is the file that marks a fleet's root.
const FileName = "fleet.cue"

// Fleet is what could be read. Whatever is missing from it has a finding.
// Its addons are evaluated for one cluster at a time, by Evaluate.
type Fleet struct {
	Settings model.Fleet
	// Application is layered over every addon's Application.
	Application model.Layer
	Ignore      []diag.Ignore
	Projects    []Project
	Policies    []*Policy
	// Clusters holds, sorted by name, those that have no fault of their own, and Faulty what is known of the others.
	Clusters []*ClusterSpec
	Faulty   []model.Cluster
	// Declared has every addon, even one that is on for no cluster.
	Declared []Declared

	loader      *loader
	definitions []*definition
}

// Declared is what is known of an addon before it is evaluated for a cluster.
type Declared struct {
	Name string
	// Project is nil when it depends on the cluster.
	Project *string
	Origin  model.Origin
}

// Project is an AppProject as the user wrote it.
type Project struct {
	Name           string
	Hubs           []string
	Metadata, Spec map[string]any
	// PerHub holds, by hub, the fields that are layered over Metadata and Spec.
	PerHub map[string]any
	// Broken marks a project with a fault, against which nothing can be checked.
	Broken bool
	// Origin locates fields by their path in the manifest.
	Origin model.Origin
}

// ClusterSpec is a cluster as the fleet describes it.
type ClusterSpec struct {
	model.Cluster
	CRDs        []Manifests
	APIs        []string
	Register    *Register
	Application model.Layer
	Orphan      bool

	// digest is that of its fields.
	digest model.Digest
	// input is what an addon sees as `cluster`.
	input     map[string]any
	varLayers []varLayer
	// packedOverrides is its `addons` as JSON, which takes far less memory.
	// overrides is the same decoded, and is set only while the cluster is evaluated.
	packedOverrides []byte
	overrides       map[string]clusterOverride
	// addonEntries sums up its `addons`.
	addonEntries map[string]addonEntry
	hold         string
}

// addonEntry is what is needed of a cluster's entry for an addon while the cluster is not evaluated.
type addonEntry struct {
	// hold is the reason, if the cluster holds the addon.
	hold        string
	setsEnabled bool
	// overrides is set when the entry has a field of an override.
	overrides bool
}

// IsHub reports whether the cluster runs its own Argo CD.
func (c *ClusterSpec) IsHub() bool { return c.Hub == c.Name }

// Address returns the server and name by which the cluster's hub knows it.
func (c *ClusterSpec) Address() model.Destination {
	if c.IsHub() && c.Register == nil {
		return model.Destination{Server: c.Server, Name: argo.InClusterName}
	}
	return model.Destination{Server: c.Server, Name: c.Name}
}

// Evaluation is the fleet's addons as one cluster gets them.
type Evaluation struct {
	*ClusterSpec
	// Placements has every addon, on or off, and Enabled those that are on and
	// could be evaluated. Both are sorted by name.
	Placements []model.Placement
	Enabled    []*Addon
	// Partial is set when an addon that is on could not be evaluated.
	Partial bool
}

// Register says how a hub authenticates to a cluster.
type Register struct {
	CAData         string `json:"caData"`
	AWS            *AWS   `json:"aws"`
	Exec           *Exec  `json:"exec"`
	ExternalSecret *struct {
		Store string `json:"store"`
		Key   string `json:"key"`
	} `json:"externalSecret"`
}

// AWS is Argo CD's awsAuthConfig.
type AWS struct {
	ClusterName string `json:"clusterName"`
	RoleARN     string `json:"roleARN,omitempty"`
}

// Exec is Argo CD's execProviderConfig.
type Exec struct {
	Command            string            `json:"command"`
	Args               []string          `json:"args,omitempty"`
	Env                map[string]string `json:"env,omitempty"`
	APIVersion         string            `json:"apiVersion"`
	InstallHint        string            `json:"installHint,omitempty"`
	ProvideClusterInfo bool              `json:"provideClusterInfo,omitempty"`
	Config             map[string]any    `json:"config,omitempty"`
}

// Addon is an addon as one cluster gets it.
type Addon struct {
	Name, Project, Namespace string
	Needs, After             []string
	First                    bool
	Helm                     *Helm
	Kustomize                string
	Manifests                []Manifests
	Resources                []model.Resource
	Patches                  []Patch
	APIs                     []string
	// Transforms are those of the fleet that apply, in order.
	Transforms []*Transform
	// HelmVersion is the fleet's, which a kustomization's helmCharts follow.
	HelmVersion model.HelmVersion
	// Application holds the layers over the generated Application, in order.
	Application []model.Layer
	Orphan      bool
	Ignore      []diag.Ignore
	Origin      model.Origin
	// Files names the values files and patches that were read for it, or looked for.
	Files []string

	// loader and where answer questions about how it is written.
	loader *loader
	where  scope
}

// Helm is a chart with its values.
type Helm struct {
	Chart, Repo, Git, Version, Release string
	SkipCRDs                           bool
	HelmVersion                        model.HelmVersion
	Values                             []model.Layer
	// VersionOrigin is the addon's version, or the override that replaced it.
	VersionOrigin model.Origin

	versionField model.Path
}

// Manifests names a file, folder or URL, or a path in a git repository.
type Manifests struct {
	Path   string       `json:"path"`
	Git    string       `json:"git"`
	Ref    string       `json:"ref"`
	Origin model.Origin `json:"-"`

	field model.Path
}

// Patch is a kustomize patch, with its file already read.
type Patch struct {
	Target   *Target
	Text     []byte
	Optional bool
	Origin   model.Origin
}

// Target selects the objects of a patch.
type Target struct {
	Group              string `json:"group"`
	Version            string `json:"version"`
	Kind               string `json:"kind"`
	Name               string `json:"name"`
	Namespace          string `json:"namespace"`
	LabelSelector      string `json:"labelSelector"`
	AnnotationSelector string `json:"annotationSelector"`
}
