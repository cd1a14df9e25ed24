package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

var unknownProject = rule{
	id:        ruleid.UnknownProject,
	severity:  model.Error,
	mandatory: true,
	summary:   "An Application names a project that does not exist",
	doc: "Argo CD refuses to sync it. In hand-written files this is a warning " +
		"if the input declares no project at all, or lacks four or more, as they may be kept elsewhere.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			checkProjectExists(p, application)
		}
	},
	hub: func(p hubPass) {
		for _, addon := range p.IdleAddons {
			if !isDefault(addon.Project) && !slices.Contains(p.ProjectNames, addon.Project) {
				p.reportIdle(addon, undeclaredProject(sayf("%s", addon.Name), addon.Project, p.Hub))
			}
		}
	},
}

func checkProjectExists(p clusterPass, application *deployment.Application) {
	name := application.Project
	project := p.Hub.Project(name)
	// The project of garboard's own Applications is not for addons.
	isUsable := project != nil && (!project.Builtin || application.Addon == "")
	if isDefault(name) || isUsable {
		return
	}
	f := undeclaredProject(application, name, p.Hub)
	// Each slip has its own line to mend, and a missing project is declared once.
	if f.correction.Meant == "" && !application.Committed && application.Owner == nil {
		f.cause = name
	}
	switch unread := p.Hub.Unread; {
	case slices.Contains(unread.TemplateProjects, name), unread.Projects != nil && f.correction.Meant == "":
		if p.ignores(application.Manifest().Subject()) {
			return
		}
		p.rule = ruleid.NotChecked
		f.message = sayf("%s names the project %q, which may be declared in what is not checked", application, name)
		f.correction = suggest.Correction{}
		f.hint = ""
		if unread.Projects != nil {
			f.notes = []model.Note{*unread.Projects}
		}
	case len(p.Hub.Projects) == 0, f.cause != "" && lacksManyProjects(p):
		f.severity = model.Warning
		f.hint = "lint the files that hold the AppProjects too, and their rules are checked as well"
	case slices.Contains(p.Hub.ProjectNames, name):
		f = finding{
			path:    projectPath,
			message: sayf("%s names the project %q, which hub %s does not have", application, name, p.Hub.Name),
			hint:    fmt.Sprintf("add %q to the project's hubs", p.Hub.Name),
		}
	}
	p.reportApplication(application, f)
}

// lacksManyProjects reports whether so many projects are not declared that something else must create them.
func lacksManyProjects(p clusterPass) bool {
	const many = 4
	lacking := map[string]bool{}
	for _, application := range p.Applications {
		if name := application.Project; !isDefault(name) && !slices.Contains(p.Hub.ProjectNames, name) {
			lacking[name] = true
		}
	}
	maps.DeleteFunc(lacking, func(name string, _ bool) bool { return suggest.Hint(name, p.Hub.ProjectNames) != "" })
	return len(lacking) >= many
}

func undeclaredProject(who fmt.Stringer, project string, hub *deployment.Hub) finding {
	f := finding{
		path:       projectPath,
		message:    sayf("%s names the project %q, which is not declared", who, project),
		correction: suggest.Correct(project, hub.ProjectNames),
		hint:       "declare it",
	}
	if len(hub.ProjectNames) > 0 {
		f.hint = "declare it, or name one of: " + words.List(hub.ProjectNames)
	}
	return f
}
