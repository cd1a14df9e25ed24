package handwritten

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// unreadInput is an entry or an Application whose objects are unknown, since it failed.
type unreadInput struct {
	name    string
	failure diag.Finding
	// text is what the user's own files say about it.
	text []byte
	// isArgoCD is set when it seems to install Argo CD, and isParent when it deploys to Argo CD's namespace.
	isArgoCD, isParent bool
}

// findUnread returns what the inputs that failed may do to projects.
func (a *assembly) findUnread(trees []*appTree) (unread deployment.Unread) {
	for _, input := range a.unreadInputs(trees) {
		note := &model.Note{Message: input.name + " could not be read", Position: input.failure.At}
		// What another repository holds is unknown, unless it is a release of Argo CD.
		isUnknown := input.failure.Unavailable() && !upstreamInput.MatchString(input.failure.Message)
		if unread.GlobalProjects == nil && (globalProjects.Match(input.text) || input.isArgoCD && isUnknown) {
			unread.GlobalProjects = note
		}
		mayHoldProjects := input.isArgoCD || input.isParent || strings.Contains(input.name, "project")
		if unread.Projects == nil && (projectsKey.Match(input.text) || mayHoldProjects && isUnknown) {
			unread.Projects = note
		}
	}
	for _, each := range a.neverApplied {
		for _, resource := range each.resources {
			if resource.Kind == "AppProject" && each.isTemplate() {
				unread.TemplateProjects = append(unread.TemplateProjects, resource.Name)
			}
		}
	}
	unread.TemplateProjects = append(unread.TemplateProjects, a.installersProjects(trees)...)
	return unread
}

var (
	globalProjects = regexp.MustCompile(`(?m)^[^#\n]*globalProjects`)
	projectsKey    = regexp.MustCompile(`(?m)^[^#\n]*(kind"?:\s*["']?AppProject\b|\b(additionalP|p)rojects"?:)`)
	upstreamInput  = regexp.MustCompile(`\bargoproj(-labs)?[/.]|\bchart\b`)
)

func (a *assembly) unreadInputs(trees []*appTree) []unreadInput {
	var inputs []unreadInput
	add := func(input unreadInput, err error) {
		// The fault that hides the most decides.
		faults := diag.All(err)
		input.failure = faults[max(slices.IndexFunc(faults, func(f diag.Finding) bool { return f.Unavailable() }), 0)]
		inputs = append(inputs, input)
	}
	for _, each := range trees {
		if each.err != nil && each.tool != model.Directory {
			text := a.textOf([]string{each.name})
			isArgoCD := namesArgoCD(each.name) || bytes.Contains(text, []byte("argocd-cm"))
			add(unreadInput{name: each.name, text: text, isArgoCD: isArgoCD}, each.err)
		}
		for _, n := range each.nodes {
			if n.err == nil || n.isSet() || len(n.output.Resources) > 0 && len(n.sources) < 2 {
				continue
			}
			input := unreadInput{name: n.String(), isArgoCD: namesArgoCD(n.Name), isParent: n.deploysToArgoCD()}
			input.isArgoCD = input.isArgoCD || slices.ContainsFunc(n.sources, holdsArgoCD)
			if input.isArgoCD || input.isParent {
				input.text = append(a.textOf(n.used), n.JSON...)
			}
			add(input, n.err)
		}
	}
	return inputs
}

// textOf returns some files, with those that a kustomization among them names, and the values of a chart.
func (a *assembly) textOf(names []string) (text []byte) {
	var files []string
	for _, name := range names {
		files = a.folders.withIncludes(name, files)
	}
	for _, name := range files {
		parts := []string{name, path.Join(name, "values.yaml")}
		if a.folders.hasKustomization(name) {
			parts = []string{a.folders.kustomizationIn(name)}
		}
		for _, part := range parts {
			data, _ := a.Space.ReadFile(part) // a folder has no text
			text = append(append(text, manifest.Text(data)...), '\n')
		}
	}
	return text
}

func namesArgoCD(name string) bool {
	return slices.Contains([]string{"argocd", "argo-cd", "openshift-gitops"}, path.Base(name))
}

func holdsArgoCD(source model.Source) bool {
	return namesArgoCD(source.Chart) || namesArgoCD(source.Path)
}
