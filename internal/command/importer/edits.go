package importer

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// withOverrides merges a local folder's .argocd-source files into its source. Argo CD Image Updater writes those.
func (c *conversion) withOverrides(application *model.Application, source model.Source, spec any) map[string]any {
	merged := manifest.Map(spec)
	for _, name := range argo.OverrideFiles(application.Name) {
		if file := path.Join(source.Path, name); source.URL == "" && c.wasRead(file) {
			merged = manifest.Merge(merged, manifest.Map(c.decode(file)))
		}
	}
	return merged
}

// commitVariable also starts the names of the variables with a short commit.
const commitVariable = "ARGOCD_APP_REVISION"

// usesCommit reports whether Argo CD writes the commit into what a source renders. Lint has only a stand-in for it.
func usesCommit(spec any) bool {
	expanded := []any{
		manifest.Get(spec, "helm", "parameters"),
		manifest.Get(spec, "kustomize", "images"),
		manifest.Get(spec, "kustomize", "commonLabels"),
		manifest.Get(spec, "kustomize", "commonAnnotations"),
	}
	found := false
	manifest.EachLeaf(expanded, nil, func(_ model.Path, leaf any) {
		found = found || strings.Contains(manifest.String(leaf), commitVariable)
	})
	return found
}

// editsOf returns the fields of an overlay that does what a source's kustomize block does.
func (c *conversion) editsOf(application *model.Application, source model.Source, spec any) map[string]any {
	var own any
	if source.URL == "" {
		own = c.decode(c.kustomizationIn(source.Path))
	}
	edits := manifest.WithoutNulls(manifest.Map(spec, "kustomize"))
	fields := editsAsKustomization(withVariablesFilled(edits, application.Resources), own)

	if components := manifest.List(edits, "components"); len(components) > 0 {
		fields["components"] = lists.Filter(components, func(component any) bool {
			_, err := os.Stat(c.onDisk(path.Join(source.Path, manifest.String(component))))
			isMissing := source.URL == "" && err != nil
			return !isMissing && !slices.Contains(manifest.List(own, "components"), component)
		})
	}
	return fields
}

// withVariablesFilled gives labels and annotations such as $ARGOCD_APP_NAME the values that they have on the objects.
func withVariablesFilled(edits map[string]any, resources []model.Resource) map[string]any {
	for field, onObject := range map[string]string{"commonLabels": "labels", "commonAnnotations": "annotations"} {
		for key, value := range manifest.StringMap(edits, field) {
			if len(resources) == 0 || !strings.Contains(value, "$") {
				continue
			}
			if filled := manifest.Get(resources[0].Body(), "metadata", onObject, key); filled != nil {
				edits = manifest.With(edits, filled, field, key)
			}
		}
	}
	return edits
}

// editsAsKustomization turns a kustomize block into the fields of an overlay over the kustomization own.
func editsAsKustomization(edits map[string]any, own any) map[string]any {
	fields := map[string]any{}
	for _, name := range []string{"namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches"} {
		// A prefix or suffix would be added twice.
		isRepeat := strings.HasPrefix(name, "name") && manifest.String(edits, name) == manifest.String(own, name)
		if edits[name] != nil && !isRepeat {
			fields[name] = edits[name]
		}
	}
	if labels := edits["commonLabels"]; labels != nil {
		fields["labels"] = []any{map[string]any{
			"pairs":            labels,
			"includeSelectors": edits["labelWithoutSelector"] != true,
			"includeTemplates": edits["labelIncludeTemplates"] == true,
		}}
	}
	for _, replica := range manifest.List(edits, "replicas") {
		if count, err := strconv.ParseInt(manifest.String(replica, "count"), 10, 64); err == nil {
			replica = manifest.With(manifest.Map(replica), count, "count")
		}
		fields["replicas"] = append(manifest.List(fields, "replicas"), replica)
	}
	for _, image := range manifest.Strings(edits, "images") {
		fields["images"] = append(manifest.List(fields, "images"), overOwnImages(imageEntry(image), own))
	}
	return fields
}

// overOwnImages makes an entry take the place of the kustomization's own for that image, as
// Argo CD's edit does. The overlay sees the image under the name that the kustomization gave it.
func overOwnImages(entry map[string]any, own any) map[string]any {
	for _, replaced := range manifest.List(own, "images") {
		renamed := manifest.String(replaced, "newName")
		if manifest.Get(replaced, "name") == entry["name"] && renamed != "" {
			entry["newName"] = cmp.Or(manifest.String(entry, "newName"), manifest.String(entry, "name"))
			entry["name"] = renamed
			break
		}
	}
	// A "*" keeps what is there.
	maps.DeleteFunc(entry, func(_ string, value any) bool { return value == "*" })
	return entry
}

// editedFiles returns the components and the files of patches that edits name.
func editedFiles(edits map[string]any) []string {
	names := manifest.Strings(edits, "components")
	for _, patch := range manifest.List(edits, "patches") {
		if name := manifest.String(patch, "path"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// imageEntry reads [old=]name[:tag][@digest].
func imageEntry(text string) map[string]any {
	old, name, renamed := strings.Cut(text, "=")
	if !renamed {
		name = old
	}
	entry := map[string]any{}
	name, digest, _ := strings.Cut(name, "@")
	if digest != "" {
		entry["digest"] = digest
	}
	if _, tag, tagged := strings.Cut(path.Base(name), ":"); tagged {
		name = strings.TrimSuffix(name, ":"+tag)
		entry["newTag"] = tag
	}
	if renamed {
		entry["name"] = old
		entry["newName"] = cmp.Or(name, old)
	} else {
		entry["name"] = name
	}
	return entry
}
