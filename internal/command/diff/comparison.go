package diff

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// level is one of the three kinds of folder in the tree.
type level int

const (
	inHub level = iota
	inApps
	inAddon
)

// place is an addon on a cluster. Without an addon it is the cluster itself.
type place struct{ cluster, addon string }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.cluster, other.cluster), cmp.Compare(p.addon, other.addon))
}

// pair is one object on one cluster, before and after. Either side may be nil.
type pair struct {
	place
	level level
	// hub is set for an object in a hub's folder.
	hub           string
	before, after *document
	// fields is shared by all pairs of the same two documents.
	fields []fields.Field
}

func (p *pair) object() *document { return cmp.Or(p.after, p.before) }

func (p *pair) action() fields.Action {
	switch {
	case p.before == nil:
		return fields.Added
	case p.after == nil:
		return fields.Removed
	}
	return fields.Changed
}

// comparison holds the objects that differ between two trees.
type comparison struct {
	*documents
	before, after objects.Hash
	compiled      Compiled
	// pairs are in the order of their files.
	pairs []*pair
	// published are the clusters and hubs of the baseline.
	published []string
}

func (c *comparison) load() error {
	changes, err := objects.Changes(c.store, c.before, c.after)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(change objects.Change) bool {
		return change.Path == tree.Marker || path.Base(change.Path) == tree.Index
	})
	wanted := map[objects.Hash]bool{}
	for _, change := range changes {
		whole := !change.Old.IsZero() && !change.New.IsZero()
		wanted[change.Old] = wanted[change.Old] || whole
		wanted[change.New] = wanted[change.New] || whole
	}
	if err := c.decodeAll(wanted); err != nil {
		return err
	}
	c.pairUp(changes)
	c.compareFields()
	for _, folder := range tree.Folders() {
		names, err := subfolders(c.store, c.before, folder)
		if err != nil {
			return err
		}
		c.published = append(c.published, names...)
	}
	return nil
}

func subfolders(store objects.Store, tree objects.Hash, name string) ([]string, error) {
	folder, err := objects.Find(store, tree, name)
	if err != nil {
		return nil, err
	}
	entries, err := objects.ReadTree(store, folder.Folder())
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name)
		}
	}
	return names, err
}

// pairUp matches objects by what they are, not by file: the file of a nameless
// object is renamed whenever the object changes.
func (c *comparison) pairUp(changes []objects.Change) {
	type key struct {
		folder string
		place
		Identity
	}
	unmatched := map[key]*pair{}
	add := func(name string, object *document, isOld bool) {
		if object == nil {
			return
		}
		where, level := locate(name, object)
		k := key{path.Dir(name), where, object.Identity}
		found := unmatched[k]
		if found == nil || (found.before != nil) == isOld {
			found = &pair{place: where, level: level}
			if level == inHub {
				found.hub = path.Base(k.folder)
			}
			c.pairs, unmatched[k] = append(c.pairs, found), found
		} else {
			delete(unmatched, k)
		}
		if isOld {
			found.before = object
		} else {
			found.after = object
		}
	}
	for _, change := range changes {
		add(change.Path, c.get(change.Path, change.Old), true)
		add(change.Path, c.get(change.Path, change.New), false)
	}
}

// locate says whose object a file holds. An Application goes with what it deploys.
func locate(name string, object *document) (place, level) {
	steps := strings.Split(name, "/")
	if len(steps) < 3 {
		return place{cluster: name}, inHub
	}
	where, level := place{cluster: steps[1]}, inApps
	switch {
	case steps[0] == "argocd":
		level = inHub
	case len(steps) > 4 && steps[2] == "addons":
		return place{steps[1], steps[3]}, inAddon
	}
	if target, ok := deploys(object); ok {
		where = target
	}
	return where, level
}

// deploys returns the cluster or addon of a generated Application, which users may rename.
func deploys(application *document) (place, bool) {
	steps := strings.Split(path.Clean(application.text("spec", "source", "path")), "/")
	last := func(n int) string { return steps[len(steps)-n] }
	switch {
	case !application.isApplication():
	case len(steps) >= 4 && last(4) == "clusters" && last(2) == "addons":
		return place{last(3), last(1)}, true
	case len(steps) >= 3 && last(3) == "clusters" && last(1) == "apps":
		return place{cluster: last(2)}, true
	}
	return place{}, false
}

// compareFields drops the pairs that differ only as text, as in a checkout with CRLF.
func (c *comparison) compareFields() {
	compared := map[[2]*document][]fields.Field{}
	c.pairs = slices.DeleteFunc(c.pairs, func(p *pair) bool {
		if p.after == nil || p.after.partial || p.before != nil && p.before.partial {
			return false
		}
		key := [2]*document{p.before, p.after}
		found, ok := compared[key]
		switch {
		case ok:
		case p.before == nil:
			found = content(p.after)
		case !reflect.DeepEqual(p.before.body, p.after.body):
			found = fields.Compare(p.before.body, p.after.body)
		}
		p.fields, compared[key] = found, found
		return p.before != nil && len(found) == 0
	})
}

// content returns the fields of a new object, less those that name it.
func content(object *document) []fields.Field {
	if object.Kind == "CustomResourceDefinition" {
		return nil
	}
	outline := map[string]any{"apiVersion": object.body["apiVersion"], "kind": object.Kind}
	for _, key := range []string{"metadata", "spec", "data", "stringData"} {
		if inner, ok := object.body[key].(map[string]any); ok {
			kept := map[string]any{}
			for _, name := range []string{"name", "namespace"} {
				if key == "metadata" && inner[name] != nil {
					kept[name] = inner[name]
				}
			}
			outline[key] = kept
		}
	}
	return fields.Compare(outline, object.body)
}
