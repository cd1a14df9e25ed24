package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// stack gathers the layers of one addon on one cluster.
type stack struct {
	*loader
	where     scope
	addon     *Addon
	resources []model.Layer
	failed    bool
}

// layer applies an addon, its matching overrides and the cluster's, in that order.
func (l *loader) layer(d *definition, spec *addonSpec, matching []int, where scope) *Addon {
	name, cluster := where.addon, where.cluster
	s := &stack{loader: l, where: where, addon: &Addon{
		Name: name, Project: spec.Project, Namespace: cmp.Or(spec.Namespace, name), Needs: spec.Needs, After: spec.After,
		Kustomize: spec.Kustomize, APIs: spec.APIs, Ignore: l.placeIgnores(spec.Ignore, where, d.path...), Origin: l.origin(where, d.path...),
	}}
	if chart := spec.Helm; chart != nil {
		s.addon.Helm = &Helm{Chart: chart.Chart, Repo: chart.Repo, Git: chart.Git, Release: cmp.Or(chart.Release, name), SkipCRDs: chart.SkipCRDs}
		s.addChart("the addon", chart.chartSpec, extend(d.path, "helm"))
	}
	s.addContent("the addon", spec.contentSpec, d.path)
	for _, i := range matching {
		who, path := fmt.Sprintf("the addon's overrides[%d]", i), extend(d.path, "overrides", strconv.Itoa(i))
		s.addChart(who, spec.Overrides[i].chartSpec, path)
		s.addContent(who, spec.Overrides[i].contentSpec, path)
	}
	s.addon.Orphan = s.addon.Orphan || cluster.Orphan
	who, path := "cluster "+cluster.Name, model.Path{"clusters", cluster.Name, "addons", name}
	s.addChart(who, cluster.overrides[name].chartSpec, path)
	s.addContent(who, cluster.overrides[name].contentSpec, path)

	s.checkChart()
	s.addResources(Overlay(s.resources), nil)
	if s.failed {
		return nil
	}
	return s.addon
}

func (s *stack) refuse(at model.Position, hint, format string, args ...any) {
	s.failed = true
	s.report(s.where.label(diag.Finding{At: at, Hint: hint, Message: fmt.Sprintf(format, args...)}, nil))
}

func (s *stack) at(path model.Path, steps ...string) model.Origin {
	return s.origin(s.where, extend(path, steps...)...)
}

func (s *stack) addChart(who string, spec chartSpec, path model.Path) {
	chart := s.addon.Helm
	if chart == nil {
		for field, set := range map[string]bool{"version": spec.Version != "", "values": spec.Values != nil, "valuesFiles": spec.ValuesFiles != nil} {
			if set {
				s.refuse(s.at(path, field).At(), "change its objects with params, resources or patches", "%s has no Helm chart, so %s has no effect", s.addon.Name, field)
			}
		}
		return
	}
	if spec.Version != "" || chart.VersionOrigin.Locate == nil {
		chart.Version, chart.VersionOrigin = spec.Version, s.at(path, "version")
	}
	for i, file := range spec.ValuesFiles {
		layer, err := s.valuesFile(file.Path)
		if err == nil {
			chart.Values = append(chart.Values, layer)
		} else if !file.Optional || !isNotExist(err) {
			s.failed = true
			s.reportFaults(err, s.at(path, "valuesFiles", strconv.Itoa(i)).At(), s.where.subject(nil))
		}
	}
	if spec.Values != nil {
		chart.Values = append(chart.Values, model.Layer{Name: who, Values: spec.Values, Origin: s.at(path, "values")})
	}
}

func (s *stack) checkChart() {
	chart := s.addon.Helm
	if chart == nil {
		return
	}
	switch _, inexact := semver.StrictNewVersion(strings.TrimPrefix(chart.Version, "v")); {
	case chart.Repo != "" && chart.Git != "":
		s.refuse(s.addon.Origin.At("helm", "git"), "keep one of them", "a chart comes from either repo or git, not both")
	case hasCredentials(chart.Repo + chart.Git):
		s.refuse(s.addon.Origin.At("helm"), "log in with `helm repo add` or `helm registry login` instead", "the chart's URL holds a password")
	case chart.Repo != "" && inexact != nil:
		s.refuse(chart.VersionOrigin.At(), `write one release, such as version: "1.2.3"`, "a chart from a repository needs an exact version, not %q", chart.Version)
	case chart.Git != "" && chart.Version == "":
		s.refuse(chart.VersionOrigin.At(), "set version to a tag or commit", "a chart from git needs a version")
	case chart.Repo+chart.Git == "" && chart.Version != "":
		s.refuse(chart.VersionOrigin.At(), "add repo or git to the addon's helm, or remove version", "%s is a chart in the fleet, so version has no effect", chart.Chart)
	}
}

func (s *stack) addContent(who string, spec contentSpec, path model.Path) {
	for i, manifests := range spec.Manifests {
		manifests.Origin = s.at(path, "manifests", strconv.Itoa(i))
		s.addon.Manifests = append(s.addon.Manifests, manifests)
	}
	for i, patch := range spec.Patches {
		s.addPatch(patch, s.at(path, "patches", strconv.Itoa(i)))
	}
	if spec.Resources != nil {
		s.resources = append(s.resources, model.Layer{Name: who, Values: spec.Resources, Origin: s.at(path, "resources")})
	}
	if spec.Application != nil {
		s.addon.Application = append(s.addon.Application, model.Layer{Name: who, Values: spec.Application, Origin: s.at(path, "application")})
	}
	if spec.OnRemove != "" {
		s.addon.Orphan = spec.OnRemove == "orphan"
	}
}

func (s *stack) addPatch(spec patchSpec, origin model.Origin) {
	patch := Patch{Target: spec.Target, Text: spec.Patch, Optional: spec.Optional, Origin: origin}
	var text string
	switch {
	case (spec.Path == "") == (spec.Patch == nil):
		s.refuse(origin.At(), "", "a patch needs exactly one of patch and path")
	case spec.Path != "":
		data, err := s.space.ReadFile(spec.Path)
		if err != nil {
			s.failed = true
			s.report(s.where.label(diag.Finding{Rule: ruleid.Render, At: origin.At("path"), Message: err.Error()}, nil))
		}
		patch.Text = manifest.Text(data)
	case json.Unmarshal(spec.Patch, &text) == nil:
		patch.Text = []byte(text)
	}
	s.addon.Patches = append(s.addon.Patches, patch)
}
