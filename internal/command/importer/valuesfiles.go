package importer

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// valuesFile is an entry of an Application's valueFiles.
type valuesFile struct {
	name   string
	values map[string]any
	// isCopied is set for a file of the user's that goes into the fleet as it is. Any other is written from its values.
	isCopied bool
}

// isFile tells a values file from the values and parameters that an Application holds itself.
func isFile(layer model.Layer) bool {
	isInline := layer.Name == "helm.values" || layer.Name == "helm.valuesObject"
	return !isInline && !strings.HasPrefix(layer.Name, "the parameter ")
}

// addValues sorts a chart's layers into its files and its inline values, which always come after them.
func (c *conversion) addValues(r *recipe, layers []model.Layer) {
	for i, layer := range layers {
		r.values = manifest.Merge(r.values, layer.Values)
		isNextDocument := i > 0 && layers[i-1].Name == layer.Name && layers[i-1].Origin.Line < layer.Origin.Line
		switch {
		case !isFile(layer):
			r.inline = manifest.Merge(r.inline, layer.Values)
		case isNextDocument:
			last := &r.valuesFiles[len(r.valuesFiles)-1]
			last.values = manifest.Merge(last.values, layer.Values)
		case c.wasRead(layer.Origin.File):
			r.valuesFiles = append(r.valuesFiles, valuesFile{layer.Origin.File, layer.Values, true})
		default:
			r.valuesFiles = append(r.valuesFiles, valuesFile{layer.Name, layer.Values, false})
		}
	}
	for _, name := range r.copiedValuesFiles() {
		if text := c.textOf(name); credentialInFile(name, text) != "" || credentialsInComments(text) != nil {
			r.mergedBecause = name + " holds a credential that has no effect"
		}
	}
	for _, file := range r.valuesFiles {
		if !file.isCopied && credentialIn(file.values) != nil {
			r.mergedBecause = file.name + " holds a credential that has no effect"
		}
	}
}

// keptValuesFiles returns the values files that the addon names.
func (r *recipe) keptValuesFiles() []valuesFile {
	if r.mergedBecause != "" {
		return nil
	}
	return r.valuesFiles
}

func (r *recipe) copiedValuesFiles() (names []string) {
	for _, file := range r.keptValuesFiles() {
		if file.isCopied {
			names = append(names, file.name)
		}
	}
	return names
}

// inlineValues returns the values that are written in CUE.
func (r *recipe) inlineValues() map[string]any {
	if r.mergedBecause != "" {
		return r.values
	}
	return r.inline
}

// valuesPaths returns where a placement's values files are in the fleet. It writes those that are not copied.
func (d *drafter) valuesPaths(p *placement) (paths []string) {
	for _, file := range p.keptValuesFiles() {
		if file.isCopied {
			paths = append(paths, d.copiedPath(file.name))
			continue
		}
		data := manifest.Encode(manifest.Merge(file.values))
		name, _, _ := strings.Cut(path.Base(file.name), "?")
		name = uniqueLabel(strings.TrimSuffix(name, path.Ext(name)), func(string) bool { return false })
		name = fmt.Sprintf("values/%s-%.4x.yaml", name, sha256.Sum256(data))
		d.written[name] = data
		paths = append(paths, name)
	}
	return paths
}

// addValuesFiles names the files in the addon, as far as one list gives each cluster's. The rest go by cluster.
func (w *addonWriter) addValuesFiles() {
	rest := map[*placement][]string{}
	for _, p := range w.placements {
		rest[p] = w.valuesPaths(p)
	}
	var common []any
	for !slices.ContainsFunc(w.placements, func(p *placement) bool { return len(rest[p]) == 0 }) {
		next, ok := w.pattern(func(p *placement) string { return rest[p][0] })
		if !ok {
			break
		}
		common = append(common, next)
		for p := range rest {
			rest[p] = rest[p][1:]
		}
	}

	if last, ok := w.optionalFile(rest); ok {
		common = append(common, last)
		clear(rest)
	}

	// An override's files come after the addon's inline values, where they would win over them.
	usesParam := slices.ContainsFunc(w.placements, func(p *placement) bool {
		files := p.keptValuesFiles()
		return slices.ContainsFunc(files[len(files)-len(rest[p]):], func(file valuesFile) bool {
			return overlaps(file.values, p.inlineValues())
		})
	})
	field := model.Path{"valuesFiles"}
	if usesParam {
		field = model.Path{"params", "valuesFiles"}
		w.entry.set(cuetext.Expression("[...string] | *[]"), field...)
		common = append(common, cuetext.Expression("for file in params.valuesFiles {file}"))
	}
	for _, p := range w.placements {
		if len(rest[p]) > 0 {
			w.override(p).set(asList(rest[p]), field...)
		}
	}
	if len(common) > 0 {
		w.entry.set(common, "helm", "valuesFiles")
	}
}

// optionalFile returns one entry for the last files, if those are named
// after their clusters, and the other clusters' are missing or empty.
func (w *addonWriter) optionalFile(rest map[*placement][]string) (map[string]any, bool) {
	names := map[*cluster]string{}
	for p, files := range rest {
		if len(files) > 1 {
			return nil, false
		}
		if len(files) == 1 {
			names[p.cluster] = files[0]
		}
	}
	if len(names) < 2 {
		return nil, false
	}
	expression, ok := aroundClusterNames(names)
	if !ok {
		return nil, false
	}
	// Another addon may use a file that this one must not find.
	for _, p := range lists.Filter(w.placements, func(p *placement) bool { return len(rest[p]) == 0 }) {
		absent := strings.ReplaceAll(string(expression), clusterName, p.cluster.name)
		if slices.ContainsFunc(w.files, func(name string) bool { return cuetext.Value(w.copiedPath(name)) == absent }) {
			return nil, false
		}
	}
	return map[string]any{"path": expression, "optional": true}, true
}

// overlaps reports whether the order of two layers matters.
func overlaps(a, b map[string]any) bool {
	return style.Value(manifest.Merge(a, b)) != style.Value(manifest.Merge(b, a))
}
