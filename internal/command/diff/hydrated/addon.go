package hydrated

import (
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// Addon returns an addon's Application with its objects, as the compiler has them, or nil. Nothing has an origin.
func (t *Tree) Addon(place Place) *model.Application {
	file := t.Application(place)
	if file == nil || t.object(file) == nil {
		return nil
	}
	application := &model.Application{
		Resource:    model.Resource{Object: t.object(file)},
		Hub:         t.Hub(place.Cluster),
		Cluster:     place.Cluster,
		Addon:       place.Addon,
		Project:     file.Text("spec", "project"),
		Destination: argo.ReadDestination(file.Body),
		Folder:      place.Folder(),
		Wave:        file.Wave(),
	}
	for _, each := range t.Files(place.Folder()) {
		if object := t.object(each); object != nil {
			application.Resources = append(application.Resources, model.Resource{Object: object})
		}
	}
	return application
}

// Wave returns the object's sync wave.
func (d *Document) Wave() int {
	// Argo CD takes what is no number for 0 too.
	wave, _ := strconv.Atoi(d.Header.Annotations[argo.WaveAnnotation])
	return wave
}

// object returns nil for a file that holds none.
func (r *Reader) object(file *File) *model.Object {
	object, known := r.objects[file.Blob]
	if !known {
		object, _ = manifest.New(r.Whole(file.Document).Body)
		r.objects[file.Blob] = object
	}
	return object
}
