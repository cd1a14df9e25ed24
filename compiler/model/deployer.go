package model

// Deployer is one step in how a hand-written repository is deployed: a root, an Application or an ApplicationSet.
// A root is a file, chart or kustomization that nothing in the input deploys.
type Deployer struct {
	// Resource is the manifest. A root has only a position.
	Resource
	// Parent is nil for a root. Root is the name of the root that leads here.
	Parent *Deployer
	Root   string
	// ArgoCD tells apart the Argo CDs that one repository serves. The first is "".
	ArgoCD string
	// Host is the cluster that holds the manifest, or "" for the one that its root is applied to.
	Host string
	// Application is nil for a root and for an ApplicationSet.
	Application *Application
	// Objects are those that it deploys or generates, the manifests of its children included.
	Objects []Resource
	// IsChart marks a root chart, whose Objects are all installed together.
	IsChart bool
	// IsDefaults marks a root chart with only its own values, beside its environments.
	IsDefaults bool
	// Failure says why there may be more than Objects.
	Failure string
	// Reached says that a chart, a kustomization or a source that failed may read one of the Focus's files.
	Reached bool
	// OutOfFocus marks an Application that was not rendered, since the Focus does not reach it.
	OutOfFocus bool
	// CRDGroups then has the API groups of the CRDs in its own files, with "" for any that is not plain to see.
	CRDGroups []string
	// AsksForAPIs says that a chart's objects depend on an API which no rendered Application provides.
	AsksForAPIs bool
}

// Focus limits which hand-written Applications are rendered. Those that may lead to other Applications,
// to clusters or to Argo CD itself always are.
type Focus struct {
	// Files are absolute paths, free of symbolic links. An Application that may read one is rendered.
	Files []string
	// Wants picks further Applications by their manifests. It is called from many goroutines.
	Wants func(application *Object) bool
	// Defaults has the root charts that are installed with only their own values too, whatever those deploy.
	Defaults map[string]bool
	// RendersOnly leaves out the rules.
	RendersOnly bool
}
