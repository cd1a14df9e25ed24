package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

var projectSource = rule{
	id: "project-source", severity: model.Error, mandatory: true,
	summary: "The AppProject forbids a source",
	doc: "In a fleet, `sourceRepos` also limits where an addon takes charts, bases and URLs from, a boundary that rendering would otherwise erase. " +
		"Matching is Argo CD's: `*` stops at a slash and `**` does not, case and `.git` do not matter, and a trailing slash does. " +
		"An Application outside Argo CD's namespace must also match `sourceNamespaces`.",
	run: func(p *Pass) {
		permitted := map[*Project]map[string]bool{}
		p.eachGoverned(func(app *App, project *Project) {
			if permitted[project] == nil {
				permitted[project] = map[string]bool{}
			}
			check := func(spellings []string, f finding) {
				key := strings.Join(spellings, " ")
				if permitted[project][key] = permitted[project][key] || project.Policy.PermitsSource(spellings...); !permitted[project][key] {
					f.message = fmt.Sprintf("project %s does not let %s use %s", project.Name, app.title(), spellings[0])
					f.hint, f.notes = explainSource(project, spellings)
					p.reportApp(app, f)
				}
			}
			for _, path := range argo.SourcePaths(app.Body()) {
				path = append(path, "repoURL")
				if address := manifest.String(app.Body(), path...); address != "" {
					check([]string{address}, finding{path: path})
				}
			}
			for _, source := range app.Sources {
				if app.Addon != "" && source.URL != "" {
					check(argo.Spellings(source.URL), finding{at: source.At})
				}
			}
			if app.Namespace != "" && project.Namespace != "" && app.Namespace != project.Namespace && !project.Policy.PermitsAppNamespace(app.Namespace) {
				p.reportApp(app, finding{
					path:    model.Path{"metadata", "namespace"},
					message: fmt.Sprintf("project %s is in the namespace %s, and does not admit Applications from %s", project.Name, project.Namespace, app.Namespace),
					hint:    addTo(project, "sourceNamespaces", strconv.Quote(app.Namespace), "- "+app.Namespace),
				})
			}
		})
	},
}

func explainSource(project *Project, spellings []string) (hint string, notes []model.Note) {
	entries, address := project.Policy.SourceRepos, spellings[0]
	note := func(i int, message string) []model.Note {
		return []model.Note{{Message: message, Position: project.Origin.At("spec", "sourceRepos", strconv.Itoa(i))}}
	}
	if i := slices.IndexFunc(entries, func(entry string) bool { return argo.IsDeny(entry) && project.Policy.SourceHits(entry, spellings...) }); i >= 0 {
		return "a deny entry wins over any other; narrow it or remove it", note(i, "denied here")
	}
	for i, entry := range entries {
		switch {
		case project.Policy.SourceHits(strings.ReplaceAll(entry, "*", "**"), spellings...):
			notes = note(i, "a single * stops at a slash; ** does not")
		case project.Policy.SourceHits(strings.TrimRight(entry, "/"), strings.TrimRight(address, "/")):
			notes = note(i, "this differs by a trailing slash, which Argo CD does not overlook")
		}
	}
	return addTo(project, "sourceRepos", strconv.Quote(address), "- "+strconv.Quote(address)), notes
}
