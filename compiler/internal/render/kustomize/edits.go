package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm"
)

// Edits is an Application's spec.source.kustomize, which Argo CD writes into the
// kustomization before it builds. Environment variables must be expanded already.
type Edits struct {
	NamePrefix              string            `json:"namePrefix,omitempty"`
	NameSuffix              string            `json:"nameSuffix,omitempty"`
	Namespace               string            `json:"namespace,omitempty"`
	Images                  []string          `json:"images,omitempty"`
	Replicas                []Replica         `json:"replicas,omitempty"`
	CommonLabels            map[string]string `json:"commonLabels,omitempty"`
	ForceCommonLabels       bool              `json:"forceCommonLabels,omitempty"`
	LabelWithoutSelector    bool              `json:"labelWithoutSelector,omitempty"`
	LabelIncludeTemplates   bool              `json:"labelIncludeTemplates,omitempty"`
	CommonAnnotations       map[string]string `json:"commonAnnotations,omitempty"`
	ForceCommonAnnotations  bool              `json:"forceCommonAnnotations,omitempty"`
	Patches                 []PatchEntry      `json:"patches,omitempty"`
	Components              []string          `json:"components,omitempty"`
	IgnoreMissingComponents bool              `json:"ignoreMissingComponents,omitempty"`
	KubeVersion             string            `json:"kubeVersion,omitempty"`
	APIVersions             []string          `json:"apiVersions,omitempty"`
}

// Replica sets the replicas of the workload with a name. Count may be written as a string.
type Replica struct {
	Name  string      `json:"name"`
	Count json.Number `json:"count"`
}

// PatchEntry is an entry of a kustomization's patches.
type PatchEntry struct {
	Path    string          `json:"path,omitempty"`
	Patch   string          `json:"patch,omitempty"`
	Target  *Target         `json:"target,omitempty"`
	Options map[string]bool `json:"options,omitempty"`
}

func (e *Edits) capabilities(base helm.Capabilities) helm.Capabilities {
	if e == nil {
		return base
	}
	return base.With(e.KubeVersion, e.APIVersions).WithoutSuffix()
}

// apply does what Argo CD's `kustomize edit` commands do.
func (e *Edits) apply(k *types.Kustomization, in folder) error {
	if e == nil {
		return nil
	}
	k.NamePrefix = cmp.Or(e.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(e.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(e.Namespace, k.Namespace)
	for _, image := range e.Images {
		k.Images = setImage(k.Images, image)
	}
	if err := e.setReplicas(k); err != nil {
		return err
	}
	if err := e.addLabelsAndAnnotations(k); err != nil {
		return err
	}

	for _, entry := range e.Patches {
		k.Patches = append(k.Patches, entry.patch())
	}
	for _, component := range e.Components {
		_, err := in.space.Stat(path.Join(in.dir, component))
		ignored := err != nil && e.IgnoreMissingComponents
		if !ignored && !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
	return nil
}

func (e *Edits) setReplicas(k *types.Kustomization) error {
	for _, replica := range e.Replicas {
		count, err := replica.Count.Int64()
		if err != nil {
			return &diag.Finding{Message: fmt.Sprintf("the replica count of %s is not a whole number", replica.Name)}
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(r types.Replica) bool { return r.Name == replica.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: count})
	}
	return nil
}

//nolint:staticcheck // `kustomize edit` still writes commonLabels
func (e *Edits) addLabelsAndAnnotations(k *types.Kustomization) (err error) {
	if e.LabelWithoutSelector && len(e.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: e.CommonLabels, IncludeTemplates: e.LabelIncludeTemplates})
	} else {
		k.CommonLabels, err = addPairs(k.CommonLabels, e.CommonLabels, e.ForceCommonLabels, "Labels")
		if err != nil {
			return err
		}
	}
	force := e.ForceCommonAnnotations
	k.CommonAnnotations, err = addPairs(k.CommonAnnotations, e.CommonAnnotations, force, "Annotations")
	return err
}

func (p PatchEntry) patch() types.Patch {
	options := &types.PatchArgs{
		AllowNameChange: p.Options["allowNameChange"],
		AllowKindChange: p.Options["allowKindChange"],
	}
	return types.Patch{Path: p.Path, Patch: p.Patch, Target: p.Target.selector(), Options: options}
}

func addPairs(present, added map[string]string, force bool, what string) (map[string]string, error) {
	all := map[string]string{}
	maps.Copy(all, present)
	for _, key := range slices.Sorted(maps.Keys(added)) {
		if _, taken := all[key]; taken && !force {
			return nil, &diag.Finding{
				Message: fmt.Sprintf("common%s sets %s, which the kustomization sets too", what, key),
				Hint:    fmt.Sprintf("to override it, set `forceCommon%s: true`", what),
			}
		}
		all[key] = added[key]
	}
	return all, nil
}

// setImage applies a setting such as name=newName:tag, where "*" keeps what the kustomization has.
func setImage(images []types.Image, setting string) []types.Image {
	image := parseImage(setting)
	var old types.Image
	if i := slices.IndexFunc(images, func(each types.Image) bool { return each.Name == image.Name }); i >= 0 {
		old = images[i]
		images = slices.Delete(images, i, i+1)
	}

	if image.NewName == "*" {
		image.NewName = old.NewName
	}
	if image.NewTag == "*" {
		image.NewTag = old.NewTag
	}
	if image.Digest == "*" {
		image.Digest = old.Digest
	}
	images = append(images, image)
	slices.SortStableFunc(images, func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) })
	return images
}

// parseImage reads [name=]newName[:tag][@digest].
func parseImage(setting string) types.Image {
	name, reference, renames := strings.Cut(setting, "=")
	if !renames {
		reference = setting
	}
	repository, digest, _ := strings.Cut(reference, "@")
	tag := ""
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		tag = repository[colon+1:]
		repository = repository[:colon]
	}
	if renames {
		return types.Image{Name: name, NewName: repository, NewTag: tag, Digest: digest}
	}
	return types.Image{Name: repository, NewTag: tag, Digest: digest}
}
