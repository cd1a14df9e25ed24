package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// checkPublishedElsewhere is for a fleet without a baseline. It warns if another folder of the branch, or another
// branch, holds the fleet. That may be a namesake, so it is no refusal.
func (c *checkout) checkPublishedElsewhere(ctx context.Context, base published) []model.Diagnostic {
	var roots []string
	for _, root := range c.rootApplications(c.generated) {
		roots = append(roots, root.Path)
	}
	if folder, found := c.findFolder(base.commit, roots); found {
		message := fmt.Sprintf("the branch has this fleet in %s/, not in %s/, so deletions cannot be checked",
			cmp.Or(folder, "."), cmp.Or(c.Fleet.Path, "."))
		finding := c.warning(ruleid.NotChecked, message,
			"Argo CD follows the old folder until you bootstrap the hub again; "+
				"move the fleet in a commit that changes nothing else")
		finding.Position = c.Fleet.Origin.At("path")
		return []model.Diagnostic{finding}
	}

	if branch := c.findBranch(ctx, roots); branch != "" {
		return []model.Diagnostic{c.warning(ruleid.Baseline,
			fmt.Sprintf("nothing is published to branch %s, so deletions cannot be checked; %s has this fleet",
				c.Fleet.Branch, branch),
			fmt.Sprintf("to build on that, first push it to fleet.repo as branch %s", c.Fleet.Branch),
		)}
	}
	return nil
}

// checkRepoChanged warns if the Applications are pointed at another repository than the one that has the baseline.
func (c *checkout) checkRepoChanged(base published) []model.Diagnostic {
	_, onServer := c.branches.(*remoteBranches)
	if onServer && remote.Same(c.remoteURL(), c.Fleet.Repo) {
		return nil
	}
	for _, root := range c.rootApplications(base.folder) {
		if repo := root.Text("spec", "source", "repoURL"); repo != "" && !remote.Same(repo, c.Fleet.Repo) {
			finding := c.warning(ruleid.Baseline,
				"fleet.repo names another repository now, so Argo CD would leave the branch that is the baseline",
				fmt.Sprintf("first push branch %s to the new fleet.repo, and publish there too", c.Fleet.Branch))
			finding.Position = c.Fleet.Origin.At("repo")
			return []model.Diagnostic{finding}
		}
	}
	return nil
}

// rootApplications returns each hub's root Application in a generated folder.
func (c *checkout) rootApplications(folder objects.Hash) []*hydrated.File {
	generated := hydrated.NewReader(c.draft).Tree(folder)
	root := hydrated.Identity{
		Group: argo.Group,
		Kind:  "Application",
		Name:  c.Fleet.Name,
	}
	var roots []*hydrated.File
	for _, hub := range generated.Hubs() {
		root.Namespace = c.Fleet.ArgoNamespace
		for _, cluster := range c.Clusters {
			if cluster.Name == hub {
				root.Namespace = cluster.ArgoNamespace
			}
		}
		if file := generated.Find(tree.Hub(hub), root); file != nil {
			roots = append(roots, file)
		}
	}
	return roots
}

// findFolder returns the folder of a commit that holds one of the files.
func (c *checkout) findFolder(commit objects.Hash, files []string) (string, bool) {
	const deepest = 4
	tip, err := objects.ReadCommit(c.draft, commit)
	if err != nil {
		return "", false
	}
	return c.findBelow(tip.TreeHash, files, deepest)
}

func (c *checkout) findBelow(folder objects.Hash, files []string, depth int) (string, bool) {
	for _, file := range files {
		if entry, err := objects.Find(c.draft, folder, file); err == nil && entry.Exists() {
			return "", true
		}
	}
	entries, _ := objects.ReadTree(c.draft, folder)
	for _, entry := range entries {
		if depth == 0 || !entry.IsDir() || tree.Owns(entry.Name) {
			continue
		}
		if below, found := c.findBelow(entry.Hash, files, depth-1); found {
			return path.Join(entry.Name, below), true
		}
	}
	return "", false
}

// findBranch returns a branch of the clone or the server to which this fleet has been published, or "".
// It is only a search for evidence, so whatever cannot be read is passed over.
func (c *checkout) findBranch(ctx context.Context, roots []string) string {
	tips := map[string]objects.Hash{}
	if c.clone != nil {
		maps.Copy(tips, c.clone.Branches())
	}
	onServer, _ := c.branches.loadAllTips(ctx)
	maps.Copy(tips, onServer)

	for _, name := range slices.Sorted(maps.Keys(tips)) {
		isProposal := c.proposal != "" && (name == c.proposal || strings.HasSuffix(name, "/"+c.proposal))
		if !isProposal && c.holdsFleet(tips[name], roots) {
			return name
		}
	}
	return ""
}

// holdsFleet goes by a commit's tree or, where only the commit was fetched, by its trailer.
func (c *checkout) holdsFleet(hash objects.Hash, roots []string) bool {
	commit, err := objects.ReadCommit(c.draft, hash)
	if err != nil {
		return false
	}
	isPublication := c.trailersOf(commit.Message) != nil
	if !isPublication && c.mayBeOwnCopy() {
		return false
	}
	for _, root := range roots {
		entry, err := objects.Find(c.draft, commit.TreeHash, path.Join(c.Fleet.Path, root))
		if errors.Is(err, objects.ErrMissing) {
			return isPublication
		}
		if entry.Exists() {
			return true
		}
	}
	return false
}

// mayBeOwnCopy reports whether a source branch that commits fleet.out could have it at fleet.path.
func (c *checkout) mayBeOwnCopy() bool {
	return c.Fleet.Out != "" && path.Base(c.Fleet.Out) == path.Base(c.Fleet.Path)
}
