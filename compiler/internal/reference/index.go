package reference

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
)

// Entry is an object on a cluster, with its facts.
type Entry struct {
	deployment.Item
	*Facts
	// Namespace is the one that it ends up in, even if its kind's scope was not known when it was rendered.
	Namespace string
}

// Resolve returns the object that an ID in the entry's facts means on the cluster.
func (e *Entry) Resolve(id ID) ID {
	if targets[id.GroupKind].clusterScoped {
		id.Namespace = ""
	} else {
		id.Namespace = cmp.Or(id.Namespace, e.Namespace)
	}
	return id
}

func (e *Entry) names(id ID) bool {
	for i := range e.References {
		if to := &e.References[i].To; to.Name == id.Name && e.Resolve(*to) == id {
			return true
		}
	}
	return false
}

// Provider is an entry together with one of its products.
type Provider struct {
	// Entry is nil for what a cluster has of its own.
	Entry *Entry
	Product
}

// IsItself reports whether the product is the entry's own object.
func (p Provider) IsItself() bool {
	return p.Entry != nil && kube.KindOf(p.Entry.Object) == p.GroupKind && p.Entry.Name == p.Name
}

// Match is an entry together with its pods of one template, or with the Service that it is.
type Match struct {
	Entry *Entry
	*Selectable
}

// String returns the words for it in a message.
func (m Match) String() string {
	if kube.KindOf(m.Entry.Object) == m.Kind {
		return m.Entry.String()
	}
	return "the pods of " + m.Entry.String()
}

// Index resolves the references of one cluster. It is read-only once it is filled.
type Index struct {
	// Entries holds the objects that Argo CD applies.
	Entries []*Entry

	named map[ID][]Provider
	// patterns holds the products whose names or namespaces are globs.
	patterns    []Provider
	selectables []Match
	// unseen holds the namespaces that get more objects than these.
	unseen []string
	users  memo.Map[ID, []*Entry]
}

// NewIndex indexes the objects of one cluster.
func (r *Reader) NewIndex(items []deployment.Item) *Index {
	x := &Index{named: make(map[ID][]Provider, len(items))}
	entries := make([]Entry, len(items))
	for i, item := range items {
		if item.IsManifest() || !argo.PhasesOf(item.Object).Applied() {
			continue
		}
		entry := &entries[i]
		*entry = Entry{Item: item, Facts: r.Facts(item.Object), Namespace: namespaceOf(item)}
		x.Entries = append(x.Entries, entry)
		for _, product := range entry.Products {
			product.ID = entry.Resolve(product.ID)
			if item.Application == nil {
				product.Parts = nil // a file that no Application deploys may be a sample or a patch
			}
			x.add(Provider{entry, product})
		}
		if destination, isApplication := unseenBy(entry); isApplication && item.IsCommitted() {
			x.AddUnseen(destination) // a fleet does not follow the Applications that its addons render
		}
		for j := range entry.Selectables {
			x.selectables = append(x.selectables, Match{entry, &entry.Selectables[j]})
		}
	}
	return x
}

func namespaceOf(item deployment.Item) string {
	switch {
	case targets[kube.KindOf(item.Object)].clusterScoped:
		return ""
	case item.Namespace != "":
		return item.Namespace
	case item.Application == nil:
		return "*" // whoever applies it chooses
	}
	if namespaced, isKnown := item.Cluster.Kinds.Scope(item.Object); isKnown && !namespaced {
		return ""
	}
	return item.Application.Destination.Namespace
}

func (x *Index) add(provider Provider) {
	if provider.Namespace == "*" || strings.Contains(provider.Name, "*") {
		x.patterns = append(x.patterns, provider)
	} else {
		x.named[provider.ID] = append(x.named[provider.ID], provider)
	}
}

// AddNamespace records that Argo CD creates a namespace when it syncs an Application.
func (x *Index) AddNamespace(name string, application *deployment.Application) {
	entry := &Entry{Item: application.Manifest(), Facts: &Facts{}}
	x.add(Provider{entry, Product{ID: ID{GroupKind: namespace, Name: name}}})
}

// Providers returns all that creates an object.
func (x *Index) Providers(id ID) []Provider {
	providers := slices.Clip(x.named[id])
	for _, each := range x.patterns {
		if each.GroupKind == id.GroupKind && matches(each.Namespace, id.Namespace) && matches(each.Name, id.Name) {
			providers = append(providers, each)
		}
	}
	return providers
}

// Named yields each object that is created under a fixed name, with one of its providers, in no order.
func (x *Index) Named() iter.Seq[Provider] {
	return func(yield func(Provider) bool) {
		for providers := range maps.Values(x.named) {
			if !yield(providers[0]) {
				return
			}
		}
	}
}

// usersOf returns the entries that name an object. Only rare questions need it, so it has no map.
func (x *Index) usersOf(id ID) []*Entry {
	return x.users.Get(id, func() (users []*Entry) {
		for _, entry := range x.Entries {
			if entry.names(id) {
				users = append(users, entry)
			}
		}
		return users
	})
}

// Find returns the entry that is an object, or nil.
func (x *Index) Find(id ID) *Entry {
	if i := slices.IndexFunc(x.named[id], Provider.IsItself); i >= 0 {
		return x.named[id][i].Entry
	}
	return nil
}

// Namespace returns the entry of a Namespace, or nil.
func (x *Index) Namespace(name string) *Entry { return x.Find(ID{GroupKind: namespace, Name: name}) }

// Selected returns what one of an entry's selections finds.
func (x *Index) Selected(entry *Entry, selection Selection) []Match {
	var selected []Match
	for _, each := range x.selectables {
		isCandidate := each.Kind == selection.Kind && selection.reaches(entry.Namespace, each.Entry.Namespace)
		if isCandidate && selection.Selector.Matches(each.Labels) {
			selected = append(selected, each)
		}
	}
	return selected
}

// Backends returns the pods behind a Service.
func (x *Index) Backends(id ID) []Match {
	entry := x.Find(id)
	if entry == nil || len(entry.Selections) == 0 {
		return nil
	}
	return x.Selected(entry, entry.Selections[0])
}

func matches(glob, name string) bool {
	if !strings.Contains(glob, "*") {
		return glob == name
	}
	isMatch, _ := path.Match(glob, name)
	return isMatch
}

// isBuiltin reports whether a cluster may have an object that nobody wrote.
func isBuiltin(id ID) bool {
	return slices.ContainsFunc(targets[id.GroupKind].builtin, func(glob string) bool {
		if namespaces, names, isNamespaced := strings.Cut(glob, "/"); isNamespaced {
			return matches(names, id.Name) && matches(namespaces, id.Namespace)
		}
		return matches(glob, id.Name)
	})
}
