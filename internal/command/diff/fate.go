package diff

import (
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
)

// fate sums up what becomes of the objects that an addon has now.
type fate struct {
	// worst is Deleted, Replaced or Left. It is empty if every object stays with an Application.
	worst predict.Effect
	// lost are the objects that are deleted, replaced or left.
	lost []*predict.Object
	// someKept says that others stay with an Application.
	someKept bool
	// assumesSynced says that an object survives only if the cluster has caught up with the published tree.
	assumesSynced bool
}

func (c *comparison) fateOf(addon hydrated.Place) fate {
	var f fate
	for _, object := range c.published[addon] {
		if !predict.IsResource(object.Before) {
			continue
		}
		f.assumesSynced = f.assumesSynced || object.Reason.AssumesSynced()
		if !isLost(object) {
			f.someKept = f.someKept || !object.Before.IsCRD()
			continue
		}
		f.lost = append(f.lost, object)
		f.worst = worse(f.worst, object.Effect)
	}
	return f
}

func worse(a, b predict.Effect) predict.Effect {
	if slices.Index(predict.Effects(), b) > slices.Index(predict.Effects(), a) {
		return b
	}
	return a
}

// isLost leaves out an object that its own change replaces, since that would happen in any Application.
func isLost(object *predict.Object) bool {
	return object.Effect == predict.Left || object.Effect.Destroys() && !isRecreatedInPlace(object)
}

// fateWithApplication is fateOf for an addon whose Application ends. One that has no objects goes by its finalizer.
func (c *comparison) fateWithApplication(addon hydrated.Place) fate {
	f := c.fateOf(addon)
	if c.anyResourceOf(addon) {
		return f
	}
	switch {
	case c.prediction.Cascades(addon):
		f.worst = predict.Deleted
	case c.after.Application(addon) == nil:
		f.worst = predict.Left
	}
	return f
}

func (c *comparison) anyResourceOf(addon hydrated.Place) bool {
	return slices.ContainsFunc(c.published[addon], func(object *predict.Object) bool {
		return predict.IsResource(object.Before)
	})
}

// onceSynced follows a promise that rests on the published tree: offline, garboard cannot know that it is in force.
const onceSynced = ", provided that Argo CD has synced what is published"

// verb completes "would be".
func (f fate) verb() string { return verbFor(f.worst, f.assumesSynced) }

func verbFor(effect predict.Effect, assumesSynced bool) string {
	verb := "kept"
	switch effect {
	case predict.Deleted:
		return "deleted"
	case predict.Replaced:
		return "deleted and created anew"
	case predict.Left:
		verb = "orphaned"
	}
	if assumesSynced {
		return verb + onceSynced
	}
	return verb
}

// sentence says what becomes of "its objects".
func (f fate) sentence() string {
	if f.someKept && f.worst != "" {
		return "some of its objects would be " + f.verb()
	}
	return "its objects would be " + f.verb()
}
