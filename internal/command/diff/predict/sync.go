package predict

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
)

// followSyncs adds what depends on an addon's sync as a whole: whether there is one, and how far it gets.
func (m *simulation) followSyncs() {
	syncing := map[hydrated.Place]bool{}
	for _, object := range m.levels[hydrated.InAddon] {
		if m.startsSync(object) {
			syncing[object.File().Owner] = true
			if object.Before != nil {
				syncing[object.Before.Owner] = true
			}
		}
	}

	for _, object := range m.levels[hydrated.InAddon] {
		switch {
		case object.Effect == "" || syncing[object.File().Owner]:
		case ridesOnSync(object) && object.Unchanged:
			object.Outcome = Outcome{}
		case ridesOnSync(object) && object.Waits == "":
			object.Waits = NextSync
		}
	}
	for _, place := range slices.SortedFunc(maps.Keys(syncing), hydrated.Place.Compare) {
		m.addReachedByEverySync(place)
	}
	m.holdLaterWaves()
}

// startsSync reports whether an object makes its Application OutOfSync.
func (m *simulation) startsSync(object *Object) bool {
	switch {
	case object.Effect == "" || ridesOnSync(object):
		return false
	case object.Effect == Left:
		// Argo CD sees neither a CRD that has left git, nor what the project hides.
		return object.Reason == PruneOff
	case object.Effect == Updated && object.Before != nil && object.Before.Blob == object.After.Blob:
		// Only the mark with the Application's name can differ.
		owner := m.publishedOwner(object.Before)
		return owner == nil || owner.specs[0].name != m.tipOwner(object.After).name
	}
	return true
}

// ridesOnSync reports whether an effect comes only with a sync that something else has started.
func ridesOnSync(object *Object) bool {
	switch object.Reason {
	case HookRuns:
		return true
	case Forced, Immutable:
		return object.Unchanged
	case Pruned:
		return object.After == nil && object.Before.Annotated("argocd.argoproj.io/compare-options", "IgnoreExtraneous")
	}
	return false
}

// addReachedByEverySync adds an addon's hooks, and the objects that it syncs with Replace=true.
func (m *simulation) addReachedByEverySync(place hydrated.Place) {
	markers := []string{argo.HookAnnotation, argo.HelmHookAnnotation, replaceOption, "Force=true"}
	files := m.Published.FilesMentioning(place.Folder(), markers...)
	if s := m.tipSpec(place); s != nil && s.hasOption(replaceOption) {
		files = m.Published.Files(place.Folder())
	}
	for _, file := range files {
		if object := m.addUnchanged(file); object != nil {
			object.Outcome = m.outcome(object)
		}
	}
}

// holdLaterWaves marks what a sync never reaches, because it fails on an object before.
func (m *simulation) holdLaterWaves() {
	failsAt := map[hydrated.Place]*hydrated.File{}
	for _, object := range m.levels[hydrated.InAddon] {
		if object.Effect != Refused {
			continue
		}
		file := object.After
		if first := failsAt[file.Owner]; first == nil || laterWave(first, file) {
			failsAt[file.Owner] = file
		}
	}

	for _, object := range m.levels[hydrated.InAddon] {
		file := object.File()
		needsSync := object.Effect != "" && object.Effect != Left && object.Reason != WithNamespace
		if failure := failsAt[file.Owner]; failure != nil && needsSync && laterWave(file, failure) {
			object.Waits = EarlierWave
		}
	}
}

// laterWave reports whether a sync finishes the phase and wave of one object before it turns to another.
func laterWave(file, than *hydrated.File) bool {
	phases := argo.SyncPhasesOf(file.Header)
	otherPhases := argo.SyncPhasesOf(than.Header)
	if len(phases) == 0 || len(otherPhases) == 0 {
		return false
	}
	if phases[0] != otherPhases[0] {
		return phases[0] > otherPhases[0]
	}
	return argo.WaveOf(file.Header) > argo.WaveOf(than.Header)
}
