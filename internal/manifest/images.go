package manifest

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// Images returns the container images that an object names, sorted: every string
// called image under its spec, which covers pod templates and most operators' kinds.
func Images(object *model.Object) []string {
	if object.Kind == "CustomResourceDefinition" {
		return nil
	}
	var images []string
	var visit func(value any)
	visit = func(value any) {
		if image := String(value, "image"); image != "" && !strings.ContainsAny(image, " \n{") {
			images = append(images, image)
		}
		for key, child := range Map(value) {
			if key != "metadata" && key != "selector" {
				visit(child)
			}
		}
		for _, item := range List(value) {
			visit(item)
		}
	}
	visit(object.Body()["spec"])
	slices.Sort(images)
	return slices.Compact(images)
}
