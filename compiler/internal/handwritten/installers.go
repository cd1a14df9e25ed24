package handwritten

import (
	"path"
	"regexp"
	"slices"

	"github.com/garboard/garboard/internal/argo"
)

// The first projects are often made by what installs Argo CD: Terraform, a script, or a chart that
// is not in the repository and has only its values here.

var (
	installerExtensions = []string{".yaml", ".yml", ".tf", ".tftpl", ".tpl", ".j2", ".sh", ".jsonnet", ".libsonnet"}
	declaresProjects    = anyOf(`AppProject\b`, `rojects"? *[:=]`, `"argocd_project"`, `argocd proj create`)
	commentLine         = regexp.MustCompile(`(?m)^ *#.*`)
	// Other tools have projects too, such as Atlantis.
	aboutArgoCD = regexp.MustCompile(`(?i)argo|AppProject|source_?repos`)
	// nextBlock starts what follows a block of Terraform.
	nextBlock = regexp.MustCompile(`\n(resource|data|module) `)
)

// installersProjects returns the projects that Applications lack, and that a file which lint does not read declares.
func (a *assembly) installersProjects(trees []*appTree) (names []string) {
	lacking := a.lackingProjects()
	if len(lacking) == 0 {
		return nil
	}
	texts := a.installerTexts(trees)
	for _, name := range lacking {
		quoted := regexp.QuoteMeta(name)
		declaration := regexp.MustCompile(`(?m)^[^#\n]*(\bname"? *[:=]|proj create) *["']?` + quoted + `(["',}\s]|$)` +
			`|^ +["']?` + quoted + `["']? *[:=]`)
		if slices.ContainsFunc(texts, declaration.MatchString) {
			names = append(names, name)
		}
	}
	return names
}

func (a *assembly) lackingProjects() (names []string) {
	isKnown := map[string]bool{"": true, "default": true}
	for _, resources := range a.onHub {
		for _, each := range resources {
			if each.Kind == "AppProject" && argo.IsOwnKind(each.Object) {
				isKnown[each.Name] = true
			}
		}
	}
	for _, each := range a.applications {
		if !isKnown[each.Project] {
			isKnown[each.Project] = true
			names = append(names, each.Project)
		}
	}
	return names
}

// installerTexts returns the parts of files that may declare projects for another tool, each from a sign of that.
func (a *assembly) installerTexts(trees []*appTree) (texts []string) {
	used := usedBy(trees)
	top := location{a.Space, a.all[0].top}
	files, _ := listing{a.reader, top}.Files() // what cannot be read declares nothing
	for _, name := range files {
		file := top.join(name).name
		if !slices.Contains(installerExtensions, path.Ext(file)) || used[file] || a.folders.chartOf(file) != "" {
			continue
		}
		text, _ := a.Space.ReadFile(file)
		// A manifest has been judged by itself, and may be one that is left out.
		if isManifestName(file) && argoKind.Match(text) {
			continue
		}
		if declaresProjects.Match(text) && (aboutArgoCD.MatchString(name) || aboutArgoCD.Match(text)) {
			texts = append(texts, partsWithProjects(string(text))...)
		}
	}
	return texts
}

func partsWithProjects(text string) (parts []string) {
	for _, block := range nextBlock.Split(commentLine.ReplaceAllString(text, ""), -1) {
		for _, sign := range declaresProjects {
			if found := sign.FindStringIndex(block); found != nil {
				parts = append(parts, block[found[0]:])
			}
		}
	}
	return parts
}
