package reference

import (
	"bytes"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// This file holds the reasons to think that what the input lacks will exist all the same.

// AddUnseen records that an Application deploys more to a namespace than the index holds.
func (x *Index) AddUnseen(namespace string) {
	if !slices.Contains(x.unseen, namespace) {
		x.unseen = append(x.unseen, namespace)
	}
}

// isUnseen reports whether a namespace or, for "", the cluster gets objects that the index lacks.
func (x *Index) isUnseen(namespace string) bool {
	return slices.Contains(x.unseen, namespace) || namespace == "" && len(x.unseen) > 0
}

func (x *Index) mayComeFromElsewhere(d Dangling) bool {
	if x.isUnseen(d.To.Namespace) || x.isWrittenAtRunTime(d) {
		return true
	}
	// An operator names what it makes after the custom resource, or as that says.
	return slices.ContainsFunc(x.Entries, func(other *Entry) bool {
		if other == d.Entry || other.Namespace != d.To.Namespace || !isOperated(other) || other.names(d.To) {
			return false
		}
		return strings.Contains(d.To.Name, other.Name) || bytes.Contains(other.JSON, []byte(`"`+d.To.Name+`"`))
	})
}

// isOperated reports whether an entry is a custom resource for which an operator may create anything.
func isOperated(entry *Entry) bool {
	if _, isBuiltin := kube.Builtin(entry.Group(), entry.Kind); isBuiltin {
		return false
	}
	return !slices.Contains(passiveGroups, entry.Group()) && !slices.Contains(passiveKinds, kube.KindOf(entry.Object))
}

// isWrittenAtRunTime reports whether a Job or controller seems to write a Secret or ConfigMap.
func (x *Index) isWrittenAtRunTime(d Dangling) bool {
	if d.To.GroupKind != secret && d.To.GroupKind != configMap {
		return false
	}
	resource := strings.ToLower(d.To.Kind) + "s"
	isGranted := false
	isMentioned := false
	for _, other := range x.Entries {
		if other.Namespace != d.To.Namespace && other.Application != d.Entry.Application {
			continue
		}
		anyName, names := writeRights(other, resource)
		if slices.Contains(names, d.To.Name) {
			return true
		}
		isGranted = isGranted || anyName
		isMentioned = isMentioned || mentions(other, d.To.Name)
	}
	return isGranted && isMentioned
}

// writeRights says whether an entry is a role that may change any object of a resource, and which it may by name.
func writeRights(entry *Entry, resource string) (anyName bool, names []string) {
	if kube.KindOf(entry.Object) != role && kube.KindOf(entry.Object) != clusterRole {
		return false, nil
	}
	for _, rule := range manifest.List(entry.Body(), "rules") {
		has := func(field string, wanted ...string) bool {
			isWanted := func(value string) bool { return value == "*" || slices.Contains(wanted, value) }
			return slices.ContainsFunc(manifest.Strings(rule, field), isWanted)
		}
		if has("apiGroups", "") && has("resources", resource) && has("verbs", "create", "update", "patch") {
			only := manifest.Strings(rule, "resourceNames")
			anyName = anyName || only == nil
			names = append(names, only...)
		}
	}
	return anyName, names
}

// mentions reports whether an entry tells a program a name: in a command, a variable or a file.
func mentions(entry *Entry, name string) bool {
	isConfigMap := kube.KindOf(entry.Object) == configMap
	if !isConfigMap && !kube.RunsPods(entry.Object) || !bytes.Contains(entry.JSON, []byte(name)) {
		return false
	}
	texts := allStringsAt(entry.Body(), "data.*")
	for _, template := range kube.RawPodTemplates(entry.Object) {
		spec := template.Body["spec"]
		containers := slices.Concat(manifest.List(spec, "initContainers"), manifest.List(spec, "containers"))
		for _, container := range containers {
			texts = append(texts, allStringsAt(container, "command.*", "args.*", "env.*.value")...)
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, name) })
}

// mayBeLabelledElsewhere reports whether what a selection seeks may come from an operator, or label itself.
func (x *Index) mayBeLabelledElsewhere(entry *Entry, selection Selection) bool {
	if x.isUnseen(entry.Namespace) || slices.ContainsFunc(selection.Namespaces, x.isUnseen) {
		return true
	}
	written := selection.Selector.String()
	return slices.ContainsFunc(x.Entries, func(other *Entry) bool {
		isOwn := other.Application == entry.Application
		if !isOwn && !selection.reaches(entry.Namespace, other.Namespace) {
			return false
		}
		makesPods := isOperated(other) || kube.KindOf(other.Object) == gateway
		return makesPods && (isOwn || strings.Contains(written, other.Name))
	})
}

// mayGainLabels reports whether pods are labelled as they run: by a Rollout, or by themselves, as leaders are.
func (x *Index) mayGainLabels(pods *Entry) bool {
	return slices.ContainsFunc(x.Entries, func(other *Entry) bool {
		if other.Application != pods.Application {
			return false
		}
		anyName, names := writeRights(other, "pods")
		return anyName || names != nil || kube.KindOf(other.Object) == rollout
	})
}

// unseenBy returns the namespace to which an entry, if it is an Application, deploys.
func unseenBy(entry *Entry) (string, bool) {
	if entry.Kind != "Application" || !argo.IsOwnKind(entry.Object) || entry.Generated {
		return "", false
	}
	return argo.ReadDestination(entry.Body()).Namespace, true
}
