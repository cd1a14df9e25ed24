// Package fleet turns a fleet's CUE and YAML into plain values: for each
// cluster, the addons that are on, with their overrides layered. It is the only
// package that imports CUE.
package fleet

import "github.com/garboard/garboard/compiler/model"

// FileName is the file that marks a fleet's root.
const FileName = "fleet.cue"

// Fleet is what could be evaluated. Whatever is missing from it has a diagnostic.
type Fleet struct {
	Settings model.Fleet
	// Application is layered over every addon's Application.
	Application model.Layer
	Ignore      []Ignore
	Projects    []Project
	Clusters    []*Cluster
	Policies    []*Policy
	// Declared has every addon, on anywhere or not.
	Declared []Declared
}

// Declared is what is known of an addon before it meets a cluster.
type Declared struct {
	Name string
	// Project is nil when it depends on the cluster.
	Project *string
	Origin  model.Origin
}

// Ignore accepts the findings of one rule.
type Ignore struct {
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	Object  string `json:"object"`
	Cluster string `json:"cluster"`
	// Addon is set when the entry belongs to one.
	Addon  string       `json:"-"`
	Origin model.Origin `json:"-"`
}

// Project is an AppProject as the user wrote it.
type Project struct {
	Name           string
	Hubs           []string
	Metadata, Spec map[string]any
	// Broken marks a project with a fault, against which nothing can be checked.
	Broken bool
	// Origin locates fields by their path in the manifest.
	Origin model.Origin
}

// Cluster is a cluster with the addons that are on for it.
type Cluster struct {
	model.Cluster
	CRDs        []Manifests
	APIs        []string
	Register    *Register
	Application model.Layer
	Orphan      bool
	// Enabled has the addons that are on and could be evaluated, sorted by name.
	Enabled []*Addon
	// Partial is set when one that is on could not be.
	Partial bool

	// facts is what an addon sees as `cluster`.
	facts     map[string]any
	varLayers []varLayer
	overrides map[string]clusterOverride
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
	Helm                     *Helm
	Kustomize                string
	Manifests                []Manifests
	Resources                []model.Resource
	Patches                  []Patch
	APIs                     []string
	// Application holds the layers over the generated Application, in order.
	Application []model.Layer
	Orphan      bool
	Ignore      []Ignore
	Origin      model.Origin
}

// Helm is a chart with its values.
type Helm struct {
	Chart, Repo, Git, Version, Release string
	SkipCRDs                           bool
	Values                             []model.Layer
	// VersionOrigin is the addon's version, or the override that replaced it.
	VersionOrigin model.Origin
}

// Manifests names a file, folder or URL, or a path in a git repository.
type Manifests struct {
	Path   string       `json:"path"`
	Git    string       `json:"git"`
	Ref    string       `json:"ref"`
	Origin model.Origin `json:"-"`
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
