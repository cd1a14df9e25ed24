package argo

import (
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// MeantKind returns the kind of Argo CD's that an object is meant to be although its
// apiVersion or kind is mistyped, or "". Other projects have kinds of the same names, with other fields.
func MeantKind(object *model.Object) string {
	group := object.Group()
	isForeign := strings.Contains(group, ".") && !strings.Contains(group, "argo") && !suggest.IsSlip(group, Group)
	if isForeign || !strings.HasPrefix(strings.ToLower(object.Kind), "a") {
		return ""
	}
	kind := kindByFields(manifest.Map(object.Body(), "spec"))
	switch {
	case object.Kind == kind && object.APIVersion == APIVersion:
	case object.Kind == kind, suggest.IsSlip(object.Kind, kind):
		return kind
	}
	return ""
}

func kindByFields(spec map[string]any) string {
	switch {
	case spec["destination"] != nil:
		return "Application"
	case spec["generators"] != nil:
		return "ApplicationSet"
	case spec["destinations"] != nil || spec["sourceRepos"] != nil:
		return "AppProject"
	}
	return ""
}
