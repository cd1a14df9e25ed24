package handwritten

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

// Each environment may have its own Argo CD and still put its name into every Application's. Only the objects tell.

// objectPlace is an object on a cluster.
type objectPlace struct{ namespace, kind, name string }

// addOwner notes what an Application deploys to Argo CD's own cluster, which is another for each Argo CD.
func (u *applyUnit) addOwner(application *node) {
	to := argo.ReadDestination(application.Body())
	if to.Server != argo.InClusterServer && to.Name != argo.InClusterName || application.hostCluster != "" {
		return
	}
	u.local[application.qualifiedName()] = true
	for _, each := range application.output.Resources {
		if each.Namespace != "" && !argo.IsOwnKind(each.Object) {
			u.owners[objectPlace{each.Namespace, each.Kind, each.Name}] = application
		}
	}
}

var clusterFolder = regexp.MustCompile(`(?:^|/)clusters?/([^/]+)/`)

// clusterIn returns the folder below clusters/ that a name leads through, or "".
func clusterIn(name string) string {
	if match := clusterFolder.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// isForOtherCluster reports whether two units lie in the folders of different clusters, and each
// has an Application of one name for in-cluster. Only one of those clusters can be in-cluster.
func (u *applyUnit) isForOtherCluster(other *applyUnit) bool {
	if u.cluster == "" || other.cluster == "" || u.cluster == other.cluster {
		return false
	}
	for name := range u.local {
		if other.local[name] {
			return true
		}
	}
	return false
}

var environmentWord = regexp.MustCompile(`(?i)(?:^|[-_./ ])` +
	`(prod|prd|production|live|stage|staging|stg|dev|development|qa|uat|test|sandbox|preprod)\d*(?:$|[-_./ ])`)

// environmentIn returns the first word of a name that is an environment's, or "".
func environmentIn(name string) string {
	if match := environmentWord.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// clashWithOtherEnvironment returns one of the Applications that deploy what the other unit does, if there are
// several and the units are named after different environments. One such Application is rather a mistake.
func (u *applyUnit) clashWithOtherEnvironment(other *applyUnit) *node {
	if u.environment == "" || other.environment == "" || u.environment == other.environment {
		return nil
	}
	var clashing []*node
	for place, owner := range u.owners {
		if rival := other.owners[place]; rival != nil && rival.Name != owner.Name && !slices.Contains(clashing, owner) {
			clashing = append(clashing, owner)
		}
	}
	if len(clashing) < 2 {
		return nil
	}
	return slices.MinFunc(clashing, func(a, b *node) int { return cmp.Compare(a.Name, b.Name) })
}

// warnOfClash warns when only their objects set two environments apart, since one cluster may have both.
func (u *applyUnit) warnOfClash(other *applyUnit, collector *diag.Collector) {
	application := u.clashWithOtherEnvironment(other)
	if application == nil || u.sharesNamesWith(other) {
		return
	}
	const format = "%s and others of %s deploy the same objects as those of %s, " +
		"so the two are taken to be for different Argo CDs"
	collector.Report(diag.Finding{
		Rule:     ruleid.DuplicateObject,
		Severity: model.Warning,
		At:       application.Origin.At("metadata", "name"),
		Subject:  subjectOf(application.Resource, nil),
		Message:  fmt.Sprintf(format, application, u.name, other.name),
		Hint:     "if one cluster has both, give each its own namespaces; if not, lint each by itself",
	})
}
