package engine

import (
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/model"
)

// addDots makes the dot that all the templates of a chart share, and those of its subcharts.
func (r *Run) addDots(instance *chart.Chart, parent chartutil.Values, dots map[string]chartutil.Values) map[string]any {
	own := make(files, len(instance.Files))
	for _, file := range instance.Files {
		own[file.Name] = file.Data
	}
	metadata := copyMetadata(chartMetadata{*instance.Metadata, instance.IsRoot()})
	subcharts := map[string]any{}
	dot := map[string]any{
		"Chart":        metadata,
		"Files":        own,
		"Release":      parent["Release"],
		"Capabilities": parent["Capabilities"],
		"Values":       parent["Values"],
		"Subcharts":    subcharts,
	}
	if r.Version == model.Helm4 {
		dot["Chart"] = chartAsMap(metadata)
	}
	if !instance.IsRoot() {
		values, err := parent.Table("Values." + instance.Name())
		if err != nil {
			values = chartutil.Values{}
		}
		dot["Values"] = values
	}

	for _, subchart := range instance.Dependencies() {
		subcharts[subchart.Name()] = r.addDots(subchart, dot, dots)
	}
	dots[instance.ChartFullPath()] = dot
	return dot
}

// chartMetadata is .Chart in Helm 3.
type chartMetadata = struct {
	chart.Metadata
	IsRoot bool
}

// copyMetadata copies the parts that sortAlpha and merge change in place.
func copyMetadata(metadata chartMetadata) chartMetadata {
	metadata.Keywords = slices.Clone(metadata.Keywords)
	metadata.Sources = slices.Clone(metadata.Sources)
	metadata.Annotations = maps.Clone(metadata.Annotations)
	return metadata
}

// files is .Files. Templates call its methods by name.
type files map[string][]byte

func (f files) Get(name string) string { return string(f[name]) }

func (f files) GetBytes(name string) []byte {
	data, exists := f[name]
	if !exists {
		return []byte{}
	}
	return data
}

func (f files) Lines(name string) []string {
	if len(f[name]) == 0 {
		return []string{}
	}
	return strings.Split(strings.TrimSuffix(f.Get(name), "\n"), "\n")
}

// Glob matches every file if the pattern is not valid.
func (f files) Glob(pattern string) files {
	matching := maps.Clone(f)
	if compiled, err := glob.Compile(pattern, '/'); err == nil {
		maps.DeleteFunc(matching, func(name string, _ []byte) bool { return !compiled.Match(name) })
	}
	return matching
}

func (f files) AsConfig() string {
	return f.byBaseName(func(data []byte) string { return string(data) })
}
func (f files) AsSecrets() string { return f.byBaseName(base64.StdEncoding.EncodeToString) }

func (f files) byBaseName(encode func([]byte) string) string {
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		texts[path.Base(name)] = encode(f[name])
	}
	text, _ := yaml.Marshal(texts)
	return strings.TrimSuffix(string(text), "\n")
}
