// Package reference models what the objects of a cluster need of each other.
// The order of addons, and the rules on dangling references and deadlocks, all read it.
//
// What it knows of Kubernetes and of operators is in four tables, each extended by a line:
// targets (what can be named), fields (what names it), products (what a controller
// creates for an object) and selectorFields (what selects by label).
package reference

import (
	"iter"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// ID identifies an object on a cluster.
type ID struct {
	kube.GroupKind
	// Namespace is empty for a cluster-scoped kind. In Facts, it is also empty for the object's own.
	Namespace string
	Name      string
}

// String returns the words for it in a message, such as "the Secret db".
func (id ID) String() string {
	switch {
	case id.GroupKind == podNetwork:
		return "the pod network"
	case id.Name == defaultName:
		return "the default " + id.Kind
	}
	return "the " + id.Kind + " " + id.Name
}

// Effect is what becomes of an object while something that it names is missing.
type Effect int

// The effects, from the least to the worst.
const (
	// Optional references may find nothing.
	Optional Effect = iota
	// Tolerated ones are often left to find nothing, with little harm.
	Tolerated
	// Broken objects do not work, although Argo CD does not wait for them.
	Broken
	// Blocked objects do not become Healthy, and so hold up their wave.
	Blocked
)

// Reference is one place where an object names another.
type Reference struct {
	To     ID
	Path   model.Path
	Effect Effect
	// Implied is set for a need that is good for ordering, but too uncertain to report:
	// a cluster often has its default StorageClass from outside git.
	Implied bool
	// CanNameNamespace is set when the reference may lead to another namespace.
	CanNameNamespace bool
	// Part is the key, port or listener that it asks for, if any.
	Part     string
	PartPath model.Path
}

// Product is an object that exists because of another, or that other itself.
type Product struct {
	// ID may have a glob for its Name, and "*" for its Namespace.
	ID
	// Parts lists all its keys, ports or listeners. It is nil when there may be any.
	Parts []string
}

// Facts is what one object needs and provides, whichever cluster it is on.
type Facts struct {
	References []Reference
	Products   []Product
	Selections []Selection
	// Selectables are its pods, or the Service that it is.
	Selectables []Selectable
	Webhooks    []Webhook
	StrayProbes []StrayProbe
}

// Reader reads each distinct object once. It is safe for concurrent use.
type Reader struct {
	facts memo.Map[model.Digest, *Facts]
}

// NewReader returns a reader. clock, which may be nil, says how long it remembers an object.
func NewReader(clock *memo.Clock) *Reader {
	r := &Reader{}
	r.facts.Clock = clock
	return r
}

// Facts returns what an object needs and provides. The result is shared, and read-only.
func (r *Reader) Facts(object *model.Object) *Facts {
	return r.facts.Get(object.Digest, func() *Facts { return read(object) })
}

func read(object *model.Object) *Facts {
	facts := &Facts{
		References: referencesOf(object),
		Products:   productsOf(object),
		Selections: selectionsOf(object),
		Webhooks:   failClosedWebhooks(object),
	}
	if kube.KindOf(object) == service {
		facts.Selectables = []Selectable{serviceSelectable(object)}
	}
	for _, template := range kube.RawPodTemplates(object) {
		facts.addPods(object, template)
	}
	return facts
}

// stringsAt yields the strings at a pattern of manifest.Matches, or at "@" and the key of an annotation.
func stringsAt(body any, pattern string) iter.Seq2[model.Path, string] {
	return func(yield func(model.Path, string) bool) {
		if key, isAnnotation := strings.CutPrefix(pattern, "@"); isAnnotation {
			path := model.Path{"metadata", "annotations", key}
			if text := manifest.String(body, path...); text != "" {
				yield(path, text)
			}
			return
		}
		for path, value := range manifest.Matches(body, pattern) {
			if text := manifest.String(value); text != "" && !yield(path, text) {
				return
			}
		}
	}
}

// allStringsAt returns the strings at several patterns.
func allStringsAt(body any, patterns ...string) []string {
	var texts []string
	for _, pattern := range patterns {
		for _, text := range stringsAt(body, pattern) {
			texts = append(texts, text)
		}
	}
	return texts
}
