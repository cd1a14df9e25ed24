package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

const keepDataByPrepare = "to keep the data, " + prepareFirst + ", and only then permit the removal"

// subjectOf is the name by which a glob permits the deletion of one object.
func subjectOf(file *hydrated.File) string { return file.Owner.String() + "/" + file.String() }

// checkData guards the objects of an addon that hold data, by whichever route they go.
func (g *guard) checkData(addon hydrated.Place) {
	for _, object := range g.published[addon] {
		h := hazard{Place: addon, object: object.Before.String(), objects: []*predict.Object{object}}
		switch {
		case !g.holdsData(object.Before):
			continue
		case g.losesData(object):
			h.message, h.hint = describeLoss(object)
		case orphansStorage(object):
			h.message, _ = describeLoss(object)
		case deletesClaimsByScaling(object):
			h.message = fmt.Sprintf("%s of %s is scaled down with whenScaled: Delete; claims would be deleted",
				object.Before, addon.Addon)
			h.hint = "to keep the data, first publish persistentVolumeClaimRetentionPolicy.whenScaled: Retain"
			h.objects = nil
		case len(droppedApplications(object)) > 0:
			h.message = fmt.Sprintf("%s of %s no longer generates %s; what that deploys would be deleted",
				object.Before, addon.Addon, words.List(droppedApplications(object)))
			h.hint = "to keep the data, first publish it with syncPolicy.preserveResourcesOnDeletion and no finalizer"
			h.objects = nil
		default:
			continue
		}
		subject := subjectOf(object.Before)
		h.patterns = []string{glob.QuoteMeta(subject)}
		g.refuse(h, subject)
	}
}

// losesData reports whether an object's own change costs data. What goes with a Namespace is reported with that.
func (c *comparison) losesData(object *predict.Object) bool {
	live := object.Before
	switch {
	case live == nil || !object.Effect.Destroys() || !c.holdsData(live):
		return false
	case object.Reason == predict.WithNamespace:
		return false
	case isRecreatedInPlace(object) && live.Is("apps", "StatefulSet"):
		// The new StatefulSet takes over the claims of the old.
		return claimRetention(live, "whenDeleted") == "Delete"
	}
	return true
}

// isRecreatedInPlace reports whether an object is replaced by its own change or settings, in whichever Application.
func isRecreatedInPlace(object *predict.Object) bool {
	reasons := []predict.Reason{predict.Forced, predict.RoleRefChanged, predict.BecomesHook, predict.HookRuns}
	return slices.Contains(reasons, object.Reason)
}

// orphansStorage finds storage that leaves git but stays on the cluster. It is guarded too, since a mistake in the
// fleet is the usual cause, and since whatever spares it may not have been synced yet.
func orphansStorage(object *predict.Object) bool {
	if object.Effect != predict.Left || object.Reason == predict.Skipped {
		return false
	}
	return isBuiltinStorage(object.Before.Identity) || object.Race
}

func claimRetention(statefulSet *hydrated.File, when string) string {
	return statefulSet.Text("spec", "persistentVolumeClaimRetentionPolicy", when)
}

func deletesClaimsByScaling(object *predict.Object) bool {
	if object.After == nil || !object.After.Is("apps", "StatefulSet") {
		return false
	}
	hasClaims := len(manifest.List(object.After.Body, "spec", "volumeClaimTemplates")) > 0
	oldStart, oldEnd := ordinals(object.Before)
	start, end := ordinals(object.After)
	dropsPods := oldStart < oldEnd && (start > oldStart || end < oldEnd)
	return hasClaims && dropsPods && claimRetention(object.After, "whenScaled") == "Delete"
}

// ordinals returns the number of a StatefulSet's first pod, and the number after its last.
func ordinals(statefulSet *hydrated.File) (start, end int64) {
	start, _ = manifest.Get(statefulSet.Body, "spec", "ordinals", "start").(int64)
	return start, start + replicasOf(statefulSet)
}

func describeLoss(object *predict.Object) (message, hint string) {
	live, addon := object.Before, object.Before.Owner.Addon
	var event string
	switch {
	case object.Reason == predict.Forced:
		event = "of " + addon + " is synced with Force=true"
		hint = "to keep the data, first publish it without Force=true, and keep the fields that cannot change"
	case object.Reason == predict.BecomesHook:
		event = "of " + addon + " becomes a hook"
		hint = "to keep the data, take the hook annotation off it"
	case object.Reason == predict.HookRuns:
		event = "of " + addon + " is a hook, which the next sync runs again"
		hint = "to keep the data, take the hook annotation off it"
	case object.After == nil:
		event = "is removed from addon " + addon
		hint = keepDataByPrepare
	case movesBetweenAddons(object):
		event = fmt.Sprintf("moves from addon %s to %s", addon, object.After.Owner.Addon)
		hint = keepByPrepare
	default:
		event = "is no longer synced by the Application of " + addon
		hint = keepDataByPrepare
	}

	outcome := verbFor(object.Effect, object.Reason.AssumesSynced())
	switch {
	case !object.Effect.Destroys():
	case live.IsNamespace():
		outcome = "deleted, with everything in it"
	case live.IsCRD():
		outcome += ", without the objects of its kind"
	case isDeployer(live.Identity):
		outcome = "deleted, with everything that it deploys"
	}
	return fmt.Sprintf("%s %s; it would be %s", live, event, outcome), hint
}

func movesBetweenAddons(object *predict.Object) bool {
	return object.Before != nil && object.After != nil && object.Before.Owner != object.After.Owner
}

// hintForData gives the way to keep the data among some objects, or is empty if they lose none.
func (c *comparison) hintForData(objects []*predict.Object) string {
	if slices.ContainsFunc(objects, c.losesData) {
		return keepDataByPrepare
	}
	return ""
}

// checkSharedNamespaces guards what an addon loses with a Namespace that is another addon's, or was no addon's.
// The permission to remove that addon, or that Namespace, says nothing about this one.
func (g *guard) checkSharedNamespaces(addon hydrated.Place) {
	var victims lists.Groups[*predict.Object, *predict.Object]
	for _, object := range g.published[addon] {
		namespace := object.DeletedNamespace
		if namespace != nil && (namespace.Before == nil || namespace.Before.Owner != addon) {
			victims.Add(namespace, object)
		}
	}

	for namespace, objects := range victims.All {
		var data, subjects, patterns []string
		for _, object := range objects {
			if g.holdsData(object.Before) {
				data = append(data, object.Before.String())
				subjects = append(subjects, subjectOf(object.Before))
				patterns = append(patterns, glob.QuoteMeta(subjectOf(object.Before)))
			}
		}
		loss := words.List(data)
		if len(data) == 0 {
			loss = words.Count(len(objects), "object")
			subjects = []string{addon.String()}
			patterns = []string{addon.String()}
		}

		file := cmp.Or(namespace.Before, namespace.After)
		hint := "to keep the Namespace, " + prepareFirst + ", and publish again"
		if isRecreatedInPlace(namespace) {
			hint = "to keep the Namespace, take the hook annotation off it"
		}
		g.refuse(hazard{
			Place:    file.Owner,
			object:   file.String(),
			objects:  []*predict.Object{namespace},
			patterns: patterns,
			hint:     hint,
			message: fmt.Sprintf("%s of %s would be deleted, and with it %s of addon %s",
				file, file.Owner.Addon, loss, addon.Addon),
		}, subjects...)
	}
}
