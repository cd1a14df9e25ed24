package predict

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
)

// release says what an object's present Application does to it: it deletes it, leaves it, or has no effect because
// it still wants it.
func (m *simulation) release(object *Object, was role) Outcome {
	owner := m.publishedOwner(object.Before)
	if owner == nil {
		if object.After != nil && object.After.Owner == object.Before.Owner {
			return Outcome{}
		}
		return deleted(UnknownOwner)
	}

	pruning := m.worstOver(object, owner.specs, func(s *spec) Outcome { return m.prune(object, was, s) })
	if pruning.Effect == Deleted || !owner.deleted {
		return pruning
	}
	return m.worstOver(object, owner.specs, func(s *spec) Outcome { return m.cascade(object, s) })
}

// worstOver returns the worse outcome under an Application's published and next spec. That is a deletion, unless the
// next project would strand an object that was meant to go and that holds no data.
func (m *simulation) worstOver(object *Object, specs []*spec, outcomeUnder func(*spec) Outcome) Outcome {
	early := outcomeUnder(specs[0])
	late := outcomeUnder(specs[len(specs)-1])
	if early.Effect != Deleted || late.Effect == Deleted {
		return late
	}

	strands := late.Reason == NotAdmitted && object.After == nil
	if strands && !m.HoldsData(object.Before) {
		late.Race = true
		return late
	}
	early.Race = true
	early.MayStrand = early.MayStrand || strands
	return early
}

// prune says what a sync of the tip does to an object that the Application has.
func (m *simulation) prune(object *Object, was role, s *spec) Outcome {
	live := object.Before
	option, fromApplication := effectiveOption(live, s, "Prune")
	stranded := m.stranded(object, s)
	prunesFirst := stranded && m.mayLoseDataFirst(object, s) && m.admitsSync(m.projectIn(m.Published, s), s)
	switch {
	case s.folder != "" && !s.isByHand && !m.Tip.Has(s.folder):
		return left(FolderGone)
	case m.stillWanted(object, s):
		return Outcome{}
	case live.IsCRD():
		return left(IsCRD)
	case was == hook:
		return left(IsHook)
	case !s.automated || !s.prune:
		return left(NoAutoPrune)
	case option == "false" && m.honours(s, fromApplication):
		return left(PruneOff)
	case stranded && !prunesFirst:
		return m.leftStranded(s)
	case s.folder == "":
		return deleted(UnknownSource)
	case !prunesFirst && !m.canSync(s):
		return left(CannotSync)
	case !s.allowEmpty && m.rendersNothing(s):
		return left(WouldEmpty)
	case option == "false":
		return deleted(m.whyIgnored(s))
	}

	outcome := deleted(Pruned)
	outcome.Race, outcome.MayStrand = stranded, stranded
	if option == "confirm" {
		outcome.Waits = Confirmation
	}
	return outcome
}

// stillWanted reports whether the folder that a spec reads has the object at the tip, and not as a hook.
func (m *simulation) stillWanted(object *Object, s *spec) bool {
	live := object.Before
	if live.IsNamespace() && live.Name == s.destination.Namespace && s.managesNamespace {
		return true
	}
	if s.folder == "" {
		return false
	}

	wanted := object.After
	if wanted == nil || wanted.Folder() != s.folder {
		wanted = nil
		// Any other file for the object in its own folder would have been paired with it.
		if s.folder != live.Folder() {
			wanted = m.Tip.Find(s.folder, live.Identity)
		}
	}
	role := roleOf(wanted, s)
	return role == resource || role == skipped
}

// rendersNothing reports whether a sync would have to prune every object of the Application.
func (m *simulation) rendersNothing(s *spec) bool {
	return !m.Tip.Any(s.folder, func(file *hydrated.File) bool {
		role := roleOf(file, s)
		return role == resource || role == skipped
	})
}

// cascade says what the deletion of an Application does to an object that it has.
func (m *simulation) cascade(object *Object, s *spec) Outcome {
	live := object.Before
	option, fromApplication := effectiveOption(live, s, "Delete")
	stranded := m.stranded(object, s)
	switch {
	case !s.cascades:
		return left(NoFinalizer)
	case live.IsCRD():
		return left(IsCRD)
	case option == "false" && m.honours(s, fromApplication):
		return left(DeleteOff)
	case live.Annotated("helm.sh/resource-policy", "keep"):
		return left(HelmKeeps)
	case m.projectGoesFirst(s):
		return left(ProjectGone)
	case stranded && !m.mayLoseDataFirst(object, s):
		return m.leftStranded(s)
	case option == "false":
		return deleted(m.whyIgnored(s))
	}

	outcome := deleted(Cascade)
	outcome.Race = stranded || s.mayDisown()
	outcome.MayStrand = stranded
	if pruneOption, _ := effectiveOption(live, s, "Prune"); option == "confirm" || pruneOption == "confirm" {
		outcome.Waits = Confirmation
	}
	return outcome
}

// effectiveOption returns the value of Prune or Delete. The live object's own overrides the Application's.
func effectiveOption(live *hydrated.File, s *spec, name string) (value string, fromApplication bool) {
	own := argo.ObjectOptions(live.Header)
	for i, option := range slices.Concat(own, s.options) {
		if value, found := strings.CutPrefix(option, name+"="); found {
			return value, i >= len(own)
		}
	}
	return "", false
}
