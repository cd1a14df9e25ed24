package hydrated

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
)

// Layout says how a hand-written repository is set out as a tree. Each Application and ApplicationSet has the folder
// of an addon, and its manifest is among its parent's objects. What is applied by hand is in its cluster's folder.
type Layout struct {
	// Hubs has the cluster whose Argo CD deploys to each.
	Hubs map[string]string

	deployments map[string]*Deployment
	manifests   map[Place]string
	projects    map[projectKey]string
}

// Deployment is what a hand-written Application or ApplicationSet deploys.
type Deployment struct {
	Place Place
	// Depth counts the Applications and ApplicationSets above it.
	Depth int
	// Destination has both the name and the server, where they are known.
	Destination model.Destination
}

// NewLayout returns an empty layout.
func NewLayout() *Layout {
	return &Layout{
		Hubs:        map[string]string{},
		deployments: map[string]*Deployment{},
		manifests:   map[Place]string{},
		projects:    map[projectKey]string{},
	}
}

// AddDeployer notes the path of an Application or ApplicationSet.
func (l *Layout) AddDeployer(path string, deployment Deployment) {
	l.deployments[path] = &deployment
	l.manifests[deployment.Place] = path
}

// AddProject notes the path of an AppProject.
func (l *Layout) AddProject(path, hub, name string) { l.projects[projectKey{hub, name}] = path }

func (l *Layout) place(file *File) {
	file.Level = InAddon
	if deployment := l.deployments[file.Path]; deployment != nil {
		file.Level = InApps
		file.Place = deployment.Place
		file.Generated = true
		file.Deploys = deployment
	}
}

// HandWritten returns the tree of a hand-written repository.
func (r *Reader) HandWritten(root objects.Hash, layout *Layout) *Tree {
	t := r.Tree(root)
	t.layout = layout
	return t
}

// IsHandWritten reports whether the tree is that of a hand-written repository, and not of a fleet.
func (t *Tree) IsHandWritten() bool { return t.layout != nil }

func (t *Tree) fileIfAny(path string) *File {
	if path == "" {
		return nil
	}
	return t.File(path)
}

// Depth is that of a hand-written Application or ApplicationSet, and 0 for any other file.
func (f *File) Depth() int {
	if f.Deploys == nil {
		return 0
	}
	return f.Deploys.Depth
}
