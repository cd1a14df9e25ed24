package kustomize

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// Target selects objects. An empty field matches everything; the first five are
// regular expressions that must match in full.
type Target struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

func (t Target) String() string {
	var fields []string
	for _, field := range [][2]string{
		{"group", t.Group}, {"version", t.Version}, {"kind", t.Kind}, {"name", t.Name}, {"namespace", t.Namespace},
		{"labelSelector", t.LabelSelector}, {"annotationSelector", t.AnnotationSelector},
	} {
		if field[1] != "" {
			fields = append(fields, fmt.Sprintf("%s: %q", field[0], field[1]))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

type matcher struct {
	id                  *types.SelectorRegex
	labels, annotations labels.Selector
}

func newMatcher(t Target) (*matcher, error) {
	id, err := types.NewSelectorRegex(t.selector())
	if err != nil {
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the patch's target %s has an invalid regular expression", t),
			Hint:    `write ".*" for any text`,
		}
	}
	byLabel, labelErr := labels.Parse(t.LabelSelector)
	byAnnotation, annotationErr := labels.Parse(t.AnnotationSelector)
	if labelErr != nil || annotationErr != nil {
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the patch's target %s has an invalid selector", t),
			Hint:    `write it as for kubectl: "app=web,tier in (a, b)"`,
		}
	}
	return &matcher{id: id, labels: byLabel, annotations: byAnnotation}, nil
}

func (m *matcher) matches(object *model.Object) bool {
	group, version := resid.ParseGroupVersion(object.APIVersion)
	return m.id.MatchGvk(resid.Gvk{Group: group, Version: version, Kind: object.Kind}) &&
		m.id.MatchName(object.Name) && m.id.MatchNamespace(object.Namespace) &&
		m.labels.Matches(labels.Set(object.Labels)) && m.annotations.Matches(labels.Set(object.Annotations))
}

// match returns the indexes of the resources that an edit applies to.
func (b *Builder) match(resources []model.Resource, patch Patch, e edit) ([]int, error) {
	if patch.Target == nil {
		return matchNamed(resources, patch, e)
	}
	target := *patch.Target
	m, err := b.matchers.Do(target, func() (*matcher, error) { return newMatcher(target) })
	if err != nil {
		return nil, err
	}
	found := indexes(resources, m.matches)
	if len(found) == 0 && !patch.Optional {
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the patch's target %s matches no object", target),
			Hint:    nearestTarget(resources, target.Kind, target.Name),
		}
	}
	return found, nil
}

// matchNamed finds the object that a strategic merge patch names.
func matchNamed(resources []model.Resource, patch Patch, e edit) ([]int, error) {
	if e.merge == nil {
		return nil, errors.New("a JSON patch needs a target")
	}
	apiVersion := manifest.String(e.merge, "apiVersion")
	kind := manifest.String(e.merge, "kind")
	name := manifest.String(e.merge, "metadata", "name")
	namespace := manifest.String(e.merge, "metadata", "namespace")
	if kind == "" || name == "" {
		return nil, errors.New("a patch needs a target, or else a kind and a metadata.name of its own")
	}

	found := indexes(resources, func(object *model.Object) bool {
		sameVersion := apiVersion == "" || object.APIVersion == apiVersion
		sameNamespace := namespace == "" || object.Namespace == "" || object.Namespace == namespace
		return object.Kind == kind && object.Name == name && sameVersion && sameNamespace
	})
	if len(found) == 0 && !patch.Optional {
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the patch is for %s/%s, which matches no object", kind, name),
			Hint:    nearestTarget(resources, kind, name),
		}
	}

	for _, i := range found {
		first := resources[found[0]]
		if other := resources[i]; first.Namespace != other.Namespace {
			const format = "the patch is for %s, which is in both %s and %s"
			return nil, &diag.Finding{
				Message: fmt.Sprintf(format, first.Object, first.Namespace, other.Namespace),
				Hint:    "give it a metadata.namespace or, to patch both, a target",
			}
		}
	}
	return found, nil
}

func indexes(resources []model.Resource, matches func(*model.Object) bool) (found []int) {
	for i, resource := range resources {
		if matches(resource.Object) {
			found = append(found, i)
		}
	}
	return found
}

// nearestTarget returns a hint for a kind and name that matched nothing.
func nearestTarget(resources []model.Resource, kind, name string) string {
	var kinds, names []string
	for _, each := range resources {
		kinds = append(kinds, each.Kind)
		if kind != "" && each.Kind != kind {
			continue
		}
		if each.Name == name && each.Namespace != "" {
			return fmt.Sprintf("did you mean %s (%s) in namespace %s?", each.Object, each.APIVersion, each.Namespace)
		} else if each.Name == name {
			return fmt.Sprintf("did you mean %s (%s)?", each.Object, each.APIVersion)
		}
		names = append(names, each.Name)
	}
	if hint := suggest.Hint(kind, kinds); len(names) == 0 && hint != "" {
		return hint
	}
	if hint := suggest.Hint(name, names); hint != "" {
		return hint
	}
	const mostListed = 5
	names = lists.SortedSet(names)
	if kind != "" && len(names) > 0 && len(names) <= mostListed {
		return fmt.Sprintf("the objects of kind %s are: %s", kind, strings.Join(names, ", "))
	}
	return "if it may match nothing, set `optional: true`"
}

func (t *Target) selector() *types.Selector {
	if t == nil {
		return nil
	}
	gvk := resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}
	id := resid.ResId{Gvk: gvk, Name: t.Name, Namespace: t.Namespace}
	return &types.Selector{ResId: id, LabelSelector: t.LabelSelector, AnnotationSelector: t.AnnotationSelector}
}
