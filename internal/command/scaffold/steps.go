package scaffold

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/garboard/garboard/internal/shell"
)

// report says what was written, and what to do next.
func (f newFleet) report(written []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Wrote the %s preset:\n  %s\n\nNext:\n", f.Preset, strings.Join(written, "\n  "))
	for i, step := range f.nextSteps() {
		fmt.Fprintf(&text, "  %d. %s\n", i+1, step)
	}
	return text.String()
}

func (f newFleet) nextSteps() []string {
	var steps []string
	if f.checkout == nil {
		steps = append(steps, "git init --initial-branch "+f.branch+", and add your repository as the remote origin.")
	}
	if f.Repo == "" {
		steps = append(steps, "Set fleet.repo in fleet.cue: it is a placeholder.")
	}
	if f.CI != "none" {
		steps = append(steps, f.automationSteps()...)
	}

	publish := "garboard publish --push"
	if f.Preset == "eks" {
		publish += " --all-stages"
		steps = append(steps, "Replace the placeholders in clusters/ and terraform/.")
	}
	// A host makes the first branch that it gets the default, which must not be the hydrated one.
	remote := cmp.Or(f.remote.Name, "origin")
	push := "Commit, then: git push --set-upstream " + shell.Quote(remote) + " " + shell.Quote(f.branch)
	if f.checkout != nil && f.checkout.Head() != f.branch {
		push = "Commit, push, and merge into " + f.branch + "."
	}
	steps = append(steps, "garboard compile", push, publish)
	if f.Preset == "lab" {
		steps = append(steps, `for name in mgmt dev prd; do kind create cluster --name "$name"; done`)
	}
	return append(steps, "garboard bootstrap mgmt > mgmt.sh, then read and run it. Likewise for dev and prd.")
}

func (f newFleet) isBelowTop() bool {
	resolved, _ := filepath.EvalSymlinks(f.Dir)
	return f.checkout != nil && resolved != f.checkout.Top
}

func (f newFleet) automationSteps() []string {
	steps := f.Garboard.steps()
	if f.isBelowTop() {
		const move = "Move the hook and CI files to the top of the repository, and point garboard here with -C."
		steps = append(steps, move)
	}
	service := f.service()
	fetchesWithGit := service == gitLab || service == azure || service == bitbucket
	if fetchesWithGit && parseGitURL(f.Garboard.Repo).Scheme == "ssh" {
		steps = append(steps, "Give the jobs an SSH key for garboard's repository, or name its HTTPS URL instead.")
	}
	switch service {
	case gitHub:
		if home := f.home(); f.CI == "auto" && home.Host != "" && serviceAt(home) == "" {
			steps = append(steps, "The CI files are GitHub's. If "+home.Hostname()+" is another service, --ci chooses.")
		}
	case bitbucketDataCenter:
		steps = append(steps, "Bitbucket Data Center has no pipelines: docs/ci.md says what your own CI must run.")
	case gitLab:
		steps = append(steps, "Add the token that the top of .gitlab-ci.yml describes.")
	case azure:
		steps = append(steps, "Create the pipeline and its branch policy, as the top of azure-pipelines.yml says.")
	case bitbucket:
		steps = append(steps, "Enable Pipelines in the repository's settings.")
	}
	return steps
}
