package rules

import (
	"fmt"
	"iter"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// This file holds what the rules about projects share.

var projectPath = model.Path{"spec", "project"}

func isDefault(project string) bool { return project == "" || project == "default" }

// governed yields the Applications whose project is known, each with that project.
func (p clusterPass) governed() iter.Seq2[*deployment.Application, *deployment.Project] {
	return func(yield func(*deployment.Application, *deployment.Project) bool) {
		for _, application := range p.Applications {
			project := p.Hub.Project(application.Project)
			if project != nil && project.Policy != nil && !yield(application, project) {
				return
			}
		}
	}
}

// reportRefusal reports what a project does not admit. That is unproven while a global project may add to its rights.
func (p clusterPass) reportRefusal(item deployment.Item, project *deployment.Project, f finding) {
	unread := p.Hub.Unread.GlobalProjects
	if unread == nil {
		if item.IsManifest() && item.Application.Set != nil {
			// One line of a template is at fault, whichever namespace it gives each Application.
			f.cause = fmt.Sprint(item.Origin.At(f.path...), project.Name, f.message.format)
		}
		p.report(item, f)
		return
	}
	if p.ignores(item.Subject()) {
		return
	}
	pass{p.checker, ruleid.NotChecked}.reportApplication(item.Application, finding{
		at: project.Origin.At("metadata", "name"),
		message: sayf("project %s does not itself admit all that %s needs, but Argo CD's settings are unknown, "+
			"and a global project may", project.Name, item.Application),
		notes: []model.Note{*unread, {Message: f.message.String()}},
		hint:  "make that input readable, and the project is checked",
	})
}

// reportIdle reports a finding about the project of an addon that nothing deploys.
func (p hubPass) reportIdle(addon deployment.IdleAddon, f finding) {
	f.at = addon.Origin.At("project")
	p.reportOn(deployment.Subject{Subject: diag.Subject{Addon: addon.Name}}, f)
}

// addTo returns a hint that says which entry to add to a list of a project, in the project's own language.
func addTo(project *deployment.Project, list, inCUE, inYAML string) string {
	if project.Builtin {
		return "garboard generates this project, and it cannot be widened"
	}
	at := project.Origin.At("spec", list)
	at.Column = 0
	entry := inYAML
	if strings.HasSuffix(at.File, ".cue") {
		entry = inCUE
	}
	return fmt.Sprintf("add to %s at %s  %s", list, at, entry)
}
