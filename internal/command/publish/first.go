package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/ruleid"
)

// These bound the search of the source's history: the commits that are read, and the versions that are compiled.
const (
	mostEarlierCommits  = 20
	mostEarlierVersions = 5
)

// checkFirstPublish is for a fleet that is published nowhere. Nothing tells a branch that was deleted from one that
// never was, so it warns only where that matters: if a cluster that runs an earlier version could lose by this one.
func (p *publisher) checkFirstPublish(ctx context.Context) ([]model.Diagnostic, error) {
	if p.clone == nil {
		return nil, nil
	}
	head, err := p.clone.Ref("HEAD")
	if err != nil {
		return nil, err
	}

	risk, err := p.riskToEarlierVersions(ctx, head)
	if errors.Is(err, objects.ErrMissing) && p.branches.loadTrees(ctx, head, mostEarlierCommits+1) == nil {
		risk, err = p.riskToEarlierVersions(ctx, head)
	}
	switch {
	case errors.Is(err, objects.ErrMissing):
		risk = "this clone lacks the history that would show whether the fleet is new"
	case err != nil || risk == "":
		return nil, err
	}
	return []model.Diagnostic{p.warning(ruleid.Baseline,
		fmt.Sprintf("nothing is published to branch %s, and %s", p.Fleet.Branch, risk),
		"if the branch was deleted, restore it; if the fleet has never been published, pass --first",
	)}, nil
}

// earlierVersion is the fleet's folder at an ancestor of HEAD.
type earlierVersion struct {
	commit, folder objects.Hash
	// edited says that the next commit changes or deletes an input, rather than only adding some.
	edited bool
}

// riskToEarlierVersions says what is at stake if an earlier version is deployed, or is empty if nothing is.
func (p *publisher) riskToEarlierVersions(ctx context.Context, head objects.Hash) (string, error) {
	versions, historyErr := p.earlierVersions(head)
	for _, version := range versions {
		risk, err := p.riskTo(ctx, version)
		if risk != "" || err != nil {
			return risk, err
		}
	}
	return "", historyErr
}

// earlierVersions follows first parents back to the fleet's creation. With an error it returns those found so far.
func (p *publisher) earlierVersions(head objects.Hash) ([]earlierVersion, error) {
	later, parent, err := p.sourceFolderAt(head)
	if err != nil {
		return nil, err
	}

	var versions []earlierVersion
	for range mostEarlierCommits {
		if parent.IsZero() || len(versions) == mostEarlierVersions {
			break
		}
		folder, grandparent, err := p.sourceFolderAt(parent)
		if err != nil || folder.IsZero() {
			return versions, err
		}
		changes, err := objects.Changes(p.draft, folder, later)
		if err != nil {
			return versions, err
		}

		changes = slices.DeleteFunc(changes, func(change objects.Change) bool { return !p.touchesInput(change) })
		if len(changes) > 0 {
			edited := slices.ContainsFunc(changes, func(change objects.Change) bool { return !change.Old.IsZero() })
			versions = append(versions, earlierVersion{commit: parent, folder: folder, edited: edited})
		}
		later, parent = folder, grandparent
	}
	return versions, nil
}

// sourceFolderAt returns a commit's folder with the fleet, and its first parent. Either may be the zero hash.
func (p *publisher) sourceFolderAt(hash objects.Hash) (folder, parent objects.Hash, err error) {
	root, err := p.rootInWorkTree()
	if err != nil {
		return folder, parent, err
	}
	commit, err := objects.ReadCommit(p.draft, hash)
	if err != nil {
		return folder, parent, err
	}
	if len(commit.ParentHashes) > 0 {
		parent = commit.ParentHashes[0]
	}

	if root == "." {
		root = ""
	}
	file, err := objects.Find(p.draft, commit.TreeHash, path.Join(root, "fleet.cue"))
	if err != nil || !file.Exists() {
		return folder, parent, err
	}
	entry, err := objects.Find(p.draft, commit.TreeHash, root)
	return entry.Folder(), parent, err
}

// touchesInput has to guess for a deleted file, which is not among today's inputs.
func (p *publisher) touchesInput(change objects.Change) bool {
	mayHaveBeenInput := isManifest(change.Path) || path.Ext(change.Path) == ".cue"
	return slices.Contains(p.options.Inputs, change.Path) || change.New.IsZero() && mayHaveBeenInput
}

func (p *publisher) riskTo(ctx context.Context, version earlierVersion) (string, error) {
	dir, err := os.MkdirTemp("", "garboard-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := p.export(version.folder, dir); err != nil {
		return "", err
	}

	commit := objects.Short(version.commit)
	earlier := p.options.Compile(ctx, dir)
	switch {
	case earlier == nil && version.edited:
		return "the fleet has changed since " + commit + ", which cannot be compiled here for comparison", ctx.Err()
	case earlier == nil:
		return "", ctx.Err()
	case earlier.Fleet.Repo != catalog.PlaceholderRepo && !remote.Same(earlier.Fleet.Repo, p.Fleet.Repo):
		return "fleet.repo named another repository at " + commit, nil
	}

	plan, err := diff.Compare(p.draft, p.draft.AddFiles(earlier.Files), p.generated, p.Compiled)
	if err != nil {
		return "", err
	}
	for _, finding := range plan.Diagnostics {
		if finding.Rule == diff.Deletion {
			return "if " + commit + " is deployed, " + finding.Message, nil
		}
	}
	return "", nil
}

// export writes the files of a tree into an empty folder.
func (c *checkout) export(folder objects.Hash, dir string) error {
	files, err := objects.Changes(c.draft, objects.Hash{}, folder)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	for _, file := range files {
		blob, err := c.draft.Read(file.New)
		if err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(file.Path), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(file.Path, blob.Data, 0o600); err != nil {
			return err
		}
	}
	return nil
}
