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
	"sigs.k8s.io/kustomize/kyaml/resid"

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
	return base.With(e.KubeVersion, e.APIVersions)
}

// apply does what Argo CD's `kustomize edit` commands do.
//
//nolint:staticcheck // those commands still write commonLabels
func (e *Edits) apply(k *types.Kustomization, in folder) (err error) {
	if e == nil {
		return nil
	}
	k.NamePrefix, k.NameSuffix = cmp.Or(e.NamePrefix, k.NamePrefix), cmp.Or(e.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(e.Namespace, k.Namespace)
	for _, image := range e.Images {
		k.Images = setImage(k.Images, image)
	}
	for _, replica := range e.Replicas {
		count, err := replica.Count.Int64()
		if err != nil {
			return &diag.Finding{Message: fmt.Sprintf("the replica count of %s is not a whole number", replica.Name)}
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(r types.Replica) bool { return r.Name == replica.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: count})
	}
	if e.LabelWithoutSelector && len(e.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: e.CommonLabels, IncludeTemplates: e.LabelIncludeTemplates})
	} else if k.CommonLabels, err = addPairs(k.CommonLabels, e.CommonLabels, e.ForceCommonLabels, "Labels"); err != nil {
		return err
	}
	if k.CommonAnnotations, err = addPairs(k.CommonAnnotations, e.CommonAnnotations, e.ForceCommonAnnotations, "Annotations"); err != nil {
		return err
	}
	for _, entry := range e.Patches {
		k.Patches = append(k.Patches, types.Patch{
			Path: entry.Path, Patch: entry.Patch, Target: entry.Target.selector(),
			Options: &types.PatchArgs{AllowNameChange: entry.Options["allowNameChange"], AllowKindChange: entry.Options["allowKindChange"]},
		})
	}
	for _, component := range e.Components {
		_, err := in.space.Stat(path.Join(in.dir, component))
		if (err == nil || !e.IgnoreMissingComponents) && !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
	return nil
}

func (t *Target) selector() *types.Selector {
	if t == nil {
		return nil
	}
	id := resid.ResId{Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace}
	return &types.Selector{ResId: id, LabelSelector: t.LabelSelector, AnnotationSelector: t.AnnotationSelector}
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

// setImage applies [name=]newName[:tag][@digest], where "*" keeps what the kustomization has.
func setImage(images []types.Image, setting string) []types.Image {
	name, reference, renames := strings.Cut(setting, "=")
	if !renames {
		reference = setting
	}
	var image types.Image
	reference, image.Digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(reference, ":"); colon > strings.LastIndex(reference, "/") {
		reference, image.NewTag = reference[:colon], reference[colon+1:]
	}
	if image.Name = reference; renames {
		image.Name, image.NewName = name, reference
	}
	var old types.Image
	if i := slices.IndexFunc(images, func(each types.Image) bool { return each.Name == image.Name }); i >= 0 {
		old = images[i]
		images = slices.Delete(images, i, i+1)
	}
	keep := func(set, before string) string {
		if set == "*" {
			return before
		}
		return set
	}
	image.NewName, image.NewTag, image.Digest = keep(image.NewName, old.NewName), keep(image.NewTag, old.NewTag), keep(image.Digest, old.Digest)
	images = append(images, image)
	slices.SortStableFunc(images, func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) })
	return images
}
