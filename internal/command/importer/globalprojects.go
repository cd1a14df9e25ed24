package importer

import (
	"bytes"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// globalProject is an entry of Argo CD's setting globalProjects.
type globalProject struct {
	ProjectName   string               `json:"projectName"`
	LabelSelector metav1.LabelSelector `json:"labelSelector"`
	// file is where it is written.
	file string
}

func (g globalProject) selects(project model.Project) bool {
	selector, err := metav1.LabelSelectorAsSelector(&g.LabelSelector)
	return err == nil && g.ProjectName != project.Name && selector.Matches(labels.Set(project.Labels))
}

// findUnrenderedGlobals reads the setting from the files themselves, if what holds argocd-cm could not be rendered.
// That is often Argo CD's own installation, with a remote base or a plugin.
func (c *conversion) findUnrenderedGlobals() (globals []globalProject) {
	if !slices.ContainsFunc(c.original.Projects, func(each model.Project) bool { return each.UnreadSettings != nil }) {
		return nil
	}
	for _, name := range c.original.Inputs {
		if !c.wasRead(name) {
			continue
		}
		for _, global := range globalProjectsIn(c.textOf(name)) {
			global.file = name
			globals = append(globals, global)
		}
	}
	return globals
}

// globalProjectsIn takes the setting itself, as a generator's file has it, or a ConfigMap, patch or values with it.
func globalProjectsIn(text []byte) (globals []globalProject) {
	if !bytes.Contains(text, []byte("projectName")) {
		return nil
	}
	for _, document := range manifest.Split(text) {
		value, _ := manifest.Decode(document)
		var entries []globalProject
		if encoded, err := json.Marshal(value); err == nil && json.Unmarshal(encoded, &entries) == nil {
			globals = append(globals, entries...)
		}
		manifest.EachLeaf(value, nil, func(path model.Path, leaf any) {
			if len(path) > 0 && path[len(path)-1] == "globalProjects" {
				globals = append(globals, globalProjectsIn([]byte(manifest.String(leaf)))...)
			}
		})
	}
	return globals
}

// inheritUnrendered writes out the rights of the global projects that lint could not see to select the project.
func (k *keeper) inheritUnrendered(hub *cluster) {
	for _, global := range k.unrenderedGlobals {
		from, exists := k.projectOn(hub.argoCD, global.ProjectName)
		if !exists || k.project.UnreadSettings == nil || !global.selects(k.project) {
			continue
		}
		for _, list := range []string{
			"sourceRepos", "destinations", "clusterResourceWhitelist", "clusterResourceBlacklist",
			"namespaceResourceWhitelist", "namespaceResourceBlacklist",
		} {
			for _, entry := range manifest.List(from.Body(), "spec", list) {
				if k.add(list, entry) {
					k.note("gains the %s of %s, its global project by %s; that could not be rendered, "+
						"so check that Argo CD has it", list, from.Name, global.file)
				}
			}
		}
	}
}
