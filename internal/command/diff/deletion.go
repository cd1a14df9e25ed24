package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/words"
)

// The ways that keep the data. A deletion's hint gives one before it says how to permit the deletion.
const (
	prepareFirst    = "run `garboard publish --prepare`, wait until Argo CD has synced that"
	keepByPrepare   = "to keep the objects, " + prepareFirst + ", and publish again"
	orphanByPrepare = "to keep the objects running, " + prepareFirst + ", and only then permit the removal"
)

// guard finds what publishing would take off a cluster. It reports only the outermost: a cluster, not also its addons.
type guard struct {
	*comparison
	hazards []hazard
	// reported holds the clusters and addons that have a deletion as a whole.
	reported map[hydrated.Place]bool
}

func (c *comparison) deletionHazards() *guard {
	g := &guard{comparison: c, reported: map[hydrated.Place]bool{}}
	// A cluster sorts before its addons.
	for _, place := range slices.SortedFunc(maps.Keys(c.applications), hydrated.Place.Compare) {
		switch {
		case g.covers(place), g.leavesItToChildren(place):
		case place.Addon == "":
			g.checkCluster(place, c.applications[place])
		default:
			g.checkAddon(place, c.applications[place])
		}
	}

	addons := slices.SortedFunc(maps.Keys(c.published), hydrated.Place.Compare)
	for _, addon := range addons {
		if !g.covers(addon) {
			g.checkFolder(addon)
		}
	}
	for _, addon := range addons {
		if !g.covers(addon) {
			g.checkData(addon)
		}
		g.checkSharedNamespaces(addon)
	}
	g.checkInstalledData()
	return g
}

func (g *guard) covers(place hydrated.Place) bool {
	return g.reported[place] || g.reported[place.WholeCluster()]
}

// refuse adds a deletion, which is permitted if all its subjects are.
func (g *guard) refuse(h hazard, subjects ...string) {
	h.kind = Deletion
	h.permitted = g.permissions.allow(subjects...)
	h.at, h.whyOff = g.compiled.decision(h.Place)
	g.hazards = append(g.hazards, h)
}

func (g *guard) refuseAddon(addon hydrated.Place, h hazard) {
	h.Place = addon
	h.message = "addon " + addon.Addon + " " + h.message
	h.patterns = []string{addon.String()}
	g.refuse(h, addon.String())
	g.reported[addon] = true
}

func (g *guard) checkAddon(addon hydrated.Place, a *application) {
	if ending := a.ending(); ending != "" {
		g.checkEnding(addon, ending)
		return
	}

	redirection, toAnotherCluster := a.redirection()
	f := g.fateOf(addon)
	switch {
	case redirection == "":
	case toAnotherCluster:
		g.refuseAddon(addon, hazard{message: redirection + "; its objects would be orphaned on the old cluster"})
	case f.worst != "":
		g.refuseAddon(addon, hazard{
			message: redirection + "; its objects in the old namespace would be " + f.verb(),
			hint:    g.hintForData(f.lost),
			objects: f.lost,
		})
	}
}

func (g *guard) checkEnding(addon hydrated.Place, ending string) {
	f := g.fateWithApplication(addon)
	if f.worst == "" {
		g.noteHandover(addon, "addon "+addon.Addon+" "+ending+"; "+f.sentence(), addon)
		return
	}
	g.refuseAddon(addon, hazard{
		message: ending + "; " + f.sentence(),
		hint:    hintForEnding(f.worst),
		objects: f.lost,
		ending:  map[hydrated.Place]fate{addon: f},
	})
}

func hintForEnding(worst predict.Effect) string {
	switch worst {
	case predict.Replaced:
		return keepByPrepare
	case predict.Deleted:
		return orphanByPrepare
	}
	return ""
}

// noteHandover puts in the summary that Applications end while others take their objects over, which loses nothing.
func (g *guard) noteHandover(place hydrated.Place, message string, addons ...hydrated.Place) {
	g.hazards = append(g.hazards, hazard{Place: place, kind: MovedObject, message: message, summaryOnly: true})
	for _, addon := range addons {
		// An entry that someone added for the move is not out of date yet.
		g.permissions.allow(addon.String())
		g.warnOfDeleteHooks(addon)
	}
}

func (g *guard) warnOfDeleteHooks(addon hydrated.Place) {
	hooks := deleteHooks(g.before, addon)
	if len(hooks) == 0 {
		return
	}
	g.hazards = append(g.hazards, g.warning(MovedObject, hooks[0],
		fmt.Sprintf("the old Application of addon %s still has its delete hook %s to run", addon.Addon, hooks[0]),
		"if the hook uninstalls the addon, first publish the addon without it, and keep it out until the move is done",
	))
}

func (g *guard) checkCluster(cluster hydrated.Place, a *application) {
	name := "cluster " + cluster.Cluster + " "
	ending := a.ending()
	redirection, _ := a.redirection()
	if ending == "" && redirection == "" {
		return
	}

	h := hazard{Place: cluster, patterns: []string{cluster.Cluster + "/*"}, ending: map[hydrated.Place]fate{}}
	var addons []hydrated.Place
	var subjects []string
	var worst predict.Effect
	byVerb := map[string][]string{}
	for _, file := range g.before.Files(cluster.Folder()) {
		if !file.Generated || file.Place.Addon == "" {
			continue
		}
		addon := file.Place
		f := g.fateWithApplication(addon)
		addons = append(addons, addon)
		byVerb[f.verb()] = append(byVerb[f.verb()], addon.Addon)
		if f.worst != "" || ending == "" {
			subjects = append(subjects, addon.String())
			h.ending[addon] = f
			h.objects = append(h.objects, f.lost...)
			worst = worse(worst, f.worst)
		}
	}

	switch {
	case ending == "":
		h.message = name + redirection
		h.ending = nil
		subjects = append(subjects, h.patterns...)
	case len(addons) == 0:
		h.message = name + ending + "; it has no addons"
		subjects = h.patterns
	case worst == "":
		g.noteHandover(cluster, name+ending+"; "+clusterFates(byVerb), addons...)
		g.warnOfTwoHubs(cluster, a)
		return
	default:
		h.message = name + ending + "; " + clusterFates(byVerb)
		h.hint = hintForEnding(worst)
	}
	g.refuse(h, subjects...)
	g.reported[cluster] = true
}

func clusterFates(addonsByVerb map[string][]string) string {
	var clauses []string
	for _, verb := range slices.Sorted(maps.Keys(addonsByVerb)) {
		addons := words.List(lists.SortedSet(addonsByVerb[verb]))
		clauses = append(clauses, fmt.Sprintf("the objects of %s would be %s", addons, verb))
	}
	return strings.Join(clauses, ", and ")
}

// warnOfTwoHubs is for a cluster whose old hub does not let go of its addons' Applications.
func (g *guard) warnOfTwoHubs(cluster hydrated.Place, a *application) {
	if a.After == nil || a.Before.Owner == a.After.Owner || g.prediction.Cascades(cluster) {
		return
	}
	g.hazards = append(g.hazards, g.warning(MovedObject, a.Before,
		fmt.Sprintf("hub %s keeps the Applications of cluster %s, so two hubs would sync it",
			a.Before.Owner.Cluster, cluster.Cluster),
		"delete them on the old hub without cascading, or shut its Argo CD down",
	))
}

// checkFolder is for an addon whose Application stays in git, or cannot be read.
func (g *guard) checkFolder(addon hydrated.Place) {
	f := g.fateOf(addon)
	switch {
	case f.worst == "":
	case g.before.Application(addon) == nil && !g.after.Has(addon.Folder()):
		const message = "disappears; its published Application cannot be read, so its objects may be deleted"
		g.refuseAddon(addon, hazard{message: message})
	case g.prediction.Cascades(addon):
		g.refuseAddon(addon, hazard{
			message: "keeps its Application in git, but Argo CD deletes that; " + f.sentence(),
			hint:    "to keep the objects, do not exclude the Application, make it a hook or give it Force=true",
		})
	case g.prediction.RendersNothing(g.successor(addon)):
		g.refuseEmptied(addon, "renders nothing any more", f)
	case slices.ContainsFunc(f.lost, isDeletedWorkload) && !g.after.Any(g.successor(addon).Folder(), isPayload):
		g.refuseEmptied(addon, "renders nothing but CRDs and Namespaces any more", f)
	}
}

func (g *guard) refuseEmptied(addon hydrated.Place, event string, f fate) {
	g.refuseAddon(addon, hazard{message: event + "; " + f.sentence(), hint: g.hintForEmptied(f), objects: f.lost})
}

func isDeletedWorkload(object *predict.Object) bool {
	return object.Effect == predict.Deleted && object.Before.Is("apps", "Deployment", "StatefulSet", "DaemonSet")
}

// isPayload is false for hooks, and for what a chart often renders even when it is switched off.
func isPayload(file *hydrated.File) bool {
	return predict.IsResource(file) && !file.IsCRD() && !file.IsNamespace()
}

// successor follows an addon's Application, since the addon may have another name now.
func (g *guard) successor(addon hydrated.Place) hydrated.Place {
	if a := g.applications[addon]; a != nil && a.published != nil && a.published.After != nil {
		return a.published.After.Place
	}
	return addon
}

func (g *guard) hintForEmptied(f fate) string {
	if f.worst == predict.Replaced {
		return keepByPrepare
	}
	const check = "check that its files are all there and that no value turns it off"
	if keep := g.hintForData(f.lost); keep != "" {
		return check + "; " + keep
	}
	return check
}
