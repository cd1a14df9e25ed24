package kustomize

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/garboard/garboard/internal/manifest"
)

var (
	unmatchedPatch     = regexp.MustCompile(`no matches for Id (\S+); failed to find unique target`)
	unmatchedGenerator = regexp.MustCompile(`Kind:"(ConfigMap|Secret)", isClusterScoped:false}, ` +
		`Name:"([^"]+)", Namespace:"[^"]*"} does not exist; cannot merge`)
)

// namedStep returns the step of a layer that a failure is about, if its text leaves no doubt. That saves a search.
func (g *gatherer) namedStep(l *layer, failure error) (_ step, found bool) {
	if match := unmatchedPatch.FindStringSubmatch(failure.Error()); match != nil {
		return g.firstPatchOf(l, match[1])
	}
	if match := unmatchedGenerator.FindStringSubmatch(failure.Error()); match != nil {
		return l.onlyGeneratorOf(match[1], match[2])
	}
	return step{}, false
}

// firstPatchOf finds the first patch that names an object. Unless one deletes it, it is missing for all or none.
func (g *gatherer) firstPatchOf(l *layer, id string) (_ step, found bool) {
	var naming []step
	deletes := false
	for _, each := range l.steps() {
		if each.field != "patches" && each.field != "patchesStrategicMerge" {
			continue
		}
		entry := manifest.Get(l.body, each.field, strconv.Itoa(each.index))
		text := g.patchText(l, entry)
		deletes = deletes || bytes.Contains(text, []byte(directive)) && bytes.Contains(text, []byte("delete"))
		if manifest.Get(entry, "target") != nil {
			continue
		}
		patches, _ := resource.NewFactory(nil).SliceFromBytes(text) // the library has already read it
		if slices.ContainsFunc(patches, func(patch *resource.Resource) bool { return patch.OrgId().String() == id }) {
			naming = append(naming, each)
		}
	}
	if len(naming) == 0 || len(naming) > 1 && deletes || l.body["transformers"] != nil {
		return step{}, false
	}
	return naming[0], true
}

func (g *gatherer) patchText(l *layer, entry any) []byte {
	name, isName := entry.(string)
	if !isName {
		name = manifest.String(entry, "path")
	}
	if name == "" {
		return []byte(manifest.String(entry, "patch"))
	}
	return g.tree["/"+l.name+"/"+name]
}

func (l *layer) onlyGeneratorOf(kind, name string) (_ step, found bool) {
	field := "configMapGenerator"
	if kind == "Secret" {
		field = "secretGenerator"
	}
	var named []step
	for i, entry := range manifest.List(l.body, field) {
		if manifest.String(entry, "name") == name {
			named = append(named, step{field, i})
		}
	}
	if len(named) != 1 || l.body["generators"] != nil {
		return step{}, false
	}
	return named[0], true
}
