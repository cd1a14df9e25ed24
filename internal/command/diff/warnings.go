package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// warning returns a hazard about one file's object.
func (c *comparison) warning(kind string, file *hydrated.File, message, hint string) hazard {
	at, _ := c.compiled.decision(file.Place)
	return hazard{Place: file.Place, kind: kind, object: file.String(), at: at, message: message, hint: hint}
}

// refusedChanges reports what the API server will not accept.
func (c *comparison) refusedChanges() []hazard {
	var hazards []hazard
	for _, object := range c.prediction.Objects {
		if object.Effect != predict.Refused || object.After.Level != hydrated.InAddon {
			continue
		}
		warn := func(message, hint string) {
			message = fmt.Sprintf("%s of %s %s", object.After, object.After.Owner.Addon, message)
			hazards = append(hazards, c.warning(ImmutableChange, object.After, message, hint))
		}
		if object.Reason == predict.ForceServerSide {
			warn("has Force=true, which cannot be used with server-side apply", "add Replace=true, or drop Force=true")
		}
		for _, rejection := range object.Rejections {
			if rejection.Hint == "" {
				rejection.Hint = c.hintToRecreate(object.Before)
			}
			warn(rejection.Message, rejection.Hint)
		}
	}
	return hazards
}

func (c *comparison) hintToRecreate(live *hydrated.File) string {
	if c.holdsData(live) {
		return "keep the old value, or move the data to an object of another name"
	}
	return "keep the old value, or have Argo CD delete and recreate the object: annotate it with " +
		argo.OptionsAnnotation + ": Force=true,Replace=true"
}

// movedObjects reports the objects that their old addon may delete on their way to another.
func (g *guard) movedObjects() []hazard {
	var hazards []hazard
	for _, object := range g.prediction.Objects {
		moves := movesBetweenAddons(object) && object.Before.Level == hydrated.InAddon
		if !moves || !releasedByOwner(object) || g.saysItMoves(object) {
			continue
		}
		h := g.warning(MovedObject, object.After,
			fmt.Sprintf("%s moves from addon %s to %s; it may be deleted and created anew",
				object.After, object.Before.Owner.Addon, object.After.Owner.Addon),
			"to keep it, "+prepareFirst+", and publish again",
		)
		h.objects = []*predict.Object{object}
		hazards = append(hazards, h)
	}
	return hazards
}

// releasedByOwner reports whether an object's own Application deletes it, which Prune=false,Delete=false prevents.
func releasedByOwner(object *predict.Object) bool {
	reasons := []predict.Reason{
		predict.Pruned, predict.Cascade, predict.UnknownSource, predict.OptionIgnored, predict.OptionUncertain,
	}
	return object.Effect.Destroys() && slices.Contains(reasons, object.Reason)
}

// saysItMoves reports whether a deletion already tells of an object's move.
func (g *guard) saysItMoves(object *predict.Object) bool {
	addon := object.Before.Owner
	if !g.covers(addon) {
		return g.losesData(object)
	}
	return g.reported[addon.WholeCluster()] || g.wholeAddonMoves(addon)
}

func (g *guard) wholeAddonMoves(addon hydrated.Place) bool {
	return !slices.ContainsFunc(g.published[addon], func(object *predict.Object) bool {
		return object.Effect == predict.Deleted && predict.IsResource(object.Before)
	})
}

// strandedObjects reports, once for each addon, what stays running because its project no longer admits it.
func (c *comparison) strandedObjects() []hazard {
	var stranded lists.Groups[hydrated.Place, *predict.Object]
	for _, object := range c.prediction.Objects {
		if object.Reason == predict.NotAdmitted || object.MayStrand {
			stranded.Add(object.Before.Owner, object)
		}
	}

	var hazards []hazard
	for addon, objects := range stranded.All {
		var names []string
		for _, object := range objects {
			names = append(names, object.Before.String())
		}
		h := c.warning(Stranded, objects[0].Before,
			fmt.Sprintf("%s of %s would be left running: Argo CD does not delete what the project no longer admits",
				words.List(names), cmp.Or(addon.Addon, addon.Cluster)),
			"remove the objects before the project's right to them: "+prepareFirst+", and publish again",
		)
		h.objects = objects
		hazards = append(hazards, h)
	}
	return hazards
}

// lostReplicas reports the workloads that drop to one replica because their manifest no longer states a count.
func (c *comparison) lostReplicas() []hazard {
	var hazards []hazard
	for _, object := range c.prediction.Objects {
		before, after := object.Before, object.After
		if before == nil || after == nil || !isScalable(after.Identity) {
			continue
		}
		dropsCount := manifest.Get(after.Body, "spec", "replicas") == nil
		if !dropsCount || replicasOf(before) <= 1 || c.keepsLiveReplicas(after) {
			continue
		}
		hazards = append(hazards, c.warning(ScaleDown, after,
			fmt.Sprintf("%s of %s no longer states spec.replicas, so the sync resets it from %d to 1",
				after, after.Owner.Addon, replicasOf(before)),
			"first publish an ignoreDifferences entry for its /spec/replicas, with the sync option "+
				"RespectIgnoreDifferences=true, on the addon's Application",
		))
	}
	return hazards
}

func isScalable(object hydrated.Identity) bool {
	return object.Is("apps", "Deployment", "ReplicaSet", "StatefulSet") || object.Is(argo.Group, "Rollout")
}

func replicasOf(workload *hydrated.File) int64 {
	if count, stated := manifest.Get(workload.Body, "spec", "replicas").(int64); stated {
		return count
	}
	return 1
}

// keepsLiveReplicas reports whether a sync leaves a workload's count alone. The Application may sync the new manifest
// before it has its own new spec, so both of its versions must.
func (c *comparison) keepsLiveReplicas(workload *hydrated.File) bool {
	return ignoresReplicas(c.before.Application(workload.Owner), workload) &&
		ignoresReplicas(c.after.Application(workload.Owner), workload)
}

func ignoresReplicas(application, workload *hydrated.File) bool {
	if application == nil {
		return false
	}
	options := manifest.Strings(application.Body, "spec", "syncPolicy", "syncOptions")
	if !slices.Contains(options, "RespectIgnoreDifferences=true") {
		return false
	}
	return slices.ContainsFunc(manifest.List(application.Body, "spec", "ignoreDifferences"), func(entry any) bool {
		matches := func(key, value, wildcard string) bool {
			stated := manifest.String(entry, key)
			return stated == value || stated == wildcard
		}
		covers := matches("group", workload.Group, "*") && matches("kind", workload.Kind, "*") &&
			matches("name", workload.Name, "") && matches("namespace", workload.Namespace, "")
		ignores := slices.Contains(manifest.Strings(entry, "jsonPointers"), "/spec/replicas") ||
			slices.Contains(manifest.Strings(entry, "jqPathExpressions"), ".spec.replicas")
		return covers && ignores
	})
}
