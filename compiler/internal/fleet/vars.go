package fleet

import (
	"path"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// varLayer is one source of a cluster's vars.
type varLayer struct {
	model.Layer
	// sensitive names the Terraform outputs that were left unread.
	sensitive []string
}

// readVars layers a cluster's own vars over its varsFiles.
func (l *loader) readVars(cluster *ClusterSpec, files []fileSpec, own map[string]any) (map[string]any, bool) {
	ok := true
	for i, file := range files {
		layer, err := l.varsFile(path.Clean(file.Path))
		if err == nil {
			cluster.varLayers = append(cluster.varLayers, layer)
			if !file.Optional {
				l.warnIfEmpty(layer, cluster, i)
			}
		} else if !file.Optional || !isNotExist(err) {
			at := cluster.Origin.At("varsFiles", strconv.Itoa(i))
			l.reportFaults(err, at, diag.Subject{Clusters: []string{cluster.Name}})
			ok = false
		}
	}
	ownLayer := model.Layer{Values: own, Origin: l.origin(scope{}, "clusters", cluster.Name, "vars")}
	cluster.varLayers = append(cluster.varLayers, varLayer{Layer: ownLayer})
	vars := map[string]any{}
	for _, layer := range cluster.varLayers {
		vars = manifest.Merge(vars, layer.Values)
	}
	return manifest.WithoutNulls(vars), ok
}

// warnIfEmpty reports the ith vars file of a cluster if it sets nothing.
func (l *loader) warnIfEmpty(layer varLayer, cluster *ClusterSpec, i int) {
	if len(layer.Values) > 0 || len(layer.sensitive) > 0 {
		return
	}
	l.warn(diag.Finding{
		Rule:    ruleid.UnusedEntry,
		At:      cluster.Origin.At("varsFiles", strconv.Itoa(i)),
		Message: layer.Name + " sets no vars",
		Hint:    "the command that writes it may have failed; if it may be empty, write {path: ..., optional: true}",
		Subject: diag.Subject{Clusters: []string{cluster.Name}},
	})
}

func (l *loader) varsFile(name string) (varLayer, error) {
	return l.varsFiles.Do(name, func() (varLayer, error) {
		values, origin, err := readData(l.space, name, varsScalarMode)
		layer := varLayer{Layer: model.Layer{Name: name, Values: values, Origin: origin}}
		switch {
		case isTerraformState(values):
			layer.keepPublicOutputs()
		case err == nil && isTerraformOutput(values):
			layer.unwrapOutputs()
		}
		return layer, err
	})
}

// isTerraformOutput recognises what `terraform output -json` prints. One output
// marked sensitive is enough, so that a file edited by hand cannot leak it.
func isTerraformOutput(values map[string]any) bool {
	outputs := 0
	for name := range values {
		output := manifest.Map(values, name)
		_, hasValue := output["value"]
		sensitive, marked := output["sensitive"].(bool)
		if sensitive {
			return true
		}
		if hasValue && marked {
			outputs++
		}
	}
	return outputs > 0 && outputs == len(values)
}

func (v *varLayer) unwrapOutputs() {
	outputs, file := v.Values, v.Origin
	v.Values = map[string]any{}
	for _, name := range manifest.Keys(outputs) {
		switch value, wrapped := manifest.Map(outputs, name)["value"]; {
		case manifest.Get(outputs, name, "sensitive") == true:
			v.sensitive = append(v.sensitive, name)
		case wrapped:
			v.Values[name] = value
		default:
			v.Values[name] = outputs[name]
		}
	}
	v.Origin.Locate = func(path model.Path) model.Position {
		if len(path) == 0 {
			return file.Position
		}
		return file.At(append([]string{path[0], "value"}, path[1:]...)...)
	}
}

// locateInput returns where a part of what addons see as `cluster` is set.
func (c *ClusterSpec) locateInput(path model.Path) model.Position {
	if len(path) > 1 && path[0] == "vars" {
		for _, layer := range slices.Backward(c.varLayers) {
			if manifest.Get(layer.Values, path[1:]...) != nil {
				return layer.Origin.At(path[1:]...)
			}
		}
	}
	return c.Origin.At(path...)
}
