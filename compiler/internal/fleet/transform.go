package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gobwas/glob"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/image"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// Transform is a change to the objects of many addons.
type Transform struct {
	Name    string
	Fields  TransformFields
	Patches []*TransformPatch
	Pin     bool
	Origin  model.Origin

	selector Selector
	// addons is nil for all of them.
	addons []glob.Glob
}

// TransformFields is the part of a transform whose result depends on the objects alone.
type TransformFields struct {
	Labels           map[string]string   `json:"labels"`
	Annotations      map[string]string   `json:"annotations"`
	Tolerations      []corev1.Toleration `json:"tolerations"`
	NodeSelector     map[string]string   `json:"nodeSelector"`
	ImagePullSecrets []PullSecret        `json:"imagePullSecrets"`
	Rewrites         image.Rewrites      `json:"rewrites"`
}

// PullSecret is an entry of imagePullSecrets.
type PullSecret struct {
	Name string `json:"name"`
}

// UnmarshalJSON accepts a bare name too.
func (s *PullSecret) UnmarshalJSON(data []byte) error {
	type fields PullSecret
	return unmarshalTextOr(data, &s.Name, (*fields)(s))
}

// TransformPatch is a patch that need not match in any one addon, but should in some.
type TransformPatch struct {
	Patch
	// ID tells it from the fleet's other ones.
	ID string
	// HasEffect is for the renderer to set.
	HasEffect atomic.Bool
}

type transformSpec struct {
	Selector Selector    `json:"selector"`
	Addons   []string    `json:"addons"`
	Patches  []patchSpec `json:"patches"`
	Images   struct {
		Rewrite map[string]string `json:"rewrite"`
		Pin     bool              `json:"pin"`
	} `json:"images"`
	TransformFields
}

// readTransforms returns the transforms that have no fault, in the order of their names.
func (l *loader) readTransforms(names, addons []string) []*Transform {
	var transforms []*Transform
	for _, name := range names {
		path := model.Path{"transforms", name}
		var spec transformSpec
		if _, ok := l.read(shapes().transform, &spec, path...); !ok {
			continue
		}
		transform := &Transform{
			Name:     name,
			Fields:   spec.TransformFields,
			Pin:      spec.Images.Pin,
			Origin:   l.origin(scope{}, path...),
			selector: spec.Selector,
		}
		ok := l.checkLabels(spec.Labels, extend(path, "labels"))
		ok = l.checkLabels(spec.NodeSelector, extend(path, "nodeSelector")) && ok
		ok = l.readAddonGlobs(transform, spec.Addons, addons) && ok
		ok = l.readRewrites(transform, spec.Images.Rewrite) && ok
		for i, written := range spec.Patches {
			origin := l.origin(scope{}, extend(path, "patches", strconv.Itoa(i))...)
			patch, isRead := l.readPatch(written, origin, scope{})
			transform.Patches = append(transform.Patches, &TransformPatch{Patch: patch, ID: fmt.Sprint(name, "/", i)})
			ok = isRead && ok
		}
		if ok {
			transforms = append(transforms, transform)
		}
	}
	return transforms
}

// checkLabels reports a bad label once, where validation would for every object.
func (l *loader) checkLabels(labels map[string]string, path model.Path) bool {
	ok := true
	for key, value := range labels {
		at := extend(path, key)
		if len(validation.IsQualifiedName(key)) > 0 {
			const hint = `use at most 63 letters, digits, "-", "_" and ".", after an optional domain and "/"`
			ok = l.reject(scope{}, at, hint, "%q is not the name of a label", key)
		} else if len(validation.IsValidLabelValue(value)) > 0 {
			const hint = `use at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
			ok = l.reject(scope{}, at, hint, "%s is not a value that a label can have", at)
		}
	}
	return ok
}

func (l *loader) readAddonGlobs(transform *Transform, patterns, addons []string) bool {
	if patterns == nil {
		return true
	}
	ok := true
	transform.addons = []glob.Glob{}
	for i, pattern := range patterns {
		path := model.Path{"transforms", transform.Name, "addons", strconv.Itoa(i)}
		compiled, err := glob.Compile(pattern)
		if err != nil {
			ok = l.reject(scope{}, path, `write it as "monitoring-*"`, "%q is not a glob", pattern)
			continue
		}
		transform.addons = append(transform.addons, compiled)
		if !slices.ContainsFunc(addons, func(addon string) bool { return argo.MatchGlob(compiled, addon) }) {
			l.warn(diag.Finding{
				Rule:       ruleid.UnusedEntry,
				At:         l.locate(path...),
				Field:      path,
				Message:    fmt.Sprintf("the transform %s names %q, which matches no addon", transform.Name, pattern),
				Correction: suggest.Correct(pattern, addons),
			})
		}
	}
	return ok
}

func (l *loader) readRewrites(transform *Transform, written map[string]string) bool {
	ok := true
	transform.Fields.Rewrites = image.Rewrites{}
	for _, from := range slices.Sorted(maps.Keys(written)) {
		if err := transform.Fields.Rewrites.Add(from, written[from]); err != nil {
			hint := `write it as "docker.io": "mirror.example.com/hub", with no scheme, login, tag or wildcard`
			if strings.Contains(from, "*") {
				hint = "give each registry an entry, which covers all that is in it; `garboard ls --images` shows them"
			}
			path := model.Path{"transforms", transform.Name, "images", "rewrite", from}
			ok = l.reject(scope{}, path, hint, "%v", err)
		}
	}
	return ok
}

// transformsFor returns the transforms that apply to an addon on a cluster.
func (l *loader) transformsFor(addon string, cluster *ClusterSpec) []*Transform {
	var applying []*Transform
	matches := func(pattern glob.Glob) bool { return argo.MatchGlob(pattern, addon) }
	for _, transform := range l.transforms {
		namesAddon := transform.addons == nil || slices.ContainsFunc(transform.addons, matches)
		if namesAddon && transform.selector.selects(cluster) {
			applying = append(applying, transform)
		}
	}
	return applying
}

func (f *Fleet) transformPatches() []*TransformPatch {
	var patches []*TransformPatch
	for _, transform := range f.loader.transforms {
		patches = append(patches, transform.Patches...)
	}
	return patches
}

// NoteEffective sets HasEffect on the patches with some IDs, for a cluster that is not rendered again.
func (f *Fleet) NoteEffective(ids []string) {
	for _, patch := range f.transformPatches() {
		if slices.Contains(ids, patch.ID) {
			patch.HasEffect.Store(true)
		}
	}
}

// WarnOfIdlePatches notes the patches of transforms that have changed nothing. Every addon must have been rendered.
func (f *Fleet) WarnOfIdlePatches() {
	for _, transform := range f.loader.transforms {
		// A selector that matches nothing has a warning of its own.
		if !slices.ContainsFunc(f.Clusters, transform.selector.selects) {
			continue
		}
		for _, patch := range transform.Patches {
			if !patch.Optional && !patch.HasEffect.Load() {
				f.loader.warn(diag.Finding{
					Rule:    ruleid.UnusedEntry,
					At:      patch.Origin.At(),
					Message: fmt.Sprintf("this patch of the transform %s changes no object", transform.Name),
					Hint:    "check its target, or set optional: true",
				})
			}
		}
	}
}
