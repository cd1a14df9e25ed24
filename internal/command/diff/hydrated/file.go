package hydrated

import (
	"cmp"
	"path"
	"strings"

	"github.com/garboard/garboard/internal/tree"
)

// Level is one of the three kinds of folder in the tree. The Applications in each level sync the next.
type Level int

const (
	// InHub is argocd/<hub>, which a hub's root Application syncs.
	InHub Level = iota
	// InApps is clusters/<cluster>/apps, which the cluster's own Application syncs.
	InApps
	// InAddon is clusters/<cluster>/addons/<addon>, which the addon's Application syncs.
	InAddon
)

// Place is an addon on a cluster. Without an addon it is the cluster itself.
type Place struct{ Cluster, Addon string }

// Compare orders by cluster, and puts a cluster before its addons.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Cluster, other.Cluster), cmp.Compare(p.Addon, other.Addon))
}

// String returns "<cluster>/<addon>".
func (p Place) String() string { return p.Cluster + "/" + p.Addon }

// WholeCluster returns the place of the cluster itself.
func (p Place) WholeCluster() Place { return Place{Cluster: p.Cluster} }

// Folder returns the folder that the Application of the cluster or addon syncs.
func (p Place) Folder() string {
	if p.Addon == "" {
		return tree.Apps(p.Cluster)
	}
	return tree.Addon(p.Cluster, p.Addon)
}

// File is a document at a path of a tree.
type File struct {
	*Document
	Path  string
	Level Level
	// Owner is the hub, cluster or addon whose folder holds the file.
	Owner Place
	// Place is whom the file is about. That is its owner, except that an Application goes with what it deploys.
	Place Place
	// Generated marks the Application of a cluster or addon.
	Generated bool
	// Deploys is set for each Application and ApplicationSet of a hand-written repository, which count as generated.
	Deploys *Deployment
}

func (t *Tree) newFile(name string, document *Document) *File {
	if document.Kind == "" {
		// The file was added or damaged by hand.
		unreadable := *document
		unreadable.Identity = Identity{Kind: "File", Name: path.Base(name)}
		unreadable.Partial = true
		document = &unreadable
	}
	file := &File{Document: document, Path: name}
	file.Level, file.Owner = locate(name)
	file.Place = file.Owner

	if t.layout != nil {
		t.layout.place(file)
	} else if file.Level != InAddon && file.IsApplication() {
		if place, folder := deployedBy(document); folder != "" {
			file.Place, file.Generated = place, true
		}
	}
	return file
}

// Readable is false for a file that holds no object.
func (f *File) Readable() bool { return f.Header.Kind != "" }

// Folder returns the folder that holds the file.
func (f *File) Folder() string { return path.Dir(f.Path) }

// SourceFolder returns the folder of the tree that an Application syncs, or "" if it is pointed elsewhere.
func (f *File) SourceFolder() string {
	if f.Deploys != nil {
		return f.Place.Folder()
	}
	_, folder := deployedBy(f.Document)
	return folder
}

func locate(name string) (Level, Place) {
	steps := strings.Split(name, "/")
	switch {
	case len(steps) < 3:
		return InHub, Place{Cluster: name}
	case steps[0] == "argocd":
		return InHub, Place{Cluster: steps[1]}
	case len(steps) > 4 && steps[2] == "addons":
		return InAddon, Place{Cluster: steps[1], Addon: steps[3]}
	}
	return InApps, Place{Cluster: steps[1]}
}

// deployedBy goes by an Application's path, since users may rename it. The path begins with fleet.path.
func deployedBy(application *Document) (place Place, folder string) {
	source := "/" + path.Clean(application.Text("spec", "source", "path"))
	steps := strings.Split(source, "/")
	fromEnd := func(n int) string { return steps[max(0, len(steps)-n)] }

	addon := Place{Cluster: fromEnd(3), Addon: fromEnd(1)}
	cluster := Place{Cluster: fromEnd(2)}
	switch {
	case strings.HasSuffix(source, "/"+addon.Folder()):
		return addon, addon.Folder()
	case strings.HasSuffix(source, "/"+cluster.Folder()):
		return cluster, cluster.Folder()
	case strings.HasSuffix(source, "/"+tree.Leaving(cluster.Cluster)):
		return cluster, tree.Leaving(cluster.Cluster)
	}
	return Place{}, ""
}
