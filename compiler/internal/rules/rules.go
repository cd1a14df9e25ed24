// Package rules holds the checks. A rule is one value in one file: its id, its
// documentation, and a function for each scope in which it looks. Rules whose
// findings arise while loading, rendering or comparing have no function.
package rules

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

type rule struct {
	id       ruleid.ID
	severity model.Severity
	// mandatory rules cannot be ignored in what garboard generates.
	mandatory bool
	summary   string
	doc       string

	// object looks at one object alone. It is asked once for each distinct
	// object, however many clusters get that.
	object func(*model.Object) []finding
	// cluster looks at all that one cluster gets.
	cluster func(clusterPass)
	// hub looks at one Argo CD, when only summaries are left of its Applications.
	hub func(hubPass)
}

func all() []rule {
	return []rule{
		schema, missingKey, renderFailure, lock, stale,
		defaultProject, unknownProject, projectSource, projectDestination, projectResource,
		dependency, duplicateApplication, duplicateObject,
		invalidObject, missingCRD, removedAPI, plaintextSecret, nondeterministic,
		selfDestruct, syncOption, argoLimit, rbacPolicy, insecureCluster, applicationSet, policy, deletion,
		unknownValue, missingkeyOption, unpinned, wideProject, validationOff, clusterAdmin, wavesIgnored,
		danglingReference, syncDeadlock,
		immutableChange, movedObject, scaleDown, stranded, spokeRole, baseline,
		webhookLimit, unverifiedCommit,
		perpetualDrift, podAdmission, neverHealthy, blocksDrain, dataLoss, excludedResource,
		valueType, unresolvedSecret,
		unusedEntry, notChecked,
	}
}

// Descriptions returns every rule, errors first.
func Descriptions() []model.Rule {
	var descriptions []model.Rule
	for _, each := range all() {
		descriptions = append(descriptions, model.Rule{
			ID:        each.id.String(),
			Severity:  each.severity,
			Mandatory: each.mandatory,
			Summary:   each.summary,
			Doc:       each.doc,
		})
	}
	return descriptions
}
