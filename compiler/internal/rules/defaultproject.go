package rules

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/words"
)

var defaultProject = rule{
	id: "default-project", severity: model.Error, mandatory: true,
	summary: "`project: default`, or no project",
	doc: "Argo CD creates the `default` project with every right: any source, any cluster, any kind. " +
		"Give the Application a project that admits only what it needs; `garboard scope` prints one.",
	run: func(p *Pass) {
		hint := `declare a project that admits only what it needs, and name it here`
		if names := p.projectNames(); len(names) > 0 {
			hint = "name one of: " + words.List(names)
		}
		message := func(title, project string) string {
			if project == "" {
				return fmt.Sprintf("%s names no project, so it would get the default one, which may deploy anything anywhere", title)
			}
			return fmt.Sprintf("%s uses the default project, which may deploy anything anywhere", title)
		}
		for _, app := range p.Apps {
			if isDefault(app.Project) {
				p.reportApp(app, finding{path: projectPath, message: message(app.title(), app.Project), hint: hint})
			}
		}
		p.eachIdleSet(func(set Item, spec map[string]any, at model.Path) {
			if spec["project"] == "default" {
				p.report(set, finding{path: append(at, "project"), message: message("ApplicationSet "+set.Name, "default"), hint: hint})
			}
		})
		p.eachIdleAddon(func(addon, project string) (string, string) {
			if isDefault(project) {
				return message(addon, project), hint
			}
			return "", ""
		})
	},
}

var projectPath = model.Path{"spec", "project"}

func isDefault(project string) bool { return project == "" || project == "default" }

// projectNames returns the projects that an Application of the user's may name.
func (p *Pass) projectNames() []string {
	var names []string
	for _, project := range p.Projects {
		if !project.Builtin && project.Name != "default" {
			names = append(names, project.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// eachIdleAddon checks the project of each addon that has no Application, as
// when it is on for no cluster. check returns no message for one that is fine.
func (p *Pass) eachIdleAddon(check func(addon, project string) (message, hint string)) {
	if p.Fleet == nil {
		return
	}
	active := map[string]bool{}
	for _, app := range p.Apps {
		active[app.Addon] = true
	}
	for _, addon := range p.Fleet.Declared {
		if active[addon.Name] || addon.Project == nil {
			continue
		}
		if message, hint := check(addon.Name, *addon.Project); message != "" {
			p.collector.Add(model.Diagnostic{Rule: p.rule, Message: message, Hint: hint, Addon: addon.Name, Position: addon.Origin.At("project")})
		}
	}
}
