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
	if !bytes.Contains(object, []byte(originAnnotation)) && !bytes.Contains(object, []byte(transformationsAnnotation)) {
		return object
	}
	body, _ := manifest.Decode(manifest.Document{Text: object})
	annotations := manifest.Map(body, "metadata", "annotations")
	var origin resource.Origin
	if text := manifest.String(annotations, originAnnotation); text != "" && yaml.Unmarshal([]byte(text), &origin) == nil && g.restoreOrigin(&origin) {
		annotations[originAnnotation], _ = origin.String()
	}
	var steps resource.Transformations
	if text := manifest.String(annotations, transformationsAnnotation); text != "" && yaml.Unmarshal([]byte(text), &steps) == nil {
		for _, step := range steps {
			g.restoreOrigin(step)
		}
		annotations[transformationsAnnotation], _ = steps.String()
	}
	restored, _ := json.Marshal(body) // it was decoded from JSON
	return restored
}

func (g *gatherer) restoreOrigin(origin *resource.Origin) bool {
	hideComponent(origin)
	name := &origin.Path
	if origin.ConfiguredIn != "" {
		name = &origin.ConfiguredIn
	}
	found, ok := g.lastPart(*name)
	if *name == kustomizationFile {
		found, ok = g.parts[0], true
	}
	if !ok {
		return false
	}
	in, file := found.parent, found.written
	if found.layer != nil {
		in, file = found.layer, path.Base(found.layer.at.file.name)
	}
	if *name = path.Join(in.dir, file); in.space == g.request.Space {
		*name = relative(g.request.Dir, *name)
	} else {
		origin.Repo, origin.Ref = in.space.URL(), in.ref
	}
	return true
}

func relative(dir, name string) string {
	up := ""
	for ; dir != "." && !within(name, dir); dir = path.Dir(dir) {
		up += "../"
	}
	return up + strings.TrimPrefix(name, dir+"/")
}
