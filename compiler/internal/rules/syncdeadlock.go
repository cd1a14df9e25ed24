package rules

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

var syncDeadlock = rule{
	id:       ruleid.SyncDeadlock,
	severity: model.Warning,
	summary:  "A phase, wave, webhook or rolling update that waits for something which comes after it",
	doc: "Argo CD starts a phase or wave only when the one before is Healthy. " +
		"So a hook that needs an ordinary ServiceAccount, or a claim that binds only once a later pod uses it, " +
		"stops the first sync for good, although a cluster that has the objects already goes on working. " +
		"The same holds between Applications, where `argocd-cm` makes their waves wait. " +
		"The rule also finds a webhook that refuses its own pods, " +
		"and a rolling update whose new pod needs a volume that the old one holds. " +
		"[References](references.md#deadlocks) lists the cases.",
	cluster: checkDeadlocks,
}

func checkDeadlocks(p clusterPass) {
	// One finding for each object is enough, unless moving one awaited object would leave another.
	type pair struct{ waiter, awaited *reference.Entry }
	reported := map[pair]bool{}
	for _, wait := range p.references().Waits() {
		if wait.Implied || !p.owns(wait.Waiter) || reported[pair{wait.Waiter, wait.Awaited[0]}] {
			continue
		}
		if f, isStuck := whyStuck(p, wait); isStuck {
			reported[pair{wait.Waiter, wait.Awaited[0]}] = true
			f.path = wait.Path
			p.report(wait.Waiter.Item, f)
		}
	}
	for _, entry := range p.references().Entries {
		if p.owns(entry) {
			checkWebhooks(p, entry)
			checkSurge(p, entry)
		}
	}
}

// whyStuck explains a wait if all that would end it comes too late.
func whyStuck(p clusterPass, wait reference.Wait) (finding, bool) {
	waiter := wait.Waiter
	isInTime := func(awaited *reference.Entry) bool { return !comesTooLate(p, wait, awaited) }
	if slices.ContainsFunc(wait.Awaited, isInTime) {
		return finding{}, false
	}
	if wait.Cause == reference.IsInNamespace && isInArgoNamespace(waiter) {
		return finding{}, false
	}
	// A script of the user's own may well call it Healthy while it waits.
	if wait.Cause != reference.IsInNamespace && p.Hub.Config.HasHealthCheck(waiter.Object) {
		return finding{}, false
	}
	awaited := wait.Awaited[0]
	switch {
	case awaited.Application != waiter.Application:
		return explainLaterApplication(wait), true
	case !argo.PhasesOf(waiter.Object).Sync:
		return finding{
			message: sayf("the PostDelete hook %s %s, which is deleted before it runs", waiter.Item, need(wait)),
			hint:    fmt.Sprintf("give the hook a copy of %s under another name, as a PostDelete hook too", awaited),
			notes:   noteOn(awaited, awaited.String()),
		}, true
	}
	return explainLaterStep(wait), true
}

func comesTooLate(p clusterPass, wait reference.Wait, awaited *reference.Entry) bool {
	waiter := wait.Waiter
	if awaited.Application != waiter.Application {
		return isLaterApplication(p, waiter, awaited)
	}
	if wait.Cause == reference.IsInNamespace {
		return false // Argo CD moves an Application's Namespace ahead of what is in it
	}
	phases := argo.PhasesOf(waiter.Object)
	if !phases.Sync {
		return phases.PostDelete && wait.Cause == reference.Names && isDeletedWithApplication(awaited)
	}
	from := argo.StepOf(waiter.Object)
	to := argo.StepOf(awaited.Object)
	return from.Phase != argo.SyncFail && argo.PhasesOf(awaited.Object).Sync && from.Compare(to) < 0
}

func isDeletedWithApplication(entry *reference.Entry) bool {
	isKept := slices.Contains(argo.ObjectOptions(entry.Object), "Delete=false") ||
		entry.Annotations["helm.sh/resource-policy"] == "keep"
	return !isKept && !argo.IsHook(entry.Object) && argo.CascadingFinalizer(entry.Application.Body()) >= 0
}

// isLaterApplication reports whether one object's Application is created only once another's is Healthy.
func isLaterApplication(p clusterPass, waiter, awaited *reference.Entry) bool {
	first, second := waiter.Application, awaited.Application
	if second == nil || first.Parent == nil || first.Parent != second.Parent || first.Set != nil || second.Set != nil {
		return false
	}
	// A hook that runs after the ordinary objects has no part in its Application's health.
	countsForHealth := waiter.Annotations["argocd.argoproj.io/ignore-healthcheck"] != "true" &&
		argo.StepOf(waiter.Object).Phase <= argo.Sync
	isLater := argo.WaveOf(first.Object) < argo.WaveOf(second.Object)
	return isLater && countsForHealth && p.Hub.Config.HasHealthCheck(first.Object)
}

// need says what an object waits for.
func need(wait reference.Wait) string {
	awaited := wait.Awaited[0]
	switch {
	case wait.Cause == reference.BindsOnUse:
		return fmt.Sprintf("binds only once it is used by %s", awaited)
	case wait.Cause == reference.IsAuthorizedBy:
		return fmt.Sprintf("gets its rights from %s", awaited)
	case wait.Cause == reference.IsServedBy:
		return fmt.Sprintf("is served by %s", awaited)
	case wait.Cause == reference.IsInNamespace || awaited.Kind == wait.For.Kind:
		return fmt.Sprintf("needs %s", wait.For)
	}
	return fmt.Sprintf("needs %s of %s", wait.For, awaited)
}

func explainLaterStep(wait reference.Wait) finding {
	waiter, awaited := wait.Waiter, wait.Awaited[0]
	from := argo.StepOf(waiter.Object)
	to := argo.StepOf(awaited.Object)
	f := finding{
		message: sayf("%s in wave %d %s, which comes only in wave %d", waiter.Item, from.Wave, need(wait), to.Wave),
		hint:    "the first sync never gets there; " + remedyForSteps(wait, from, to),
		notes:   noteOn(awaited, awaited.String()),
	}
	if from.Phase != to.Phase {
		f.message = sayf("%s in the %s phase %s, which comes only in the %s phase",
			waiter.Item, from.Phase, need(wait), to.Phase)
	}
	if from.Phase != to.Phase && waiter.Annotations[argo.HelmHookAnnotation] == "pre-upgrade" {
		const note = "unlike Helm, Argo CD runs a pre-upgrade hook on the first sync too"
		f.notes = append(f.notes, model.Note{Message: note})
	}
	return f
}

// remedyForSteps never turns an ordinary object into a hook, which every sync would delete and make anew.
func remedyForSteps(wait reference.Wait, from, to argo.Step) string {
	waiter, awaited := wait.Waiter, wait.Awaited[0]
	const makeHook = "give %s the annotations  %s: %s  and  %s"
	switch {
	case from.Phase == to.Phase:
		return fmt.Sprintf("give %s the annotation  %s", waiter, waveAnnotation(to.Wave))
	case !argo.IsHook(waiter.Object):
		return fmt.Sprintf(makeHook, awaited, argo.HookAnnotation, from.Phase, waveAnnotation(from.Wave))
	case wait.Cause == reference.BindsOnUse && to.Phase == argo.Sync:
		return fmt.Sprintf("make %s an ordinary object with  %s", waiter, waveAnnotation(to.Wave))
	}
	return fmt.Sprintf(makeHook, waiter, argo.HookAnnotation, to.Phase, waveAnnotation(to.Wave)) +
		"  and give what must follow it a later wave"
}

func waveAnnotation(wave int) string { return fmt.Sprintf(`%s: "%d"`, argo.WaveAnnotation, wave) }

func explainLaterApplication(wait reference.Wait) finding {
	waiter, awaited := wait.Waiter, wait.Awaited[0]
	first, second := waiter.Application, awaited.Application
	f := finding{
		message: sayf("%s of %s (wave %d) %s, which comes only with %s (wave %d)",
			waiter.Item, first, argo.WaveOf(first.Object), need(wait), second, argo.WaveOf(second.Object)),
		notes: noteOn(awaited, awaited.String()),
	}
	f.hint = "a new cluster never gets there; " + remedyForApplications(wait)
	return f
}

func remedyForApplications(wait reference.Wait) string {
	first, second := wait.Waiter.Application, wait.Awaited[0].Application
	if !first.Committed {
		return fmt.Sprintf("give %s the annotation  %s", first, waveAnnotation(argo.WaveOf(second.Object)))
	}
	for _, dependency := range second.After {
		if dependency.Addon == first.Addon {
			return fmt.Sprintf("%s comes after %s because %s, so undo that, or move %s to %s",
				second, first, dependency.Reason, wait.Waiter, second)
		}
	}
	return fmt.Sprintf("drop any wave that is set by hand, and give %s  after: [%q]", first, second.Addon)
}
