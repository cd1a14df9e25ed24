package runbook

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/shell"
)

func isPreDelete(object *model.Object) bool  { return argo.PhasesOf(object).PreDelete }
func isPostDelete(object *model.Object) bool { return argo.PhasesOf(object).PostDelete }

// runPreDeleteHooks stops the script at a hook that fails, which may be the last backup.
func (p *planner) runPreDeleteHooks(addon removedAddon) {
	if !slices.ContainsFunc(objectsOf(addon.Application), isPreDelete) {
		return
	}
	p.step("%s: the PreDelete hooks of %s", addon.Cluster, addon.Addon)
	// Ask the cluster itself if possible: a spoke that was once unreachable has its addons, but no Applications.
	deployed := applicationExists(addon)
	if probes := probesOf(addon.objects); probes != nil {
		deployed = p.anyExists(addon.Cluster, probes)
	}
	const onFailure = ` || fail "a PreDelete hook of %[1]s did not succeed, so the teardown stops. ` +
		`Mend it or, to do without it, set GARBOARD_SKIP_HOOKS=${GARBOARD_SKIP_HOOKS:+$GARBOARD_SKIP_HOOKS,}%[1]s."`
	p.runDeleteHooks(addon, isPreDelete, deployed, fmt.Sprintf(onFailure, addon.Cluster+"/"+addon.Addon))
}

func applicationExists(addon removedAddon) string {
	return onHub + "exists " + contextOf(addon.Hub) + " " + shell.Join(addon.Namespace, applicationKind, addon.Name)
}

// runDeleteHooks runs the hooks that are due, if the shell condition deployed holds.
func (p *planner) runDeleteHooks(addon removedAddon, due func(*model.Object) bool, deployed, onFailure string) {
	objects := lists.Filter(objectsOf(addon.Application), due)
	id := addon.Cluster + "/" + addon.Addon
	switch {
	case len(objects) == 0:
	case p.NoWait:
		p.say("warning: the delete hooks of %s are skipped.", id)
	default:
		p.comment("Delete hooks run only for an addon that is deployed.")
		p.code("if { %s; } && hooks_wanted %s; then", deployed, shell.Quote(id))
		p.indented(func() { p.sync(addon.Application, objects, onFailure) })
		p.code("fi")
	}
}
