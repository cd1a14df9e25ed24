package predict

import (
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/immutable"
	"github.com/garboard/garboard/internal/manifest"
)

// create is for an object that the published tree does not run.
func (m *simulation) create(object *Object, is role) Outcome {
	if is == ignored || is == skipped {
		return Outcome{}
	}
	outcome := Outcome{Effect: Created, Waits: m.waitOf(object.After)}
	exists := object.After.IsNamespace() && m.namespaceExists(object.After)
	switch {
	case is == transientHook && object.Unchanged:
		// It comes and goes as it did in every earlier sync.
		return Outcome{}
	case is == hook && exists && deletedBeforeCreation(object.After):
		outcome.Effect, outcome.Reason = Replaced, BecomesHook
	case is.isHook():
		outcome.Reason = HookRuns
	case exists:
		outcome.Effect, outcome.Reason = Updated, AlreadyExists
	case outcome.Waits == "" && m.needsNextSpec(object.After):
		outcome.Waits = StuckSync
	}
	return outcome
}

// waitOf says what keeps the Application that wants a file from applying it by itself.
func (m *simulation) waitOf(file *hydrated.File) Wait {
	owner := m.tipOwner(file)
	if !owner.automated {
		return ManualSync
	}
	if owner.file == nil {
		return ""
	}
	if application := m.objects[m.keyOf(owner.file)]; application != nil && application.Effect == Created {
		return application.Waits
	}
	return ""
}

// runHook is for a running object that is a hook at the tip.
func (m *simulation) runHook(object *Object, was, is role) Outcome {
	outcome := Outcome{Effect: Replaced, Reason: HookRuns, Waits: m.waitOf(object.After)}
	if was == resource {
		outcome.Reason = BecomesHook
	}
	switch {
	case object.After.Header.Name == "":
		// Each run has a name of its own.
		outcome.Effect = Created
	case is == transientHook:
		outcome.Effect = Deleted
	case was == hook && !deletedBeforeCreation(object.After):
		outcome.Effect, outcome.Reason = Updated, ""
		if object.Unchanged {
			return Outcome{}
		}
	}
	return outcome
}

// recreate is for an object that one Application deletes while another wants it.
func (m *simulation) recreate(object *Object, release Outcome) Outcome {
	// If the next Application applies the object first, the old one no longer counts it as its own.
	// That cannot help when both have one name, since the name is what marks an object.
	next := m.tipOwner(object.After)
	if owner := m.publishedOwner(object.Before); owner != nil && owner.specs[0].name != next.name {
		release.Race = true
	}
	// Without self-heal, nothing brings back what is deleted after the next Application has synced.
	if next.automated && next.selfHeal {
		release.Effect = Replaced
	} else {
		release.Race = next.automated
	}
	return release
}

// update is for an object that nothing deletes, and that an Application wants.
func (m *simulation) update(object *Object, release Outcome) Outcome {
	next := m.tipOwner(object.After)
	owner := m.publishedOwner(object.Before)
	if owner == nil {
		return m.apply(object, next)
	}
	present := owner.specs[0]
	switch {
	case object.Before.Level != hydrated.InAddon && present.hub != next.hub:
		return left(BothHubs)
	case object.Before.Level == hydrated.InAddon && present.redirectedBy(next):
		return left(Redirected)
	}

	outcome := m.apply(object, next)
	// The Application may sync the tip before it has its own next spec.
	if present.automated && present.folder == object.After.Folder() && outcome.Effect != Replaced {
		if early := m.apply(object, present); early.Effect == Replaced {
			early.Race = true
			return early
		}
	}

	if !present.sameApplication(next) && (outcome.Effect == "" || outcome.Effect == Updated) {
		outcome.Effect, outcome.Reason = Updated, Adopted
		if release.Reason.AssumesSynced() {
			outcome.Reason = release.Reason
		}
	}
	return outcome
}

// apply says what comes of writing the object over its running self.
func (m *simulation) apply(object *Object, s *spec) Outcome {
	outcome := m.write(object, s)
	switch {
	case outcome.Effect == "":
	case !s.automated:
		outcome.Waits = ManualSync
	case s.neverUpdates:
		outcome.Waits = EditByHand
	}
	return outcome
}

func (m *simulation) write(object *Object, s *spec) Outcome {
	live, target := object.Before, object.After
	method := methodOf(object, s)
	// Argo CD reads Force, like Replace, from both the live object and the target.
	force := live.HasOption("Force=true") || target.HasOption("Force=true")
	if method == immutable.Replace && (target.IsCRD() || target.IsNamespace()) {
		// It updates these two in place, whatever the options say.
		force = false
	}

	changed := live.Blob != target.Blob
	// A sync writes the objects that have not changed too, which shows only if it replaces them.
	replaces := method == immutable.Replace && (changed || !s.hasOption("ApplyOutOfSyncOnly=true"))
	switch {
	case replaces && force:
		return Outcome{Effect: Replaced, Reason: Forced}
	case !changed && !replaces:
		return accepted(object)
	case force && method == immutable.ServerSideApply:
		return Outcome{Effect: Refused, Reason: ForceServerSide}
	case method == immutable.ClientSideApply && changesRoleRef(object):
		return Outcome{Effect: Replaced, Reason: RoleRefChanged}
	}

	rejections := m.checker.Check(object.Pair, method)
	forbidden := slices.ContainsFunc(rejections, func(r immutable.Rejection) bool { return r.Forbidden })
	switch {
	case len(rejections) == 0:
		return accepted(object)
	case force && !forbidden:
		return Outcome{Effect: Replaced, Reason: Forced, Rejections: rejections}
	}
	return Outcome{Effect: Refused, Reason: Immutable, Rejections: rejections}
}

// accepted is for a write that the API server takes in place.
func accepted(object *Object) Outcome {
	if object.Unchanged {
		return Outcome{}
	}
	return Outcome{Effect: Updated}
}

const replaceOption = "Replace=true"

func methodOf(object *Object, s *spec) immutable.Method {
	const serverSide = "ServerSideApply=true"
	live, target := object.Before, object.After
	switch {
	case s.hasOption(replaceOption) || live.HasOption(replaceOption) || target.HasOption(replaceOption):
		return immutable.Replace
	case target.HasOption("ServerSideApply=false"):
		return immutable.ClientSideApply
	case s.hasOption(serverSide) || target.HasOption(serverSide):
		return immutable.ServerSideApply
	}
	return immutable.ClientSideApply
}

// changesRoleRef finds what `kubectl auth reconcile`, which precedes a client-side apply, mends by recreating.
func changesRoleRef(object *Object) bool {
	if !object.After.Is("rbac.authorization.k8s.io", "RoleBinding", "ClusterRoleBinding") {
		return false
	}
	before := manifest.StringMap(object.Before.Body, "roleRef")
	after := manifest.StringMap(object.After.Body, "roleRef")
	return before["kind"] != after["kind"] || before["name"] != after["name"]
}
