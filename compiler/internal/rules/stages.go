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
		"It also refuses an output folder that has `argocd/` or `clusters/` without garboard's marker, " +
		"and warns when `compile` removes a file there that garboard did not write.",
}

var dependency = rule{
	id:        ruleid.Dependency,
	severity:  model.Error,
	mandatory: true,
	summary:   "A cycle in `needs` and `after`, or a needed addon that is off on that cluster",
	doc: "An addon in `needs` must be on wherever this one is. " +
		"Use `after` for one that counts only where it is on. " +
		"`diff` and `publish` also report a selection or hold that splits a move or a dependency.",
}

var deletion = rule{
	id:        ruleid.Deletion,
	severity:  model.Error,
	mandatory: true,
	summary:   "Publishing would remove a cluster, empty an addon or lose data",
	doc: "`diff` and `publish` report it, and say whether the objects would be deleted or orphaned. " +
		"It covers pruning, a renamed or moved Application, a forced replace, " +
		"and a cascade from a Namespace or a nested Application. A mistyped label is a common cause. " +
		"`publish --prepare` commits the step that keeps the objects. " +
		"If the deletion is intended, add its glob to `fleet.allowDelete`, or pass `--allow-delete`. " +
		"Neither permits removing what is held, or deleting its objects.",
}

var immutableChange = rule{
	id:       ruleid.ImmutableChange,
	severity: model.Warning,
	summary:  "A change that the API server will reject in place",
	doc: "`diff` and `publish` report a changed selector, volume source, claim template or Job template, " +
		"a change that a CRD's transition rule forbids, and a CRD that drops a version. " +
		"The sync will fail until the object is deleted or migrated.",
}

var movedObject = rule{
	id:       ruleid.MovedObject,
	severity: model.Warning,
	summary:  "An object changes addon, and may be deleted on the way",
	doc: "`diff` and `publish` report it. The old Application may prune the object before the new one takes it over. " +
		"Run `garboard publish --prepare`, wait until that has synced, and publish again. " +
		"The rule also reports what an Application that hands its objects over leaves behind: " +
		"a delete hook that still runs, or a second hub that still syncs.",
}

var scaleDown = rule{
	id:       ruleid.ScaleDown,
	severity: model.Warning,
	summary:  "A workload loses its replica count",
	doc: "`diff` and `publish` report it. When `spec.replicas` leaves a manifest, the sync resets the count to 1, " +
		"even if an autoscaler raises it again. First publish an `ignoreDifferences` entry for `/spec/replicas`, " +
		"with the sync option `RespectIgnoreDifferences=true`.",
}

var stranded = rule{
	id:       ruleid.Stranded,
	severity: model.Warning,
	summary:  "A project stops admitting what Argo CD must still delete",
	doc: "`diff` and `publish` report it. Argo CD does not see an object that its project forbids, " +
		"so the object goes on running while every Application is Synced. " +
		"`garboard publish --prepare` removes the objects first, and leaves the project's rights for the next publish.",
}

var spokeRole = rule{
	id:       ruleid.SpokeRole,
	severity: model.Warning,
	summary:  "A spoke gets a kind that Argo CD's role there lacks",
	doc: "`diff` and `publish` report it. The role that `garboard bootstrap` makes on a spoke covers only " +
		"the kinds and bindings that the spoke had then, so run its script again before you publish. " +
		"Ignore the rule for a cluster on which Argo CD has wider rights.",
}

var baseline = rule{
	id:       ruleid.Baseline,
	severity: model.Warning,
	summary:  "The hydrated branch is not what this commit builds on",
	doc: "`publish` reports a branch that was built from a commit which this one does not contain, " +
		"and `diff` too reports edits by hand that publishing would undo, " +
		"and a branch that is missing although the fleet has been published.",
}

var webhookLimit = rule{
	id:       ruleid.WebhookLimit,
	severity: model.Warning,
	summary:  "A commit has more files than a push webhook lists, and Argo CD would trust that list",
	doc: "GitHub lists 3,000 files of a commit. Argo CD keeps the cached manifests of an Application that has " +
		"`manifest-generate-paths` and none of the listed files. A large fleet's Applications lack that annotation, " +
		"so `diff` and `publish` report this only for those that are published with it. " +
		"Ignore the rule if no hub gets a webhook.",
}

var unverifiedCommit = rule{
	id:       ruleid.UnverifiedCommit,
	severity: model.Warning,
	summary:  "A signed commit has no committer that a git host could verify",
	doc: "A host verifies a signature only if the committer's address belongs to the account that has the key. " +
		"An SSH key holds no address, so `publish --sign-key` needs `GIT_COMMITTER_EMAIL` or an author's.",
}

var notChecked = rule{
	id:       ruleid.NotChecked,
	severity: model.Warning,
	summary:  "A source or generator that cannot be evaluated offline, or an unknown Kubernetes version",
	doc: "The finding says why garboard could not render it. No rule has checked its objects. " +
		"A Kubernetes version that garboard does not know is checked as the nearest one that it does.",
}
