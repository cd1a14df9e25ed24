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

// SplitList returns the values of a comma-separated annotation.
func SplitList(annotation string) []string {
	var values []string
	for value := range strings.SplitSeq(annotation, ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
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
	argoText, isArgo := object.Annotations[HookAnnotation]
	helmText, isHelm := object.Annotations[HelmHookAnnotation]
	if !isArgo && (!isHelm || helmText == "crd-install") {
		return Phases{Sync: true}
	}
	argo, helm := SplitList(argoText), SplitList(helmText)
	has := func(values []string, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(values, name) })
	}
	return Phases{
		Sync: has(argo, "PreSync", "Sync", "PostSync", "SyncFail") ||
			!has(argo, "Skip") && has(helm, "pre-install", "pre-upgrade", "post-install", "post-upgrade"),
		PreDelete:  has(argo, "PreDelete") || has(helm, "pre-delete"),
		PostDelete: has(argo, "PostDelete") || has(helm, "post-delete"),
		Rollback:   has(helm, "pre-rollback", "post-rollback"),
	}
}
