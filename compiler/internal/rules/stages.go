package rules

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// These rules are reported by the stage that meets them.

var schema = rule{
	id:        ruleid.Schema,
	severity:  model.Error,
	mandatory: true,
	summary: "Invalid CUE or YAML, an unknown field, a wrong type, a failed constraint, " +
		"or a reference to no such addon or hub",
	doc: "The schemas are closed, so a misspelt field is an error, at the top level too; " +
		"helpers are `_hidden` or `#Definitions`. " +
		"YAML that could mean two things, such as an unquoted account id with a leading zero, is refused as well. " +
		"`garboard schema` prints the schemas.",
}

var renderFailure = rule{
	id:        ruleid.Render,
	severity:  model.Error,
	mandatory: true,
	summary:   "A chart, kustomization, manifest or patch fails",
	doc: "This includes a source that does not exist, values that fail the chart's schema, " +
		"and a patch that matches nothing and is not `optional`.",
}

var lock = rule{
	id:        ruleid.Lock,
	severity:  model.Error,
	mandatory: true,
	summary:   "The lock is out of date, or a download differs from its digest",
	doc: "`garboard compile` adds and drops entries. " +
		"A digest that differs means that the publisher changed a released chart or file: " +
		"find out why, then accept it with `garboard compile --update`.",
}

var stale = rule{
	id:        ruleid.Stale,
	severity:  model.Error,
	mandatory: true,
	summary:   "The tree on disk differs from what the fleet compiles to",
	doc: "`compile --check` reports it; run `garboard compile` and commit the result. " +
		"It also refuses an output folder that has `argocd/` or `clusters/` without garboard's marker.",
}

var dependency = rule{
	id:        ruleid.Dependency,
	severity:  model.Error,
	mandatory: true,
	summary:   "A cycle in `needs` and `after`, or a needed addon that is off on that cluster",
	doc:       "An addon in `needs` must be on wherever this one is. Use `after` for one that counts only where it is on.",
}

var deletion = rule{
	id:        ruleid.Deletion,
	severity:  model.Error,
	mandatory: true,
	summary:   "Publishing would remove a cluster, an addon or an object that holds data, or rename an Application",
	doc: "`diff` and `publish` report it, and say whether the objects would be deleted or orphaned. " +
		"A mistyped label is the usual cause. " +
		"If the removal is intended, add its glob to `fleet.allowDelete`, or pass `--allow-delete`.",
}

var immutableChange = rule{
	id:       ruleid.ImmutableChange,
	severity: model.Warning,
	summary:  "A change that the API server will reject in place",
	doc: "`diff` and `publish` report a changed selector, volume claim template, Job template or role reference, " +
		"and a CRD that drops the version in which its objects are stored. " +
		"The sync will fail until the object is deleted or migrated.",
}

var unusedEntry = rule{
	id:       ruleid.UnusedEntry,
	severity: model.Warning,
	summary:  "An `allowDelete` entry that permits nothing",
	doc: "`diff` and `publish` report it. " +
		"Left in place, the entry would let a later mistake through: remove it once the deletion is done.",
}

var notChecked = rule{
	id:       ruleid.NotChecked,
	severity: model.Warning,
	summary:  "A source or generator that cannot be evaluated offline",
	doc:      "The finding says why garboard could not render it. No rule has checked its objects.",
}
