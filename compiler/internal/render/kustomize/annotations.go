package kustomize

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
)

const (
	originAnnotation          = "config.kubernetes.io/origin"
	transformationsAnnotation = "alpha.config.kubernetes.io/transformations"
)

var partName = regexp.MustCompile(namePrefix + `(\d+)`)

// lastPart returns the part that a text names last.
func (g *gatherer) lastPart(text string) (part, bool) {
	matches := partName.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return part{}, false
	}
	index, err := strconv.Atoi(matches[len(matches)-1][1])
	if err != nil || index >= len(g.parts) {
		return part{}, false
	}
	return g.parts[index], true
}

// restoreNames puts the real paths into the annotations that buildMetadata asks for.
func (g *gatherer) restoreNames(object []byte) []byte {
	hasOrigin := bytes.Contains(object, []byte(originAnnotation))
	if !hasOrigin && !bytes.Contains(object, []byte(transformationsAnnotation)) {
		return object
	}
	body, _ := manifest.Decode(manifest.Document{Text: object})
	annotations := manifest.Map(body, "metadata", "annotations")
	decode := func(annotation string, into any) bool {
		text := manifest.String(annotations, annotation)
		return text != "" && yaml.Unmarshal([]byte(text), into) == nil
	}

	var origin resource.Origin
	if decode(originAnnotation, &origin) && g.restoreOrigin(&origin) {
		annotations[originAnnotation], _ = origin.String()
	}
	var steps resource.Transformations
	if decode(transformationsAnnotation, &steps) {
		for _, step := range steps {
			g.restoreOrigin(step)
		}
		annotations[transformationsAnnotation], _ = steps.String()
	}

	restored, _ := json.Marshal(body) // it was decoded from JSON
	return restored
}

// restoreOrigin reports whether the origin named a part of the tree.
func (g *gatherer) restoreOrigin(origin *resource.Origin) bool {
	hideComponent(origin)
	name := &origin.Path
	if origin.ConfiguredIn != "" {
		name = &origin.ConfiguredIn
	}
	found, ok := g.lastPart(*name)
	if *name == kustomizationFile {
		found = g.parts[0]
	} else if !ok {
		return false
	}

	owner := found.parent
	file := found.written
	if found.layer != nil {
		owner = found.layer
		file = path.Base(found.layer.at.file.name)
	}
	*name = path.Join(owner.dir, file)
	if owner.space == g.request.Space {
		*name = relative(g.request.Dir, *name)
	} else {
		origin.Repo = owner.space.URL()
		origin.Ref = owner.ref
	}
	return true
}

func relative(dir, name string) string {
	up := ""
	for ; dir != "." && !dirs.Within(name, dir); dir = path.Dir(dir) {
		up += "../"
	}
	return up + strings.TrimPrefix(name, dir+"/")
}
