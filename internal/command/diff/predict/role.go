package predict

import (
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
)

// role is how an Application treats a file of its folder.
type role int

const (
	// ignored is a file that is absent, excluded, or a hook that no sync runs.
	ignored role = iota
	// skipped is neither applied nor pruned.
	skipped
	// resource is an ordinary object.
	resource
	// hook is created by each sync, and stays until the next.
	hook
	// transientHook is deleted as soon as it has succeeded.
	transientHook
)

func (r role) isHook() bool { return r == hook || r == transientHook }

// persists reports whether the object exists between syncs.
func (r role) persists() bool { return r == resource || r == hook }

// roleOf gives a file's role by its own content, if the Application is not known.
func roleOf(file *hydrated.File, application *spec) role {
	switch {
	case file == nil || !file.Readable() || file.SkipsRendering:
		return ignored
	case application != nil && (application.folder == "" || !application.selects(file)):
		return ignored
	case !argo.IsHook(file.Header):
		return resource
	case !argo.PhasesOf(file.Header).Sync && file.Annotated(argo.HookAnnotation, "Skip"):
		return skipped
	case !argo.PhasesOf(file.Header).Sync:
		return ignored
	case file.Annotated(hookDeletePolicy, "HookSucceeded"), file.Annotated(helmHookDeletePolicy, "hook-succeeded"):
		return transientHook
	}
	return hook
}

const (
	hookDeletePolicy     = "argocd.argoproj.io/hook-delete-policy"
	helmHookDeletePolicy = "helm.sh/hook-delete-policy"
)

// deletedBeforeCreation reports whether a sync deletes a hook's last copy, which is the default policy.
func deletedBeforeCreation(file *hydrated.File) bool {
	annotations := file.Header.Annotations
	return annotations[hookDeletePolicy] == "" && annotations[helmHookDeletePolicy] == "" ||
		file.Annotated(hookDeletePolicy, "BeforeHookCreation") ||
		file.Annotated(helmHookDeletePolicy, "before-hook-creation")
}

func (m *simulation) publishedRole(file *hydrated.File) role {
	if file == nil {
		return ignored
	}
	if owner := m.publishedOwner(file); owner != nil {
		return roleOf(file, owner.specs[0])
	}
	return roleOf(file, nil)
}

func (m *simulation) tipRole(file *hydrated.File) role {
	if file == nil || m.tipOwner(file) == nil {
		return ignored
	}
	return roleOf(file, m.tipOwner(file))
}

// IsResource reports whether a file holds an object that Argo CD applies and prunes, unlike a hook.
func IsResource(file *hydrated.File) bool { return roleOf(file, nil) == resource }
