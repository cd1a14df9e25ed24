// Package setup holds the files that put garboard into a fleet's hooks and CI.
package setup

import (
	"cmp"
	"embed"
	"io/fs"
	"maps"
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

//go:embed *.yaml *.yml github azure handwritten
var files embed.FS

// These stand in the files, until Options replaces them.
const (
	DefaultRepo    = "https://github.com/garboard/garboard"
	PlaceholderRef = "REPLACE_WITH_COMMIT"
	DefaultBranch  = "main"

	defaultAction = "garboard/garboard"
)

// Options say which garboard the files run, and where. Each method returns
// content by its slash path from the top of the fleet's repository.
type Options struct {
	// Repo is the git URL of garboard, and Ref a commit or tag in it. Neither may need quoting in a shell.
	Repo, Ref string
	// Action is that repository as a GitHub workflow names it: OWNER/NAME.
	Action string
	// Branch is the fleet's default branch, for the services that cannot look it up.
	Branch string
	// HandWritten picks the files that lint and diff a repository with no fleet. Azure and Bitbucket have none.
	HandWritten bool
}

// PreCommit returns the configuration for pre-commit.
func (o Options) PreCommit() map[string]string { return o.fill("pre-commit-config.yaml", ".") }

// GitHub returns the workflows that gate, comment, roll out and propose upgrades.
func (o Options) GitHub() map[string]string { return o.fill("github/*", ".github/workflows/") }

// GitLab returns a pipeline that gates, diffs and rolls out.
func (o Options) GitLab() map[string]string { return o.fill("gitlab-ci.yml", ".") }

// Bitbucket returns the same pipeline for Bitbucket Cloud.
func (o Options) Bitbucket() map[string]string { return o.fill("bitbucket-pipelines.yml", "") }

// Azure returns the same pipeline for Azure DevOps.
func (o Options) Azure() map[string]string {
	content := o.fill("azure-pipelines.yml", "")
	maps.Copy(content, o.fill("azure/*", ".azure-pipelines/"))
	return content
}

// PreCommit is Options.PreCommit for a tag or commit of DefaultRepo.
func PreCommit(ref string) map[string]string { return Options{Ref: ref}.PreCommit() }

// GitHub is Options.GitHub for a tag or commit of DefaultRepo.
func GitHub(ref string) map[string]string { return Options{Ref: ref}.GitHub() }

// GitLab is Options.GitLab for a tag or commit of DefaultRepo.
func GitLab(ref string) map[string]string { return Options{Ref: ref}.GitLab() }

func (o Options) fill(pattern, prefix string) map[string]string {
	ref := cmp.Or(o.Ref, PlaceholderRef)
	branch := cmp.Or(o.Branch, DefaultBranch)
	// A commit's hash can look like a number.
	scalarRef, _ := yaml.Marshal(ref)
	replacer := strings.NewReplacer(
		DefaultRepo, cmp.Or(o.Repo, DefaultRepo),
		defaultAction+"@"+PlaceholderRef, cmp.Or(o.Action, defaultAction)+"@"+ref,
		"rev: "+PlaceholderRef+"\n", "rev: "+string(scalarRef),
		PlaceholderRef, ref,
		strconv.Quote(DefaultBranch), strconv.Quote(branch),
		strconv.Quote("refs/heads/"+DefaultBranch), strconv.Quote("refs/heads/"+branch),
	)

	if o.HandWritten {
		pattern = "handwritten/" + pattern
	}
	names, _ := fs.Glob(files, pattern)
	content := map[string]string{}
	for _, name := range names {
		text, _ := files.ReadFile(name)
		content[prefix+path.Base(name)] = replacer.Replace(string(text))
	}
	return content
}
