package reference

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/suggest"
)

// This file holds the reasons to think that an object of another name is the one that a reference means.

// isRenamed looks for an object that is there for no other purpose.
func (x *Index) isRenamed(d Dangling, candidate Provider) bool {
	if candidate.Entry == nil || !x.isUnused(d, candidate) || !mayServe(d, candidate) {
		return false
	}
	hasPrefix, hasSuffix := affixes(d.To.Name, candidate.Name)
	if candidate.Entry.Application != d.Entry.Application {
		return targets[d.To.GroupKind].inGit && (hasPrefix || hasSuffix)
	}
	switch {
	case d.To.GroupKind == secret:
		return hasPrefix || isRenamedSecret(d, candidate, hasSuffix)
	case hasPrefix || hasSuffix:
		return true
	case d.To.GroupKind == configMap:
		return haveOneStem(d.To.Name, candidate.Name) && x.countOwn(d) == 1
	}
	isSubject := isBinding(d.Entry) && d.To.GroupKind == serviceAccount
	return targets[d.To.GroupKind].local && !isSubject && candidate.IsItself() && x.countOwn(d) == 1
}

// isRenamedSecret needs more than a like name: an app may well have web-tls in git, and read web from outside.
func isRenamedSecret(d Dangling, candidate Provider, hasSuffix bool) bool {
	if d.Part != "" && candidate.Parts != nil {
		return hasSuffix || haveOneStem(d.To.Name, candidate.Name)
	}
	if kube.KindOf(candidate.Entry.Object) == certificate {
		return slices.Contains(d.Path, "tls")
	}
	return hasSuffix && candidate.Entry.Kind == "ExternalSecret"
}

// namesMaker reports whether a reference has the name of an ExternalSecret or Certificate, for that of its Secret.
func (x *Index) namesMaker(d Dangling, candidate Provider) bool {
	if candidate.Entry == nil || candidate.Entry.Name != d.To.Name || d.To.GroupKind != secret {
		return false
	}
	isMaker := candidate.Entry.Kind == "ExternalSecret" ||
		kube.KindOf(candidate.Entry.Object) == certificate && !slices.Contains(d.Path, "envFrom")
	return isMaker && mayServe(d, candidate) && x.isUnused(d, candidate)
}

// isReworded looks for a name such as letsencrypt-production, where a reference has letsencrypt-prod.
func (x *Index) isReworded(d Dangling, candidate Provider) bool {
	if candidate.Entry == nil || !mayServe(d, candidate) {
		return false
	}
	if differsByRelease(d, candidate) {
		return true
	}
	isLike := suggest.IsRewording(d.To.Name, candidate.Name)
	return isLike && (targets[d.To.GroupKind].inGit || x.isUnused(d, candidate))
}

// differsByRelease reports whether a chart puts its release's name before a name in one place, and not in another.
// Its other templates may well have the name right.
func differsByRelease(d Dangling, candidate Provider) bool {
	isOwn := candidate.Entry.Application == d.Entry.Application && candidate.IsItself()
	if !isOwn || !targets[d.To.GroupKind].local || d.Entry.names(candidate.ID) {
		return false
	}
	release, _, _ := strings.Cut(d.Entry.Name, "-")
	return candidate.Name == release+"-"+d.To.Name || d.To.Name == release+"-"+candidate.Name
}

// mayServe reports whether a candidate may have the key or port that a reference asks for.
func mayServe(d Dangling, candidate Provider) bool {
	return d.Part == "" || candidate.Parts == nil || slices.Contains(candidate.Parts, d.Part)
}

// affixes reports whether one name is the other with words before it, or after it.
func affixes(long, short string) (hasPrefix, hasSuffix bool) {
	if len(long) < len(short) {
		long, short = short, long
	}
	return strings.HasSuffix(long, "-"+short), strings.HasPrefix(long, short+"-")
}

// haveOneStem reports whether two names differ only in their last word.
func haveOneStem(a, b string) bool {
	stem := a[:strings.LastIndex(a, "-")+1]
	return stem != "" && stem == b[:strings.LastIndex(b, "-")+1]
}

// countOwn counts the objects of the missing one's kind and namespace that its user's Application has.
func (x *Index) countOwn(d Dangling) int {
	count := 0
	for provider := range x.Named() {
		isAlike := provider.GroupKind == d.To.GroupKind && provider.Namespace == d.To.Namespace
		if isAlike && provider.Entry.Application == d.Entry.Application {
			count++
		}
	}
	return count
}
