package argo

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// The annotations that name an object's hooks.
const (
	HookAnnotation     = "argocd.argoproj.io/hook"
	HelmHookAnnotation = "helm.sh/hook"
)

// The annotations that say when a hook is deleted.
const (
	DeletePolicyAnnotation     = "argocd.argoproj.io/hook-delete-policy"
	HelmDeletePolicyAnnotation = "helm.sh/hook-delete-policy"
)

// SplitList returns the values of a comma-separated annotation.
func SplitList(annotation string) []string {
	var values []string
	for value := range strings.SplitSeq(annotation, ",") {
		value = strings.TrimSpace(value)
		if value != "" {
			values = append(values, value)
		}
	}
	return values
}

// IsHook reports whether a hook annotation keeps Argo CD from applying and pruning an object as it does ordinary
// ones. That includes the hooks that it never runs, such as Skip and Helm's tests.
func IsHook(object *model.Object) bool {
	_, isArgoHook := object.Annotations[HookAnnotation]
	helmEvents, isHelmHook := object.Annotations[HelmHookAnnotation]
	return isArgoHook || isHelmHook && helmEvents != "crd-install"
}

// SyncPhase is one part of a sync.
type SyncPhase int

// The phases are numbered in the order in which they run.
const (
	PreSync SyncPhase = iota
	Sync
	PostSync
	SyncFail
)

// hookNames gives the names that Argo CD and Helm have for the hooks of each phase.
var hookNames = [...]struct {
	argo string
	helm []string
}{
	PreSync:  {"PreSync", []string{"pre-install", "pre-upgrade"}},
	Sync:     {"Sync", nil},
	PostSync: {"PostSync", []string{"post-install", "post-upgrade"}},
	SyncFail: {"SyncFail", nil},
}

// String returns the name that a hook annotation gives the phase.
func (p SyncPhase) String() string { return hookNames[p].argo }

// SyncPhasesOf returns the phases of a sync in which Argo CD applies an object, earliest first.
func SyncPhasesOf(object *model.Object) []SyncPhase {
	if !IsHook(object) {
		return []SyncPhase{Sync}
	}
	argoHooks, helmHooks := hooksOf(object)

	var fromArgo, fromHelm []SyncPhase
	for phase, names := range hookNames {
		if slices.Contains(argoHooks, names.argo) {
			fromArgo = append(fromArgo, SyncPhase(phase))
		}
		if containsAny(helmHooks, names.helm...) {
			fromHelm = append(fromHelm, SyncPhase(phase))
		}
	}

	// Argo CD falls back on Helm's annotation only if its own says nothing about syncs.
	if fromArgo != nil || slices.Contains(argoHooks, "Skip") {
		return fromArgo
	}
	return fromHelm
}

// Phases says when Argo CD applies an object.
type Phases struct {
	// Sync covers ordinary objects, and the hooks that run in a sync.
	Sync, PreDelete, PostDelete bool
	// Rollback marks one of Helm's rollback hooks, which Argo CD never runs.
	Rollback bool
}

// Applied reports whether Argo CD ever applies the object.
func (p Phases) Applied() bool { return p.Sync || p.PreDelete || p.PostDelete }

// PhasesOf returns an object's phases.
func PhasesOf(object *model.Object) Phases {
	if !IsHook(object) {
		return Phases{Sync: true}
	}
	argoHooks, helmHooks := hooksOf(object)
	return Phases{
		Sync:       len(SyncPhasesOf(object)) > 0,
		PreDelete:  slices.Contains(argoHooks, "PreDelete") || slices.Contains(helmHooks, "pre-delete"),
		PostDelete: slices.Contains(argoHooks, "PostDelete") || slices.Contains(helmHooks, "post-delete"),
		Rollback:   containsAny(helmHooks, "pre-rollback", "post-rollback"),
	}
}

// IsDeletedByEverySync reports whether an object is a hook that each full sync deletes, before or after it runs.
func IsDeletedByEverySync(object *model.Object) bool {
	if !IsHook(object) || firstPhase(object) == SyncFail || !PhasesOf(object).Sync {
		return false
	}
	policies := SplitList(object.Annotations[DeletePolicyAnnotation])
	policies = append(policies, SplitList(object.Annotations[HelmDeletePolicyAnnotation])...)
	return !containsAny(policies, "HookFailed", "hook-failed") ||
		containsAny(policies, "BeforeHookCreation", "before-hook-creation", "HookSucceeded", "hook-succeeded")
}

func hooksOf(object *model.Object) (argoHooks, helmHooks []string) {
	return SplitList(object.Annotations[HookAnnotation]), SplitList(object.Annotations[HelmHookAnnotation])
}

func containsAny(values []string, wanted ...string) bool {
	return slices.ContainsFunc(wanted, func(value string) bool { return slices.Contains(values, value) })
}
