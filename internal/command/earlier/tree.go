package earlier

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// folder is the objects that one Application or ApplicationSet has, or that are applied to one cluster by hand.
type folder struct {
	objects []model.Resource
	// children has the deployers of the manifests among them.
	children map[*model.Object]*deployer
}

// setOut builds the tree of a side, as package diff compares it.
func (s *side) setOut(draft *objects.Draft, reader *hydrated.Reader, other *side) *hydrated.Tree {
	layout := hydrated.NewLayout()
	folders := s.folders()
	for _, d := range slices.Concat(other.all, s.all) {
		layout.Hubs[d.place.Cluster] = d.hub()
	}
	for _, d := range s.all {
		if folders[d.place.WholeCluster()] == nil {
			folders[d.place.WholeCluster()] = &folder{}
		}
	}

	var files []model.File
	for _, place := range slices.SortedFunc(maps.Keys(folders), hydrated.Place.Compare) {
		for _, file := range tree.FilesOf(folders[place].objects) {
			file.Path = place.Folder() + "/" + file.Path
			files = append(files, file)
			if child := folders[place].children[file.Object]; child != nil {
				layout.AddDeployer(file.Path, s.deployment(child))
			} else if file.Object != nil && file.Object.Kind == "AppProject" {
				layout.AddProject(file.Path, place.Cluster, file.Object.Name)
			}
		}
	}
	slices.SortFunc(files, func(a, b model.File) int { return strings.Compare(a.Path, b.Path) })
	return reader.HandWritten(draft.AddFiles(files), layout)
}

func (s *side) deployment(d *deployer) hydrated.Deployment {
	deployment := hydrated.Deployment{Place: d.place, Depth: len(s.ancestors(d))}
	if d.Application != nil {
		deployment.Destination = d.Application.Destination
	}
	return deployment
}

func (s *side) folders() map[hydrated.Place]*folder {
	deployed := map[model.Position]bool{}
	for _, d := range s.all {
		for _, object := range d.Objects {
			deployed[object.Origin.Position] = deployed[object.Origin.Position] || !d.isRoot()
		}
	}

	folders := map[hydrated.Place]*folder{}
	children := s.children()
	for _, d := range s.all {
		if folders[d.place] == nil {
			folders[d.place] = &folder{children: map[*model.Object]*deployer{}}
		}
		into := folders[d.place]
		isChild := map[string]bool{}
		for _, child := range children[d.key] {
			isChild[child.String()] = true
			object := inNamespace(withName(child.Object, child.key.name))
			into.objects = append(into.objects, model.Resource{Object: object})
			into.children[object] = child
		}
		for _, object := range d.Objects {
			switch {
			case argo.IsOwnKind(object.Object) && isChild[object.String()]:
			case !d.isRoot():
				into.objects = append(into.objects, object)
			case configuresArgoCD(object.Object) && !deployed[object.Origin.Position]:
				into.objects = append(into.objects, model.Resource{Object: inNamespace(object.Object)})
			case d.IsChart && !argo.IsOwnKind(object.Object) && !deployed[object.Origin.Position]:
				into.objects = append(into.objects, object)
			}
		}
	}
	return folders
}

// configuresArgoCD picks, among what nothing deploys, the projects, settings, clusters and repositories.
func configuresArgoCD(object *model.Object) bool {
	return object.Kind == "AppProject" || object.Kind == "ConfigMap" || object.Labels[argo.SecretTypeLabel] != ""
}

func withName(object *model.Object, name string) *model.Object {
	if name == object.Name {
		return object
	}
	named, err := manifest.New(manifest.With(object.Body(), name, "metadata", "name"))
	if err != nil {
		return object
	}
	return named
}

// inNamespace gives one of Argo CD's objects the namespace that it is taken to be in, if it names none.
func inNamespace(object *model.Object) *model.Object {
	if object.Namespace != "" {
		return object
	}
	placed, err := manifest.WithNamespace(object, argo.DefaultNamespace)
	if err != nil {
		return object
	}
	return placed
}
