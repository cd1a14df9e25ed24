package model

// Application is an Argo CD Application with everything that it deploys.
// Generated and hand-written ones take the same form.
type Application struct {
	// Resource is the Application's own manifest.
	Resource
	// Hub is the cluster whose Argo CD reads it, and Cluster the one it deploys
	// to. In hand-written files either may be unknown.
	Hub, Cluster string
	// Addon is empty unless the Application was generated for an addon.
	Addon string
	// Parent is the Application that deploys this one, if any.
	Parent      *Application
	Project     string
	Destination Destination
	// Folder is the folder of the generated tree that it syncs; empty for a
	// hand-written Application.
	Folder string
	// Sources are the charts, bases and files from which Resources came.
	Sources   []Source
	Resources []Resource
	// Failure says why a hand-written Application may deploy more than Resources:
	// a source failed, or could not be had. It is empty if they are all.
	Failure string
	// AskedAPIs is set in hand-written files. It holds the APIs that its charts asked
	// for and that Kubernetes itself does not have, each with the answer that they got.
	AskedAPIs map[string]bool
	// Set is the ApplicationSet that makes it, if one does.
	Set *Object
	// StandIn marks an Application that does not exist as such. It was made with a stand-in for something
	// that the input lacks: a cluster that its ApplicationSet selects, or a value that a root chart's installer gives.
	StandIn bool
	// Wave orders the addons of one cluster, and After gives the reasons.
	Wave  int
	After []Dependency
	// Transformations are the steps by which the fleet's transforms arrived at Resources, in order.
	Transformations []Transformation
}

// Transformation is one change that a transform has made to one object.
type Transformation struct {
	Transform string
	// Origin is the transform, or its patch.
	Origin Origin
	// After is nil if a patch has deleted the object.
	Before, After *Object
}

// Destination is where an Application deploys. Server and Name are both set
// when the cluster is known by both.
type Destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// Source is one input of an Application.
type Source struct {
	// URL is the chart repository, git repository or file; empty when local.
	URL string
	// Chart is the chart's name, if the source is a chart.
	Chart string
	// Path is the folder or file, in the fleet or in the git repository.
	Path string
	// Version is the chart version or git ref, as written.
	Version string
	At      Position
	// Tool, Resolved and Files are set for a hand-written Application, as far as
	// they are known. Resolved is the exact version or the commit that Version
	// came to, and Files are those that a plain directory's objects came from.
	Tool     Tool
	Resolved string
	Files    []string
	// Release, HelmVersion and Values are set for the chart of an addon or Application.
	Release     string
	HelmVersion HelmVersion
	Values      []Layer
}

// Tool is how Argo CD renders a source.
type Tool string

// The tools are named as their blocks in an Application's source.
const (
	Helm      Tool = "helm"
	Kustomize Tool = "kustomize"
	Directory Tool = "directory"
)

// Layer is one set of values. Of several layers, the later wins.
type Layer struct {
	// Name says who set them, such as "the addon" or "cluster prd".
	Name   string
	Values map[string]any
	Origin Origin
	// Inputs finds the vars, labels and params that a value is made from. Each note has one's name, and
	// the line that sets it. It may be nil, and it evaluates the addon, so call it only to show something.
	Inputs func(Path) []Note `json:"-"`
	// Numerals has, by Path.String, the numbers such as 1.10 that CUE gave with more digits than Values keeps.
	Numerals map[string]Numeral
}

// Numeral is a number as it was written.
type Numeral struct {
	Text   string
	Origin Origin
}

// Dependency says that an addon is created after another, and why.
type Dependency struct {
	Addon  string `json:"addon"`
	Reason string `json:"reason"`
}

// RootChart is one installation of a hand-written chart that holds Applications, and that none in the input deploys.
type RootChart struct {
	// Path is the chart's folder, and Hub is as in its Applications.
	Path, Hub string
	// Namespace is the release's. It is empty if that was guessed.
	Namespace string
	// Resources are its objects, but for those in Unsure, which rest on a guessed namespace, release name or value.
	Resources, Unsure []Resource
}
