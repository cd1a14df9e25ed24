package hydrated

import (
	"iter"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// Tree is one generated tree. It decodes a file only when asked about it, since a large fleet has very many.
type Tree struct {
	*Reader
	Root objects.Hash

	// layout is nil for a fleet's tree.
	layout *Layout

	hubsLoaded   bool
	applications map[Place]*File
	projects     map[projectKey]*File
}

type projectKey struct{ hub, name string }

// Tree returns the tree with a root, which is the zero hash if nothing is published yet.
func (r *Reader) Tree(root objects.Hash) *Tree {
	return &Tree{Reader: r, Root: root, applications: map[Place]*File{}, projects: map[projectKey]*File{}}
}

// Entry returns the file or folder at a path, or an absent entry.
func (t *Tree) Entry(path string) objects.Entry {
	var found objects.Entry
	folder := t.Root
	for name := range strings.SplitSeq(path, "/") {
		found = t.listing(folder).named(name)
		folder = found.Folder()
	}
	return found
}

// Has reports whether there is a file or folder at a path.
func (t *Tree) Has(path string) bool { return t.Entry(path).Exists() }

// Entries lists a folder. The caller must not change the list.
func (t *Tree) Entries(folder string) []objects.Entry { return t.listing(t.Entry(folder).Folder()) }

func (t *Tree) subfolders(folder string) []string {
	var names []string
	for _, entry := range t.Entries(folder) {
		if entry.IsDir() {
			names = append(names, entry.Name)
		}
	}
	return names
}

// Hubs returns the names of the hubs, sorted.
func (t *Tree) Hubs() []string { return t.subfolders("argocd") }

// Clusters returns the names of the clusters, sorted.
func (t *Tree) Clusters() []string { return t.subfolders("clusters") }

// Addons returns the names of the addons that have a folder on a cluster, sorted.
func (t *Tree) Addons(cluster string) []string { return t.subfolders(tree.Addons(cluster)) }

// File returns the file at a path, or nil.
func (t *Tree) File(path string) *File {
	entry := t.Entry(path)
	if !entry.Exists() || !entry.Mode.IsFile() {
		return nil
	}
	return t.newFile(path, t.document(entry.Hash, false))
}

// Files returns the files of a folder, less its index.
func (t *Tree) Files(folder string) []*File { return slices.Collect(t.filesWhere(folder, anyEntry)) }

// Any reports whether some file of a folder passes a test.
func (t *Tree) Any(folder string, test func(*File) bool) bool {
	for file := range t.filesWhere(folder, anyEntry) {
		if test(file) {
			return true
		}
	}
	return false
}

func anyEntry(objects.Entry) bool { return true }

// FilesMentioning returns the files of a folder whose bytes contain any of the texts.
func (t *Tree) FilesMentioning(folder string, texts ...string) []*File {
	return slices.Collect(t.filesWhere(folder, func(entry objects.Entry) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return t.Mentions(entry.Hash, text) })
	}))
}

func (t *Tree) filesWhere(folder string, wanted func(objects.Entry) bool) iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, entry := range t.Entries(folder) {
			if !entry.Mode.IsFile() || entry.Name == tree.Index || !wanted(entry) {
				continue
			}
			if !yield(t.newFile(folder+"/"+entry.Name, t.document(entry.Hash, false))) {
				return
			}
		}
	}
}

// filesNamedFor returns the files of a folder that may hold a kind: a file's name begins with its object's kind.
func (t *Tree) filesNamedFor(folder, kind string) iter.Seq[*File] {
	prefix := strings.ToLower(kind)
	return t.filesWhere(folder, func(entry objects.Entry) bool { return strings.HasPrefix(entry.Name, prefix) })
}

// Find returns the file of a folder that holds an object, or nil.
func (t *Tree) Find(folder string, object Identity) *File {
	// Most files are named for their object, so that the others need not be decoded.
	suffix := "_" + object.Name + ".yaml"
	namesakes := t.filesWhere(folder, func(entry objects.Entry) bool {
		return strings.HasSuffix(entry.Name, suffix) && strings.HasPrefix(entry.Name, strings.ToLower(object.Kind))
	})
	for _, files := range []iter.Seq[*File]{namesakes, t.filesNamedFor(folder, object.Kind)} {
		for file := range files {
			if file.Identity == object {
				return file
			}
		}
	}
	return nil
}

// OfKind returns the objects of a kind in all the addons of a cluster.
func (t *Tree) OfKind(cluster, group, kind string) iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, addon := range t.Addons(cluster) {
			for file := range t.filesNamedFor(tree.Addon(cluster, addon), kind) {
				if file.Is(group, kind) && !yield(file) {
					return
				}
			}
		}
	}
}

// Application returns the Application of a cluster or addon, or nil.
func (t *Tree) Application(place Place) *File {
	if t.layout != nil {
		return t.fileIfAny(t.layout.manifests[place])
	}
	if place.Addon == "" {
		t.loadHubs()
		return t.applications[place]
	}
	application, known := t.applications[place]
	if !known {
		application = t.findAddonApplication(place)
		t.applications[place] = application
	}
	return application
}

func (t *Tree) findAddonApplication(place Place) *File {
	// Most Applications are named for their addon, so that the others need not be decoded.
	namedForAddon := func(entry objects.Entry) bool { return strings.HasSuffix(entry.Name, place.Addon+".yaml") }
	for _, wanted := range []func(objects.Entry) bool{namedForAddon, anyEntry} {
		for file := range t.filesWhere(tree.Apps(place.Cluster), wanted) {
			if file.Generated && file.Place == place {
				return file
			}
		}
	}
	return nil
}

// Hub returns the hub whose Argo CD deploys to a cluster, or "".
func (t *Tree) Hub(cluster string) string {
	if t.layout != nil {
		return t.layout.Hubs[cluster]
	}
	application := t.Application(Place{Cluster: cluster})
	if application == nil {
		return ""
	}
	return application.Owner.Cluster
}

// Project returns one of a hub's AppProjects, or nil.
func (t *Tree) Project(hub, name string) *File {
	if t.layout != nil {
		return t.fileIfAny(t.layout.projects[projectKey{hub, name}])
	}
	t.loadHubs()
	return t.projects[projectKey{hub, name}]
}

func (t *Tree) loadHubs() {
	if t.hubsLoaded {
		return
	}
	t.hubsLoaded = true
	for _, hub := range t.Hubs() {
		for _, file := range t.Files(tree.Hub(hub)) {
			switch {
			case file.Generated && file.Place.Addon == "":
				t.applications[file.Place] = file
			case file.IsProject():
				t.projects[projectKey{hub, file.Name}] = file
			}
		}
	}
}
