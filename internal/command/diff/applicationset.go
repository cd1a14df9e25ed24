package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/manifest"
)

// droppedApplications names the Applications that an edited ApplicationSet no longer generates, and so deletes.
func droppedApplications(object *predict.Object) []string {
	if object.After == nil || !object.After.Is(argo.Group, "ApplicationSet") {
		return nil
	}
	policy := object.After.Text("spec", "syncPolicy", "applicationsSync")
	if policy == "create-only" || policy == "create-update" {
		return nil
	}
	before, _ := listedApplications(object.Before)
	after, complete := listedApplications(object.After)
	if !complete {
		return nil
	}
	return slices.DeleteFunc(before, func(name string) bool { return slices.Contains(after, name) })
}

// parameter matches {{name}} and {{ .name }}.
var parameter = regexp.MustCompile(`\{\{\s*\.?([\w-]+)\s*\}\}`)

// listedApplications names what an ApplicationSet's plain list generators make. complete says that it makes no others.
func listedApplications(set *hydrated.File) (names []string, complete bool) {
	template := set.Text("spec", "template", "metadata", "name")
	if strings.Contains(parameter.ReplaceAllString(template, ""), "{{") {
		return nil, false
	}

	complete = true
	for _, generator := range manifest.List(set.Body, "spec", "generators") {
		// Any other key, such as a selector or elementsYaml, takes more than reading.
		list := manifest.Map(generator, "list")
		if len(manifest.Map(generator)) != 1 || len(list) != 1 || list["elements"] == nil {
			complete = false
			continue
		}
		for _, element := range manifest.List(list, "elements") {
			names = append(names, parameter.ReplaceAllStringFunc(template, func(reference string) string {
				key := parameter.FindStringSubmatch(reference)[1]
				return fmt.Sprint(manifest.Get(element, key))
			}))
		}
	}
	return names, complete
}
