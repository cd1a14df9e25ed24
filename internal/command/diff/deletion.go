package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
	"github.com/garboard/garboard/internal/words"
)

// removal is something that publishing would take off a cluster.
type removal struct {
	place
	object  string
	message string
	// subjects must all be permitted; pattern is a glob that does so.
	subjects []string
	pattern  string
}

// removals reports only the outermost of what goes: a cluster, not also its addons.
func (c *comparison) removals() ([]removal, error) {
	var found []removal
	whole := map[place]bool{}
	applications := c.applications()
	for _, where := range slices.SortedFunc(maps.Keys(applications), place.compare) {
		a := applications[where]
		event, message := a.event(), a.redirection()
		switch {
		case whole[place{cluster: where.cluster}] || event == "" && message == "":
			continue
		case where.addon == "":
			removed, err := c.clusterRemoval(a)
			if err != nil {
				return nil, err
			}
			found, whole[where] = append(found, removed), true
			continue
		case event != "":
			message = event + "; its objects would be " + fate(cascades(a.before))
		}
		found = append(found, removal{where, "", "addon " + where.addon + " " + message, []string{where.subject()}, where.subject()})
		whole[where] = true
	}
	inner, err := c.objectRemovals(whole)
	return append(found, inner...), err
}

// objectRemovals looks at the places that are not already reported as a whole.
func (c *comparison) objectRemovals(whole map[place]bool) ([]removal, error) {
	var found []removal
	for _, p := range c.pairs {
		if p.level != inAddon || p.after != nil || p.before.isDeleteHook() || whole[p.place] || whole[place{cluster: p.cluster}] {
			continue
		}
		folder, err := objects.Find(c.store, c.after, tree.Addon(p.cluster, p.addon))
		switch {
		case err != nil:
			return nil, err
		case !folder.Exists():
			message := "addon " + p.addon + " disappears; its published Application cannot be read, so its objects may be deleted"
			found, whole[p.place] = append(found, removal{p.place, "", message, []string{p.subject()}, p.subject()}), true
		case holdsState(p.before):
			removed, err := c.objectRemoval(p)
			if err != nil {
				return nil, err
			}
			found = append(found, removed)
		}
	}
	return found, nil
}

func holdsState(object *document) bool {
	return object.is("", "Namespace") || object.is("", "PersistentVolume") ||
		object.is("", "PersistentVolumeClaim") || object.is("apps", "StatefulSet")
}

// publishedAddons returns the Application of each addon that a cluster has in the baseline.
func (c *comparison) publishedAddons(cluster string) (map[string]*document, error) {
	files, err := c.folder(c.before, tree.Apps(cluster))
	addons := map[string]*document{}
	for _, object := range files {
		if where, ok := deploys(object); ok && where.addon != "" {
			addons[where.addon] = object
		}
	}
	return addons, err
}

func (c *comparison) clusterRemoval(a *application) (removal, error) {
	addons, err := c.publishedAddons(a.cluster)
	if err != nil {
		return removal{}, err
	}
	hubs, err := subfolders(c.store, c.after, "argocd")
	removed := removal{place: a.place, pattern: a.cluster + "/*"}
	// A hub whose folder is gone reports an error and prunes nothing.
	reaches := cascades(a.before) && slices.Contains(hubs, a.oldHub)
	byFate := map[string][]string{}
	for _, addon := range slices.Sorted(maps.Keys(addons)) {
		removed.subjects = append(removed.subjects, place{a.cluster, addon}.subject())
		outcome := fate(reaches && cascades(addons[addon]))
		byFate[outcome] = append(byFate[outcome], addon)
	}
	var outcomes []string
	for _, outcome := range slices.Sorted(maps.Keys(byFate)) {
		outcomes = append(outcomes, fmt.Sprintf("objects of %s would be %s", words.List(byFate[outcome]), outcome))
	}
	outcome := "the " + strings.Join(outcomes, ", and the ")
	if len(addons) == 0 {
		outcome, removed.subjects = "it has no addons", []string{removed.pattern}
	}
	removed.message = "cluster " + a.cluster + " " + a.redirection()
	if event := a.event(); event != "" {
		removed.message = "cluster " + a.cluster + " " + event + "; " + outcome
	}
	return removed, err
}

func (c *comparison) objectRemoval(p *pair) (removal, error) {
	addons, err := c.publishedAddons(p.cluster)
	owner := addons[p.addon]
	deleted := (owner == nil || prunes(owner)) && !p.before.annotated(argo.OptionsAnnotation, "Prune=false") && !p.before.isHook()
	outcome := fate(deleted)
	if deleted && p.before.Kind == "Namespace" {
		outcome += ", with everything in it"
	}
	subject := p.subject() + "/" + p.before.String()
	message := fmt.Sprintf("%s is removed from addon %s; it would be %s", p.before, p.addon, outcome)
	return removal{p.place, p.before.String(), message, []string{subject}, glob.QuoteMeta(subject)}, err
}

func (c *comparison) deletionHazards(removals []removal, permits permissions) []hazard {
	var hazards []hazard
	for _, r := range removals {
		at, whyOff := c.decision(r.place)
		hazards = append(hazards, hazard{
			place: r.place, kind: Deletion, message: r.message, object: r.object, at: at, note: whyOff,
			pattern: r.pattern, permitted: permits.allow(r.subjects...),
		})
	}
	return hazards
}
