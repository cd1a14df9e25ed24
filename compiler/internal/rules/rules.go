// Package rules holds the checks. A rule is one value in one file: its id, its
// documentation, and a function that reports through a Pass. Rules whose
// findings arise while loading, rendering or comparing have no function.
package rules

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/findings"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
)

type rule struct {
	id       string
	severity model.Severity
	// mandatory rules cannot be ignored in what garboard generates.
	mandatory    bool
	summary, doc string
	run          func(*Pass)
}

func all() []rule {
	return []rule{
		schema, missingKey, renderFailure, lock, stale,
		defaultProject, unknownProject, projectSource, projectDestination, projectResource,
		dependency, duplicateApplication, duplicateObject,
		invalidObject, missingCRD, removedAPI, plaintextSecret, nondeterministic,
		selfDestruct, syncOption, argoLimit, rbacPolicy, insecureCluster, applicationSet, policy, deletion,
		unknownValue, missingkeyOption, unpinned, wideProject, validationOff, clusterAdmin, wavesIgnored,
		immutableChange, unusedEntry, notChecked,
	}
}

// Descriptions returns every rule, errors first.
func Descriptions() []model.Rule {
	var descriptions []model.Rule
	for _, each := range all() {
		descriptions = append(descriptions, model.Rule{ID: each.id, Severity: each.severity, Mandatory: each.mandatory, Summary: each.summary, Doc: each.doc})
	}
	return descriptions
}

// Run applies every rule to the input.
func Run(ctx context.Context, input *Input, collector *findings.Collector) {
	index := newIndex(input)
	rules := all()
	parallel.Each(ctx, len(rules), func(i int) {
		if rules[i].run == nil {
			return
		}
		pass := &Pass{Input: input, index: index, ctx: ctx, rule: rules[i].id, mandatory: rules[i].mandatory, collector: collector}
		rules[i].run(pass)
		for _, diagnostic := range pass.folder.findings() {
			collector.Add(diagnostic)
		}
	})
}
