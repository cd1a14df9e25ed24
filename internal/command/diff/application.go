package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

// application is the Application of a cluster or addon, under whatever name and on whichever hub.
type application struct {
	pair
	oldHub, newHub string
}

// applications returns those that change.
func (c *comparison) applications() map[place]*application {
	found := map[place]*application{}
	for _, p := range c.pairs {
		if _, ok := deploys(p.object()); !ok || p.level == inAddon {
			continue
		}
		if found[p.place] == nil {
			found[p.place] = &application{pair: pair{place: p.place}}
		}
		a := found[p.place]
		if p.before != nil {
			a.before, a.oldHub = p.before, p.hub
		}
		if p.after != nil {
			a.after, a.newHub = p.after, p.hub
		}
	}
	return found
}

// event says how the Application ceases to be what was published, if it does.
func (a *application) event() string {
	if a.before == nil {
		return ""
	}
	switch {
	case a.after == nil:
		return "disappears"
	case a.oldHub != a.newHub:
		return fmt.Sprintf("moves from hub %s to %s", a.oldHub, a.newHub)
	case a.before.Name != a.after.Name:
		return fmt.Sprintf("has its Application renamed from %s to %s", a.before.Name, a.after.Name)
	case a.before.Namespace != a.after.Namespace:
		return fmt.Sprintf("has its Application moved from namespace %s to %s", a.before.Namespace, a.after.Namespace)
	}
	return ""
}

// redirection says where an Application that stays now deploys to, if that has
// changed. A cluster that trades its name for a URL is taken to be the same one.
func (a *application) redirection() string {
	if a.action() != fields.Changed {
		return ""
	}
	for _, field := range [][2]string{{"server", "server"}, {"name", "cluster"}, {"namespace", "namespace"}} {
		before, after := a.before.text("spec", "destination", field[0]), a.after.text("spec", "destination", field[0])
		if strings.TrimSuffix(before, "/") == strings.TrimSuffix(after, "/") || before == "" || after == "" {
			continue
		}
		outcome := "its objects would be orphaned on the old cluster"
		if field[0] == "namespace" {
			outcome = "its objects in the old namespace would be " + fate(prunes(a.before))
		}
		return fields.Mask(fmt.Sprintf("moves from %s %s to %s; %s", field[1], before, after, outcome))
	}
	return ""
}

func fate(deleted bool) string {
	if deleted {
		return "deleted"
	}
	return "orphaned"
}

// cascades reports whether deleting an Application deletes its objects.
func cascades(application *document) bool {
	return !hasSyncOption(application, "Delete=false") && argo.CascadingFinalizer(application.body) >= 0
}

// prunes reports whether an Application deletes what leaves its folder.
func prunes(application *document) bool {
	automated := manifest.Map(application.body, "spec", "syncPolicy", "automated")
	return automated["prune"] == true && automated["enabled"] != false && !hasSyncOption(application, "Prune=false")
}

func hasSyncOption(application *document, option string) bool {
	return slices.Contains(manifest.Strings(application.body, "spec", "syncPolicy", "syncOptions"), option)
}
