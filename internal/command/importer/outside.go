package importer

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// outsideFolder holds, beside a kustomization, the files that it took from outside its folder.
const outsideFolder = "from-outside"

// bringFilesInside mends the kustomizations that name files outside
// their folders. An Argo CD can be set to allow that, and a fleet cannot.
func (d *drafter) bringFilesInside() {
	var inPlace, brought []string
	ofPlugins := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(d.written)) {
		if slices.Contains(kustomizationFiles, path.Base(name)) {
			inside, outside := d.bringFilesTo(name)
			inPlace = append(inPlace, inside...)
			brought = append(brought, outside...)
			if original := d.copied[name]; original != "" {
				d.collectPlugins(path.Dir(original), d.decode(original), ofPlugins)
			}
		}
	}
	for _, file := range lists.SortedSet(brought) {
		original := d.copied[file]
		if !slices.Contains(inPlace, file) && !ofPlugins[original] && !d.isUsedWithoutKustomize(original) {
			delete(d.written, file)
			delete(d.copied, file)
		}
	}
}

// bringFilesTo mends one kustomization, and returns the files that it named inside its folder and outside.
func (d *drafter) bringFilesTo(kustomization string) (inside, outside []string) {
	folder := path.Dir(kustomization)
	text := manifest.Text(d.written[kustomization])
	lines := strings.Split(string(text), "\n")
	// From the end, so that an edit moves no reference that is still to come.
	for _, scalar := range slices.Backward(scalarsOf(text)) {
		written := pathIn(scalar.Value)
		switch file := path.Join(folder, written); {
		case d.copied[file] == "":
		case dirs.Within(file, folder):
			inside = append(inside, file)
		default:
			outside = append(outside, file)
			moved := path.Join(outsideFolder, dirs.Trim(file, copiesFolder))
			replaceAt(lines, scalar, written, moved)
			d.written[path.Join(folder, moved)] = d.written[file]
			d.copied[path.Join(folder, moved)] = d.copied[file]
		}
	}
	if len(outside) > 0 {
		d.written[kustomization] = []byte(strings.Join(lines, "\n"))
		d.note("%s: the files that it names outside its folder are copied to %s/", kustomization, outsideFolder)
	}
	return inside, outside
}

// isUsedWithoutKustomize reports whether one of the original's files is a manifest or values, or in a chart.
func (d *drafter) isUsedWithoutKustomize(file string) bool {
	for _, p := range d.active() {
		used := p.copiedValuesFiles()
		for _, directory := range p.directories {
			used = append(used, directory.Files...)
		}
		if slices.Contains(used, file) {
			return true
		}
	}
	return slices.ContainsFunc(d.files, func(other string) bool {
		return path.Base(other) == "Chart.yaml" && dirs.Below(d.copiedPath(file), path.Dir(d.copiedPath(other)))
	})
}

// dataFields are those of a kustomization whose text goes into the objects, even where it is a file's path.
var dataFields = []string{"literals", "commonAnnotations", "annotations", "valuesInline"}

// scalarsOf returns the scalars of a kustomization that may be paths, in the order of its text.
func scalarsOf(text []byte) (scalars []*yaml.Node) {
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			scalars = append(scalars, node)
		}
		for i, child := range node.Content {
			isValue := node.Kind == yaml.MappingNode && i%2 == 1
			if !isValue || !slices.Contains(dataFields, node.Content[i-1].Value) {
				visit(child)
			}
		}
	}
	var document yaml.Node
	if yaml.Unmarshal(text, &document) == nil {
		visit(&document)
	}
	return scalars
}

// replaceAt edits a scalar where it is written, which keeps the comments and the layout.
func replaceAt(lines []string, scalar *yaml.Node, old, replacement string) {
	if scalar.Line > len(lines) {
		return // YAML knows more line breaks than "\n"; the compile reports what is left outside
	}
	line := []rune(lines[scalar.Line-1])
	start := min(scalar.Column-1, len(line))
	lines[scalar.Line-1] = string(line[:start]) + strings.Replace(string(line[start:]), old, replacement, 1)
}
