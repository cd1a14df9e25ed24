package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

var defaultProject = rule{
	id:        ruleid.DefaultProject,
	severity:  model.Error,
	mandatory: true,
	summary:   "`project: default`, or no project",
	doc: "Argo CD creates the `default` project with every right: any source, any cluster, any kind. " +
		"Give the Application a project that admits only what it needs; `garboard scope` prints one.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			if isDefault(application.Project) {
				p.reportApplication(application, usesDefaultProject(application, application.Project, p.Hub))
			}
		}
		for _, set := range p.IdleSets() {
			path := templatePath("project")
			if manifest.String(set.Body(), path...) == "default" {
				f := usesDefaultProject(sayf("ApplicationSet %s", set.Name), "default", p.Hub)
				f.path = path
				p.report(set, f)
			}
		}
	},
	hub: func(p hubPass) {
		for _, addon := range p.IdleAddons {
			if isDefault(addon.Project) {
				p.reportIdle(addon, usesDefaultProject(sayf("%s", addon.Name), addon.Project, p.Hub))
			}
		}
	},
}

// templatePath leads to a field in the spec of an ApplicationSet's template. What
// that says without parameters is certain, even if the set gives no Application.
func templatePath(field ...string) model.Path {
	return append(model.Path{"spec", "template", "spec"}, field...)
}

func usesDefaultProject(who fmt.Stringer, project string, hub *deployment.Hub) finding {
	const danger = "which may deploy anything anywhere"
	f := finding{
		path:    projectPath,
		message: sayf("%s uses the default project, %s", who, danger),
		hint:    "declare a project that admits only what it needs, and name it here",
	}
	if project == "" {
		f.message = sayf("%s names no project, so it would get the default one, %s", who, danger)
	}
	if len(hub.ProjectNames) > 0 {
		f.hint = "name one of: " + words.List(hub.ProjectNames)
	}
	return f
}
