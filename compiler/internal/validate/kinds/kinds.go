// Package kinds knows which kinds of object one cluster has, and from where.
package kinds

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/validate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
)

// Reader reads and compiles each distinct CRD once.
type Reader struct {
	store     *cache.Store
	problems  memo.Map[model.Digest, []validate.Problem]
	defaults  memo.Map[model.Digest, []model.Path]
	crds      memo.Map[model.Digest, *kube.CRD]
	validator *validate.Validator
}

// NewReader returns a reader that keeps its results in store between runs, and
// in memory for as long as clock says. Either may be nil.
func NewReader(store *cache.Store, clock *memo.Clock) *Reader {
	r := &Reader{store: store, validator: validate.New(clock)}
	r.crds.Clock = clock
	r.problems.Clock = clock
	r.defaults.Clock = clock
	return r
}

// CRD returns what an object defines, or nil if it is not a CRD.
func (r *Reader) CRD(object *model.Object) *kube.CRD {
	if object.Kind != "CustomResourceDefinition" {
		return nil
	}
	return r.crds.Get(object.Digest, func() *kube.CRD {
		crd, _ := cache.Value(r.store, memo.Key("crd", object.Digest), func() (kube.CRD, error) {
			crd, ok := kube.ParseCRD(object)
			if !ok {
				return kube.CRD{}, nil
			}
			// The object is cached on its own, so this entry leaves it out.
			crd.Object = nil
			return crd, nil
		})
		if crd.Kind == "" {
			return nil
		}
		crd.Object = object
		return &crd
	})
}

// Custom is a kind that is not built in.
type Custom struct {
	// CRD is nil for a kind that is only declared.
	CRD      *kube.CRD
	Versions []string
	// Addon provides the kind; empty if the cluster has it from elsewhere.
	Addon string
}

type groupKind struct{ group, kind string }

// Table holds the kinds of one cluster. It is read-only once filled.
type Table struct {
	// Version is zero when it is not known.
	Version kube.Version
	reader  *Reader
	custom  map[groupKind]Custom
}

// NewTable returns a table of the built-in kinds.
func (r *Reader) NewTable(version kube.Version) *Table {
	return &Table{Version: version, reader: r, custom: map[groupKind]Custom{}}
}

// AddCRDs adds the kinds that some resources define. A later CRD replaces an earlier one.
func (t *Table) AddCRDs(resources []model.Resource, addon string) {
	for _, resource := range resources {
		if crd := t.reader.CRD(resource.Object); crd != nil {
			t.custom[groupKind{crd.Group, crd.Kind}] = Custom{CRD: crd, Versions: crd.Versions, Addon: addon}
		}
	}
}

// AddAPIs adds kinds that are declared as "group/version/Kind".
func (t *Table) AddAPIs(apis []string, addon string) {
	for _, api := range apis {
		// The slash in front gives "version/Kind" the core group's empty name.
		parts := strings.Split("/"+api, "/")
		parts = parts[len(parts)-3:]
		key := groupKind{group: parts[0], kind: parts[2]}
		version := parts[1]

		custom, known := t.custom[key]
		if !known {
			custom.Addon = addon
		}
		custom.Versions = append(slices.Clip(custom.Versions), version)
		t.custom[key] = custom
	}
}

// Custom returns where the cluster gets an object's kind from, in any version.
func (t *Table) Custom(object *model.Object) (Custom, bool) {
	return t.Lookup(object.Group(), object.Kind)
}

// Lookup is Custom for a group and kind.
func (t *Table) Lookup(group, kind string) (Custom, bool) {
	custom, ok := t.custom[groupKind{group, kind}]
	return custom, ok
}

// Names returns the custom kinds of a group.
func (t *Table) Names(group string) []string {
	var names []string
	for key := range t.custom {
		if key.group == group {
			names = append(names, key.kind)
		}
	}
	return names
}

// Scope reports whether an object is namespaced. Where no schema tells, known
// is false and the object counts as namespaced if it names a namespace.
func (t *Table) Scope(object *model.Object) (namespaced, known bool) {
	if namespaced, ok := kube.Builtin(object.Group(), object.Kind); ok {
		return namespaced, true
	}
	if custom, _ := t.Custom(object); custom.CRD != nil {
		return custom.CRD.Namespaced, true
	}
	if argo.IsOwnKind(object) {
		return true, true
	}
	return object.Namespace != "", false
}

// Definition returns the CRD that defines an object's kind here, or nil.
func (t *Table) Definition(object *model.Object) *model.Object {
	if custom, _ := t.Custom(object); custom.CRD != nil {
		return custom.CRD.Object
	}
	return nil
}

// Validate returns what this cluster's API server would refuse in an object.
func (t *Table) Validate(object *model.Object) []validate.Problem {
	crd := t.Definition(object)
	var definition model.Digest
	if crd != nil {
		definition = crd.Digest
	}
	key := memo.Key("validate", object.Digest, definition, t.Version.Release())
	problems, _ := t.reader.problems.Do(key, func() ([]validate.Problem, error) {
		return cache.Value(t.reader.store, key, func() ([]validate.Problem, error) {
			return t.reader.validator.Object(object, crd, t.Version), nil
		})
	})
	return problems
}

// AtomicDefaults returns the fields that an object's CRD adds inside its atomic lists.
func (t *Table) AtomicDefaults(object *model.Object) []model.Path {
	crd := t.Definition(object)
	if crd == nil {
		return nil
	}
	return t.reader.defaults.Get(memo.Key("defaults", object.Digest, crd.Digest), func() []model.Path {
		return t.reader.validator.AtomicDefaults(object, crd)
	})
}

// All yields the kinds that are not built in.
func (t *Table) All() iter.Seq2[argo.GroupKind, Custom] {
	return func(yield func(argo.GroupKind, Custom) bool) {
		for key, custom := range t.custom {
			if !yield(argo.GroupKind{Group: key.group, Kind: key.kind}, custom) {
				return
			}
		}
	}
}

// Clone returns a table to which more kinds can be added.
func (t *Table) Clone() *Table {
	clone := *t
	clone.custom = maps.Clone(t.custom)
	return &clone
}
