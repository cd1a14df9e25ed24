package rules

import (
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var projectSource = rule{
	id:        ruleid.ProjectSource,
	severity:  model.Error,
	mandatory: true,
	summary:   "The AppProject forbids a source",
	doc: "In a fleet, `sourceRepos` also limits where an addon takes charts, bases and URLs from, " +
		"a boundary that rendering would otherwise erase. " +
		"Matching is Argo CD's: `*` stops at a slash and `**` does not, case and `.git` do not matter, " +
		"and a trailing slash does. An Application outside Argo CD's namespace must also match `sourceNamespaces`.",
	cluster: func(p clusterPass) {
		for application, project := range p.governed() {
			checkSources(p, application, project)
			checkSourceNamespace(p, application, project)
		}
	},
}

// sourceQuestion asks whether a project admits a URL, in any of its spellings.
type sourceQuestion struct {
	policy    *argo.Policy
	spellings string
}

func checkSources(p clusterPass, application *deployment.Application, project *deployment.Project) {
	check := func(spellings []string, f finding) {
		question := sourceQuestion{project.Policy, strings.Join(spellings, " ")}
		if p.checker.permittedSources.Get(question, func() bool { return project.Policy.PermitsSource(spellings...) }) {
			return
		}
		f.message = sayf("project %s does not let %s use %s", project.Name, application, spellings[0])
		f.hint, f.notes = explainSource(project, spellings)
		p.reportRefusal(application.Manifest(), project, f)
	}
	for _, path := range argo.SourcePaths(application.Body()) {
		path = append(path, "repoURL")
		if address := manifest.String(application.Body(), path...); address != "" {
			check([]string{address}, finding{path: path})
		}
	}
	for _, source := range application.Upstreams {
		check(argo.Spellings(source.URL), finding{at: source.At})
	}
}

func checkSourceNamespace(p clusterPass, application *deployment.Application, project *deployment.Project) {
	namespace := application.Namespace
	isElsewhere := namespace != "" && project.Namespace != "" && namespace != project.Namespace
	if !isElsewhere || project.Policy.PermitsAppNamespace(namespace) {
		return
	}
	p.reportApplication(application, finding{
		path: model.Path{"metadata", "namespace"},
		message: sayf("project %s is in the namespace %s, and does not admit Applications from %s",
			project.Name, project.Namespace, namespace),
		hint: addTo(project, "sourceNamespaces", strconv.Quote(namespace), "- "+namespace),
	})
}

// explainSource says how to admit a source, and points at an entry that denies it or nearly matches it.
func explainSource(project *deployment.Project, spellings []string) (hint string, notes []model.Note) {
	policy := project.Policy
	address := spellings[0]
	noteOn := func(i int, text string) []model.Note {
		return []model.Note{{Message: text, Position: project.Origin.At("spec", "sourceRepos", strconv.Itoa(i))}}
	}
	for i, entry := range policy.SourceRepos {
		switch {
		case argo.IsDeny(entry) && policy.SourceHits(entry, spellings...):
			return "a deny entry wins over any other; narrow it or remove it", noteOn(i, "denied here")
		case policy.SourceHits(strings.ReplaceAll(entry, "*", "**"), spellings...):
			notes = noteOn(i, "a single * stops at a slash; ** does not")
		case policy.SourceHits(strings.TrimRight(entry, "/"), strings.TrimRight(address, "/")):
			notes = noteOn(i, "this differs by a trailing slash, which Argo CD does not overlook")
		}
	}
	return addTo(project, "sourceRepos", strconv.Quote(address), "- "+strconv.Quote(address)), notes
}
