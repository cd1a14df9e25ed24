package diff

import (
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

type permission struct {
	model.Permission
	// glob is nil for a malformed pattern.
	glob     glob.Glob
	fromFlag bool
	used     bool
}

// permissions are the globs whose deletion is intended.
type permissions []*permission

func newPermissions(compiled Compiled) permissions {
	var all permissions
	for _, entry := range compiled.Fleet.AllowDelete {
		all = append(all, &permission{Permission: entry})
	}
	for _, pattern := range compiled.AllowDelete {
		all = append(all, &permission{Permission: model.Permission{Pattern: pattern}, fromFlag: true})
	}
	for _, each := range all {
		each.glob, _ = compileGlob(each.Pattern)
	}
	return all
}

// compileGlob keeps * within one segment, so that */web cannot reach another
// addon's StatefulSet/web. Alone, it means everything.
func compileGlob(pattern string) (glob.Glob, error) {
	if pattern == "*" {
		pattern = "**"
	}
	return glob.Compile(pattern, '/')
}

// CheckPattern fails for a malformed glob.
func CheckPattern(pattern string) error {
	if _, err := compileGlob(pattern); err != nil {
		return fmt.Errorf("%q is not a valid glob", pattern)
	}
	return nil
}

// allow reports whether the deletion of all the subjects is permitted, and notes which entries had a part in it.
func (p permissions) allow(subjects ...string) bool {
	all := true
	for _, subject := range subjects {
		allowed := false
		for _, each := range p {
			if each.glob != nil && each.glob.Match(subject) {
				each.used, allowed = true, true
			}
		}
		all = all && allowed
	}
	return all
}

// unused warns of the fleet's entries that permit nothing. A flag does not outlive its run.
func (p permissions) unused() []model.Diagnostic {
	var found []model.Diagnostic
	for _, each := range p {
		if each.used || each.fromFlag {
			continue
		}
		diagnostic := model.Diagnostic{
			Rule: "unused-entry", Severity: model.Warning, Position: each.At,
			Message: fmt.Sprintf("allowDelete entry %q permits nothing now, and would let a later deletion through unseen", each.Pattern),
			Hint:    "remove it; an entry has the form <cluster>/<addon> or <cluster>/<addon>/<Kind>/<name>",
		}
		if each.glob == nil {
			diagnostic.Message = fmt.Sprintf("allowDelete entry %q permits nothing: it is not a valid glob", each.Pattern)
		}
		found = append(found, diagnostic)
	}
	return found
}

// emptyIndex lists no file, since delete hooks are left off a folder's list.
const emptyIndex = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n"

// keepDeleteHooks returns the new tree with the delete hooks of each addon whose
// removal is permitted. Argo CD reads them from the branch while it deletes the
// Application, and never finishes if the folder is gone.
func keepDeleteHooks(draft *objects.Draft, baseline, root objects.Hash, permits permissions) (objects.Hash, error) {
	if len(permits) == 0 {
		return root, nil
	}
	gone, err := vanishedAddons(draft, baseline, root)
	if err != nil {
		return root, err
	}
	decoded := newDocuments(draft)
	for _, where := range gone {
		folder := tree.Addon(where.cluster, where.addon)
		files, err := decoded.folder(baseline, folder)
		if err != nil {
			return root, err
		}
		var hooks []objects.Entry
		for entry, object := range files {
			if object.isDeleteHook() {
				hooks = append(hooks, entry)
			}
		}
		if len(hooks) == 0 || !permits.allow(where.subject()) {
			continue
		}
		index := objects.Entry{Name: tree.Index, Mode: filemode.Regular, Hash: draft.Built.Add(objects.Blob([]byte(emptyIndex)))}
		if root, err = draft.Put(root, folder, append(hooks, index)...); err != nil {
			return root, err
		}
	}
	return root, nil
}

// subject is the name by which a glob permits the addon's deletion.
func (p place) subject() string { return p.cluster + "/" + p.addon }

// vanishedAddons returns the addons that have a folder before and none after.
func vanishedAddons(store objects.Store, before, after objects.Hash) ([]place, error) {
	clusters, err := subfolders(store, before, "clusters")
	if err != nil {
		return nil, err
	}
	var gone []place
	for _, cluster := range clusters {
		folder := "clusters/" + cluster + "/addons"
		old, err := subfolders(store, before, folder)
		if err != nil {
			return nil, err
		}
		current, err := subfolders(store, after, folder)
		if err != nil {
			return nil, err
		}
		for _, addon := range old {
			if !slices.Contains(current, addon) {
				gone = append(gone, place{cluster, addon})
			}
		}
	}
	return gone, nil
}
