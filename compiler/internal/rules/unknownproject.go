package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

var unknownProject = rule{
	id: "unknown-project", severity: model.Error, mandatory: true,
	summary: "An Application names a project that does not exist",
	doc:     "Argo CD refuses to sync it. In hand-written files this is a warning if the input declares no project at all, as they may be kept elsewhere.",
	run: func(p *Pass) {
		names := p.projectNames()
		describe := func(title, project string) (message, hint string) {
			if hint = "declare it"; len(names) > 0 {
				hint = "declare it, or name one of: " + words.List(names)
			}
			return fmt.Sprintf("%s names the project %q, which is not declared", title, project), cmp.Or(suggest.Hint(project, names), hint)
		}
		for _, app := range p.Apps {
			project := p.projects[projectKey{app.Hub, app.Project}]
			if isDefault(app.Project) || project != nil && (!project.Builtin || app.Addon == "") {
				continue
			}
			f := finding{path: projectPath}
			f.message, f.hint = describe(app.title(), app.Project)
			switch {
			case len(p.Projects) == 0 && p.Fleet == nil:
				f.severity, f.hint = model.Warning, "lint the files that hold the AppProjects too, and their rules are checked as well"
			case slices.Contains(names, app.Project):
				f.message = fmt.Sprintf("%s names the project %q, which hub %s does not have", app.title(), app.Project, app.Hub)
				f.hint = fmt.Sprintf("add %q to the project's hubs", app.Hub)
			}
			p.reportApp(app, f)
		}
		p.eachIdleAddon(func(addon, project string) (string, string) {
			if isDefault(project) || slices.Contains(names, project) {
				return "", ""
			}
			return describe(addon, project)
		})
	},
}
