package runbook

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/shell"
)

func isPreDelete(object *model.Object) bool  { return argo.PhasesOf(object).PreDelete }
func isPostDelete(object *model.Object) bool { return argo.PhasesOf(object).PostDelete }

// runPreDeleteHooks stops the script at a hook that fails, which may be the last backup.
func (p *planner) runPreDeleteHooks(addon doomedAddon) {
	if !slices.ContainsFunc(objectsOf(addon.Application), isPreDelete) {
		return
	}
	p.step("%s: the PreDelete hooks of %s", addon.Cluster, addon.Addon)
	// The cluster knows best: a spoke that was once unreachable has its addons, but no Applications.
	deployed := applicationExists(addon)
	if witnesses := witnessesOf(addon.objects); witnesses != nil {
		deployed = p.anyExists(addon.Cluster, witnesses)
	}
	p.runDeleteHooks(addon, isPreDelete, deployed, fmt.Sprintf(
		` || fail "a PreDelete hook of %s did not succeed, so the teardown stops. Mend it or, to do without it, set GARBOARD_SKIP_HOOKS=${GARBOARD_SKIP_HOOKS:+$GARBOARD_SKIP_HOOKS,}%[1]s."`,
		addon.Cluster+"/"+addon.Addon))
}

func applicationExists(addon doomedAddon) string {
	return onHub + "exists " + contextOf(addon.Hub) + " " + shell.Join(addon.Namespace, applicationKind, addon.Name)
}

// runDeleteHooks runs the hooks that are due, if the shell condition deployed holds.
func (p *planner) runDeleteHooks(addon doomedAddon, due func(*model.Object) bool, deployed, onFailure string) {
	objects, id := filter(objectsOf(addon.Application), due), addon.Cluster+"/"+addon.Addon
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
