package argo

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// DiffStrategy is how Argo CD compares an object with the cluster.
type DiffStrategy int

const (
	// ThreeWayDiff goes with client-side apply. It overlooks what the API server adds.
	ThreeWayDiff DiffStrategy = iota
	// StructuredMergeDiff goes with server-side apply. It compares an atomic list as a whole, without defaults.
	StructuredMergeDiff
	// ServerSideDiff asks the API server what an apply would give.
	ServerSideDiff
)

// DiffStrategy returns the strategy for one of an Application's objects.
func (s *Settings) DiffStrategy(application, object *model.Object) DiffStrategy {
	options := SplitList(application.Annotations[CompareOptionsAnnotation])
	isServerSide := s.serverSideDiff || slices.Contains(options, "ServerSideDiff=true")
	switch {
	case isServerSide && !slices.Contains(options, "ServerSideDiff=false"):
		return ServerSideDiff
	case HasOption(application, object, "ServerSideApply=true"):
		return StructuredMergeDiff
	}
	return ThreeWayDiff
}

// ignoreDifference is an entry of an Application's ignoreDifferences, or a customization in argocd-cm.
type ignoreDifference struct {
	GroupKind
	Namespace string `json:"namespace"`
	ignoredFields
}

type ignoredFields struct {
	JSONPointers          []string `json:"jsonPointers"`
	JQPathExpressions     []string `json:"jqPathExpressions"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers"`
}

// Ignored is what Argo CD leaves out when it compares one object.
type Ignored struct{ fields ignoredFields }

// IgnoredIn returns what an Application and the settings together ignore in an object.
func (s *Settings) IgnoredIn(application, object *model.Object) Ignored {
	var own struct {
		Spec struct{ IgnoreDifferences []ignoreDifference }
	}
	_ = json.Unmarshal(application.JSON, &own) // validation reports a field of the wrong type

	var all ignoredFields
	for _, entry := range slices.Concat(own.Spec.IgnoreDifferences, s.ignoreDifferences) {
		isNamed := entry.Name == "" || entry.Name == object.Name
		isInNamespace := entry.Namespace == "" || entry.Namespace == object.Namespace
		if isNamed && isInNamespace && entry.globs(object) {
			all.JSONPointers = append(all.JSONPointers, entry.JSONPointers...)
			all.JQPathExpressions = append(all.JQPathExpressions, entry.JQPathExpressions...)
			all.ManagedFieldsManagers = append(all.ManagedFieldsManagers, entry.ManagedFieldsManagers...)
		}
	}
	if object.Kind == "ClusterRole" && s.ignoreAggregatedRoles {
		all.JSONPointers = append(all.JSONPointers, "/rules")
	}
	if object.Kind == "CustomResourceDefinition" && s.version.IsBefore(ComparesPreserveUnknownFieldsSince) {
		all.JSONPointers = append(all.JSONPointers, "/spec/preserveUnknownFields")
	}
	return Ignored{all}
}

// TrustsManagers reports whether what some controllers write is ignored. Only a cluster could say which fields that is.
func (i Ignored) TrustsManagers() bool { return len(i.fields.ManagedFieldsManagers) > 0 }

// MayCover reports whether a field is ignored. It does not run jq, and gives an expression the benefit of the doubt.
func (i Ignored) MayCover(field model.Path) bool {
	pointer := JSONPointer(field) + "/"
	for _, ignored := range i.fields.JSONPointers {
		if strings.HasPrefix(pointer, ignored+"/") {
			return true
		}
	}
	for _, expression := range i.fields.JQPathExpressions {
		for alternative := range strings.SplitSeq(jqSelect.ReplaceAllString(expression, ""), ",") {
			keys := jqKey.FindAllString(alternative, -1)
			if len(keys) == 0 || slices.Contains(field, keys[len(keys)-1]) {
				return true
			}
		}
	}
	return false
}

var (
	jqSelect = regexp.MustCompile(`select\s*\((?:[^()]|\([^()]*\))*\)`)
	jqKey    = regexp.MustCompile(`[A-Za-z_]\w*`)

	escapePointer = strings.NewReplacer("~", "~0", "/", "~1").Replace
)

// JSONPointer writes a path as ignoreDifferences takes it.
func JSONPointer(field model.Path) string {
	var pointer strings.Builder
	for _, step := range field {
		pointer.WriteString("/" + escapePointer(step))
	}
	return pointer.String()
}
