package kustomize

import (
	"encoding/json"
	"path"
	"strconv"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/internal/manifest"
)

// The library warns of deprecated fields straight to os.Stderr, so it is given
// their equivalents instead. Gathering has replaced bases, imageTags and
// commonLabels. The two old kinds of patch are replaced here, at the last moment,
// so that diagnose still sees the fields that the user wrote. Only vars has no
// equivalent.

// The folders, below a kustomization's own, of the components that stand in for its deprecated patches.
const (
	strategicMergeComponent = "garboard-strategic-merge"
	json6902Component       = "garboard-json6902"
)

// patchTransformer configures the built-in plugin behind patchesStrategicMerge or patchesJson6902.
type patchTransformer struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Metadata   types.ObjectMeta `json:"metadata"`

	Paths []types.PatchStrategicMerge `json:"paths,omitempty"`

	Target *types.Selector `json:"target,omitempty"`
	Path   string          `json:"path,omitempty"`
	JSONOp string          `json:"jsonOp,omitempty"`
}

// replaceDeprecatedPatches rewrites the kustomization k of the folder dir.
//
// `patches` will not do as a replacement, since it runs at another point of the
// build. Components run in order, just before a kustomization's own transformers,
// so moving transformers into components keeps the order of every step.
//
//nolint:staticcheck // these are the deprecated fields
func (t tree) replaceDeprecatedPatches(dir string, k *types.Kustomization) error {
	if len(k.PatchesStrategicMerge) == 0 && len(k.PatchesJson6902) == 0 {
		return nil
	}

	if len(k.PatchesStrategicMerge) > 0 {
		for _, file := range k.PatchesStrategicMerge {
			t.copyInto(dir, strategicMergeComponent, string(file))
		}
		transformers := []patchTransformer{{Kind: "PatchStrategicMergeTransformer", Paths: k.PatchesStrategicMerge}}
		err := t.addComponent(path.Join(dir, strategicMergeComponent), &types.Kustomization{}, transformers)
		if err != nil {
			return err
		}
		k.Components = append(k.Components, strategicMergeComponent)
		k.PatchesStrategicMerge = nil
	}

	if len(k.PatchesJson6902) > 0 {
		component := takeStepsBeforeJSON6902(k)
		for _, patch := range component.Patches {
			t.copyInto(dir, json6902Component, patch.Path)
		}
		var transformers []patchTransformer
		for _, patch := range k.PatchesJson6902 {
			t.copyInto(dir, json6902Component, patch.Path)
			transformers = append(transformers, patchTransformer{
				Kind: "PatchJson6902Transformer", Target: patch.Target, Path: patch.Path, JSONOp: patch.Patch,
			})
		}
		if err := t.addComponent(path.Join(dir, json6902Component), component, transformers); err != nil {
			return err
		}
		k.Components = append(k.Components, json6902Component)
		k.PatchesJson6902 = nil
	}

	return t.writeKustomization(dir, k)
}

// takeStepsBeforeJSON6902 moves out of k the fields that the library applies before patchesJson6902.
func takeStepsBeforeJSON6902(k *types.Kustomization) *types.Kustomization {
	taken := &types.Kustomization{
		Patches:           k.Patches,
		Namespace:         k.Namespace,
		NamePrefix:        k.NamePrefix,
		NameSuffix:        k.NameSuffix,
		Labels:            k.Labels,
		CommonAnnotations: k.CommonAnnotations,
	}
	k.Patches = nil
	k.Namespace = ""
	k.NamePrefix = ""
	k.NameSuffix = ""
	k.Labels = nil
	k.CommonAnnotations = nil
	return taken
}

// copyInto copies a file of dir into a component, which may read only its own folder.
func (t tree) copyInto(dir, component, file string) {
	if data, ok := t[path.Join(dir, file)]; ok {
		t[path.Join(dir, component, file)] = data
	}
}

// addComponent writes a component that runs some transformers after its own fields.
func (t tree) addComponent(dir string, component *types.Kustomization, transformers []patchTransformer) error {
	component.Kind = types.ComponentKind
	for i, transformer := range transformers {
		transformer.APIVersion = "builtin"
		transformer.Metadata.Name = "patch-" + strconv.Itoa(i)
		config, err := json.Marshal(transformer)
		if err != nil {
			return err
		}
		component.Transformers = append(component.Transformers, string(config))
	}
	return t.writeKustomization(dir, component)
}

func (t tree) writeKustomization(dir string, k *types.Kustomization) error {
	body, err := manifest.Plain(k)
	if err != nil {
		return err
	}
	t[path.Join(dir, kustomizationFile)] = manifest.Encode(body)
	return nil
}

// hideComponent makes an origin read as if the kustomization itself had run the transformer.
func hideComponent(origin *resource.Origin) {
	dir, file := path.Split(origin.ConfiguredIn)
	parent, component := path.Split(path.Clean(dir))
	if component == strategicMergeComponent || component == json6902Component {
		origin.ConfiguredIn = parent + file
		origin.ConfiguredBy.Name = ""
	}
}
