package reference

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/suggest"
)

// Evidence is the reason to think that a name which finds nothing is a mistake,
// and not that of something made outside git.
type Evidence int

// The kinds of evidence, from the strongest to the weakest.
const (
	// MissingPart is an object that exists, and lists all its keys or ports.
	MissingPart Evidence = iota
	// HashSuffix is an object of that name, but for the suffix that kustomize adds.
	HashSuffix
	// OtherKind is an object of that name and of a kind that is easily mistaken for it.
	OtherKind
	// Slip is an object whose name differs by a typing mistake.
	Slip
	// Maker is an object of that name, which creates one of that kind under another name.
	Maker
	// Reworded is an object whose name has the same words: shortened or in another order, or after a release's name.
	Reworded
	// OtherNamespace is an object of that kind and name in another namespace.
	OtherNamespace
	// Unused is an object of that kind which nothing else names, mostly in the same Application.
	Unused
	// None says that the cluster has nothing like it.
	None
)

// Dangling is a reference that finds nothing.
type Dangling struct {
	Entry *Entry
	// Reference has its To resolved.
	Reference
	Evidence Evidence
	// Near is the object that gives the evidence.
	Near Provider
}

// Dangling returns the references of an entry that find nothing, less those that something may well explain.
func (x *Index) Dangling(entry *Entry) []Dangling {
	var all []Dangling
	for _, reference := range entry.References {
		reference.To = entry.Resolve(reference.To)
		isRepeat := func(other Dangling) bool {
			return other.To == reference.To && (other.Evidence != MissingPart || other.Part == reference.Part)
		}
		if !mustResolve(reference) || slices.ContainsFunc(all, isRepeat) {
			continue
		}
		if found, isDangling := x.check(Dangling{Entry: entry, Reference: reference}); isDangling {
			all = append(all, found)
		}
	}
	return all
}

// plainName leaves out the placeholders that a plugin or a controller fills in.
var plainName = regexp.MustCompile(`^[\w.:-]+$`)

func mustResolve(reference Reference) bool {
	hasScope := reference.To.Namespace != "" || targets[reference.To.GroupKind].clusterScoped
	return reference.Effect != Optional && !reference.Implied && hasScope
}

func (x *Index) check(d Dangling) (Dangling, bool) {
	providers := x.Providers(d.To)
	if slices.ContainsFunc(providers, func(each Provider) bool { return mayServe(d, each) }) {
		return d, false
	}
	// A cluster may add keys to an object that git has too, but not ports.
	isStatedService := len(providers) > 0 && d.To.GroupKind == service
	if isBuiltin(d.To) && !isStatedService || !plainName.MatchString(d.To.Name) {
		return d, false
	}
	if len(providers) > 0 {
		d.Evidence, d.Near = MissingPart, providers[0]
		return d, !x.isWrittenAtRunTime(d)
	}

	d.Evidence = None
	for _, candidate := range x.candidatesFor(d.To) {
		if evidence := x.weigh(d, candidate); evidence < d.Evidence {
			d.Evidence, d.Near = evidence, candidate
		}
	}
	if d.Evidence == HashSuffix || d.Evidence == Slip {
		return d, true
	}
	return d, d.Effect != Tolerated && !x.mayComeFromElsewhere(d)
}

// ComparesAcrossClusters reports whether it is evidence that other clusters have what the reference names.
func (d Dangling) ComparesAcrossClusters() bool {
	if isWebhookConfiguration(d.Entry.Object) {
		return d.Entry.Webhooks != nil // one that fails open may be installed ahead of its server
	}
	// Whoever installed the kind on this cluster may have brought its issuers and stores along.
	custom, isCustom := d.Entry.Cluster.Kinds.Custom(d.Entry.Object)
	return !d.Entry.Generated && (!isCustom || custom.Addon != "")
}

// candidatesFor returns, sorted, the objects that may have been meant by an ID.
func (x *Index) candidatesFor(id ID) []Provider {
	kinds := append([]kube.GroupKind{id.GroupKind}, targets[id.GroupKind].mistakenFor...)
	var candidates []Provider
	for provider := range x.Named() {
		isNamesake := provider.Name == id.Name && slices.Contains(kinds, provider.GroupKind)
		isNeighbour := provider.GroupKind == id.GroupKind && provider.Namespace == id.Namespace
		if (isNamesake || isNeighbour) && provider.Entry.Application != nil {
			candidates = append(candidates, provider)
		}
	}
	slices.SortFunc(candidates, func(a, b Provider) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind))
	})
	for _, kind := range kinds {
		for _, name := range targets[kind].builtin {
			if plainName.MatchString(name) {
				candidates = append(candidates, Provider{Product: Product{ID: ID{GroupKind: kind, Name: name}}})
			}
		}
	}
	return candidates
}

// hashSuffix matches what kustomize appends to the name of a generated object.
var hashSuffix = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// weigh returns the evidence that a candidate gives.
func (x *Index) weigh(d Dangling, candidate Provider) Evidence {
	sameKind := candidate.GroupKind == d.To.GroupKind
	inReach := candidate.Namespace == "" || candidate.Namespace == cmp.Or(d.To.Namespace, d.Entry.Namespace)
	switch {
	case !sameKind:
		if candidate.Name == d.To.Name && inReach && x.isMistakenKind(d, candidate) {
			return OtherKind
		}
	case !inReach:
		if x.isMisplaced(d, candidate) {
			return OtherNamespace
		}
	case hashSuffix.ReplaceAllString(candidate.Name, "") == hashSuffix.ReplaceAllString(d.To.Name, ""):
		return HashSuffix
	case suggest.IsSlip(d.To.Name, candidate.Name) && !x.namesBoth(d, candidate):
		return Slip
	case x.namesMaker(d, candidate):
		return Maker
	case x.isReworded(d, candidate):
		return Reworded
	case x.isRenamed(d, candidate):
		return Unused
	}
	return None
}

// isMistakenKind is careful with a Secret that is made by hand beside a ConfigMap of the same name.
func (x *Index) isMistakenKind(d Dangling, candidate Provider) bool {
	if d.To.GroupKind != secret && d.To.GroupKind != configMap {
		return true
	}
	if d.Part != "" {
		return slices.Contains(candidate.Parts, d.Part)
	}
	return candidate.Entry != nil && x.isUnused(d, candidate)
}

// isMisplaced is careful with names such as "redis" or "registry", which many namespaces have for themselves.
func (x *Index) isMisplaced(d Dangling, candidate Provider) bool {
	if x.namesBoth(d, candidate) {
		return false
	}
	if candidate.Entry.Application == d.Entry.Application {
		return true
	}
	// A binding may well be written ahead of the account that it is for.
	return !isBinding(d.Entry) && (d.Entry.Cluster.Complete || x.isUnused(d, candidate))
}

// foundByLabel are parts of the keys of labels by which a controller finds an object that nothing names.
var foundByLabel = []string{"aggregate", "argocd.argoproj.io/secret-type", "dashboard", "grafana_"}

// isUnused reports whether nothing names a candidate in the way that the reference would.
// An account that has a binding may still lack its pods, and the reverse.
func (x *Index) isUnused(d Dangling, candidate Provider) bool {
	if candidate.IsItself() && hasMark(candidate.Entry.Object, foundByLabel) {
		return false
	}
	return !slices.ContainsFunc(x.usersOf(candidate.ID), func(user *Entry) bool {
		return candidate.GroupKind != serviceAccount || isBinding(user) == isBinding(d.Entry)
	})
}

// namesBoth reports whether a binding lists the candidate too, and so means another.
func (x *Index) namesBoth(d Dangling, candidate Provider) bool {
	return isBinding(d.Entry) && d.Entry.names(candidate.ID)
}

func isBinding(entry *Entry) bool { return entry.Group() == rbacGroup }

// MissingNamespace reports whether nothing creates the namespace of an entry, and which one may have been meant.
func (x *Index) MissingNamespace(entry *Entry) (correction suggest.Correction, isMissing bool) {
	id := ID{GroupKind: namespace, Name: entry.Namespace}
	if isBuiltin(id) || x.Providers(id) != nil || x.isUnseen(entry.Namespace) {
		return correction, false
	}
	for _, candidate := range x.candidatesFor(id) {
		if suggest.IsSlip(id.Name, candidate.Name) {
			return suggest.Correction{Written: id.Name, Meant: candidate.Name}, true
		}
	}
	return correction, true
}
