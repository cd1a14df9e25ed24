package argo

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Settings is the part of an Argo CD's configuration that decides what it applies, compares and calls healthy.
type Settings struct {
	// Found is set when its argocd-cm is among the objects that were read.
	Found bool
	// Unreadable is set when the input configures Argo CD in a source that could not be rendered.
	Unreadable bool
	// HasHelmPlugin is set when Helm may read values through a plugin, as with helm-secrets.
	HasHelmPlugin bool
	// Filters holds one for each copy of argocd-cm that has exclusions or inclusions.
	Filters []ResourceFilter

	version               Version
	serverSideDiff        bool
	trackingMethod        string
	ignoreAggregatedRoles bool
	ignoreDifferences     []ignoreDifference
	healthChecks          []GroupKind
}

// ReadSettings reads the objects that configure one Argo CD, and passes over all others. Of several
// copies, as patches are, each counts. If version is unknown, the controller's image may give it.
func ReadSettings(resources []model.Resource, version Version) *Settings {
	s := &Settings{version: version}
	for _, resource := range resources {
		switch {
		case resource.Kind == "ConfigMap" && (resource.Name == "argocd-cm" || resource.Name == "argocd-cmd-params-cm"):
			s.Found = s.Found || resource.Name == "argocd-cm"
			s.readKeys(manifest.StringMap(resource.Body(), "data"), resource.Origin, model.Path{"data"})
		case resource.Kind == "ArgoCD" && resource.Group() == Group:
			s.Found = true
			s.readOperatorSpec(resource)
			s.readControllerFlags(resource.Object)
		case IsController(resource.Object):
			s.version = cmp.Or(s.version, ControllerVersion(resource.Object))
			s.readControllerFlags(resource.Object)
		}
	}
	return s
}

func (s *Settings) readControllerFlags(object *model.Object) {
	for _, text := range []string{"--server-side-diff-enabled", `_SERVER_SIDE_DIFF","value":"true"`} {
		s.serverSideDiff = s.serverSideDiff || bytes.Contains(object.JSON, []byte(text))
	}
}

// readKeys reads a ConfigMap's data, which is at a path. A value that Argo CD could not parse counts as absent.
func (s *Settings) readKeys(data map[string]string, origin model.Origin, path model.Path) {
	s.serverSideDiff = s.serverSideDiff || data["controller.diff.server.side"] == "true"
	s.trackingMethod = cmp.Or(data["application.resourceTrackingMethod"], s.trackingMethod)
	s.HasHelmPlugin = s.HasHelmPlugin || data["helm.valuesFileSchemes"] != ""
	s.readFilter(data, "resource.exclusions", "resource.inclusions", origin, path)

	var compareOptions struct{ IgnoreAggregatedRoles bool }
	_ = yaml.Unmarshal([]byte(data["resource.compareoptions"]), &compareOptions)
	s.ignoreAggregatedRoles = s.ignoreAggregatedRoles || compareOptions.IgnoreAggregatedRoles

	var legacy map[string]map[string]any
	_ = yaml.Unmarshal([]byte(data["resource.customizations"]), &legacy)
	for kind, customization := range legacy {
		s.customize("ignoreDifferences", splitKind(kind, "/"), manifest.String(customization, "ignoreDifferences"))
		s.customize("health", splitKind(kind, "/"), manifest.String(customization, "health.lua"))
	}
	for key, value := range data {
		if rest, isCustomization := strings.CutPrefix(key, "resource.customizations."); isCustomization {
			aspect, kind, _ := strings.Cut(rest, ".")
			s.customize(aspect, splitKind(kind, "_"), value)
		}
	}
}

// splitKind reads the name of a customization: a group and a kind, a kind of the core group, or "all".
func splitKind(text, separator string) GroupKind {
	if text == "all" {
		return GroupKind{Group: "*", Kind: "*"}
	}
	if group, kind, hasGroup := strings.Cut(text, separator); hasGroup {
		return GroupKind{Group: group, Kind: kind}
	}
	return GroupKind{Kind: text}
}

func (s *Settings) customize(aspect string, kind GroupKind, value string) {
	switch {
	case value == "":
	case aspect == "health":
		s.healthChecks = append(s.healthChecks, kind)
	case aspect == "ignoreDifferences":
		var fields ignoredFields
		_ = yaml.Unmarshal([]byte(value), &fields)
		s.ignoreDifferences = append(s.ignoreDifferences, ignoreDifference{GroupKind: kind, ignoredFields: fields})
	}
}

// readOperatorSpec reads the resource from which the Argo CD operator writes those ConfigMaps.
func (s *Settings) readOperatorSpec(resource model.Resource) {
	spec := manifest.Map(resource.Body(), "spec")
	for _, field := range []string{"extraConfig", "cmdParams"} {
		s.readKeys(manifest.StringMap(spec, field), resource.Origin, model.Path{"spec", field})
	}
	fields := manifest.StringMap(spec)
	s.trackingMethod = cmp.Or(fields["resourceTrackingMethod"], s.trackingMethod)
	s.readFilter(fields, "resourceExclusions", "resourceInclusions", resource.Origin, model.Path{"spec"})

	var operator struct {
		Spec struct {
			ResourceHealthChecks      []GroupKind
			ResourceIgnoreDifferences struct {
				All                 ignoredFields
				ResourceIdentifiers []struct {
					GroupKind
					Customization ignoredFields
				}
			}
		}
	}
	_ = yaml.Unmarshal(resource.JSON, &operator)
	s.healthChecks = append(s.healthChecks, operator.Spec.ResourceHealthChecks...)
	ignored := operator.Spec.ResourceIgnoreDifferences
	s.ignoreDifferences = append(s.ignoreDifferences,
		ignoreDifference{GroupKind: GroupKind{Group: "*", Kind: "*"}, ignoredFields: ignored.All})
	for _, each := range ignored.ResourceIdentifiers {
		s.ignoreDifferences = append(s.ignoreDifferences,
			ignoreDifference{GroupKind: each.GroupKind, ignoredFields: each.Customization})
	}
}

// LabelsObject reports whether Argo CD adds its tracking label to an object.
func (s *Settings) LabelsObject(object *model.Object) bool {
	byDefault := s.trackingMethod == "" && s.version.IsBefore(AnnotationTrackingSince)
	return (byDefault || strings.Contains(s.trackingMethod, "label")) && object.Kind != "CustomResourceDefinition"
}

// HasHealthCheck reports whether a script replaces Argo CD's own health check of an object.
func (s *Settings) HasHealthCheck(object *model.Object) bool {
	return slices.ContainsFunc(s.healthChecks, func(kind GroupKind) bool { return kind.globs(object) })
}

// globs reports whether the group and kind, as patterns, match an object.
func (k GroupKind) globs(object *model.Object) bool {
	return matchesGlob(k.Kind, object.Kind) && matchesGlob(k.Group, object.Group())
}

func matchesGlob(pattern, value string) bool {
	if !strings.ContainsAny(pattern, `*?[{\`) {
		return pattern == value
	}
	compiled, err := glob.Compile(pattern)
	return err == nil && MatchGlob(compiled, value)
}
