package publish

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/tree"
)

// PreviewOptions say what to compare with.
type PreviewOptions struct {
	Source
	// Against is a git ref or a folder; empty for the hydrated branch.
	Against string
	// Dir is the folder that a relative Against starts from.
	Dir string
	// Offline forbids reading the branch from a server.
	Offline bool
}

// Preview returns what publishing would change. It writes nothing.
func Preview(ctx context.Context, options PreviewOptions) (*diff.Plan, error) {
	s := openSite(options.Source)
	defer s.close()
	if options.Against != "" {
		return s.previewAgainst(options.Against, options.Dir)
	}
	if err := checkBranchName(s.Fleet.Branch); err != nil {
		return nil, err
	}
	if s.clone != nil && s.Remote == "" {
		// A partial clone may have the branch without its files.
		if plan, err := s.previewClone(); !errors.Is(err, objects.ErrMissing) {
			return plan, err
		}
	}
	plan, err := s.previewRemote(ctx, options.Offline)
	if err != nil && !refusal.Is(err) && ctx.Err() == nil {
		err = fmt.Errorf("%w; diff needs branch %s: fetch it with git, or name a baseline with --against", err, s.Fleet.Branch)
	}
	return plan, err
}

func (s *site) compare(baseline objects.Hash, against string) (*diff.Plan, error) {
	plan, err := diff.Compare(s.draft, baseline, s.generated, s.Compiled)
	if err != nil {
		return nil, err
	}
	plan.Report.Against = against
	return plan, nil
}

func (s *site) previewCommit(commit objects.Hash, name string) (*diff.Plan, error) {
	base, err := s.readPublished(commit, "branch "+s.Fleet.Branch)
	if err != nil {
		return nil, err
	}
	if commit.IsZero() {
		return s.compare(base.folder, name+", which does not exist yet")
	}
	plan, err := s.compare(base.folder, name+" at "+objects.Short(commit))
	if err == nil {
		plan.Diagnostics = append(plan.Diagnostics, s.checkMoved(commit, base)...)
	}
	return plan, err
}

// previewClone takes the later of the local and the remote-tracking branch.
func (s *site) previewClone() (*diff.Plan, error) {
	own, tracked, relation, err := s.branchInClone(s.Fleet.Branch)
	switch {
	case err != nil:
		return nil, err
	case own.IsZero() && tracked.IsZero():
		return nil, objects.ErrMissing
	case tracked.IsZero() || relation == objects.Same || relation == objects.Descendant:
	case own.IsZero() || relation == objects.Ancestor || s.committedBefore(own, tracked):
		ref, _ := s.trackingRef(s.Fleet.Branch)
		return s.previewCommit(tracked, ref[len("refs/remotes/"):])
	}
	return s.previewCommit(own, s.Fleet.Branch)
}

func (s *site) committedBefore(a, b objects.Hash) bool {
	first, firstErr := objects.ReadCommit(s.draft, a)
	second, secondErr := objects.ReadCommit(s.draft, b)
	return firstErr == nil && secondErr == nil && first.Committer.When.Before(second.Committer.When)
}

func (s *site) previewRemote(ctx context.Context, offline bool) (*diff.Plan, error) {
	server, err := s.openRemote()
	if err != nil {
		return nil, err
	}
	if offline && !server.remote.Local() {
		return nil, fmt.Errorf("--offline forbids reading %s", server.remote)
	}
	tips, err := server.load(ctx, []string{s.Fleet.Branch})
	if err != nil {
		return nil, err
	}
	return s.previewCommit(tips[0], s.Fleet.Branch+" of "+server.remote.String())
}

// previewAgainst takes a name for a folder with a generated tree, else for a ref, else for an empty folder.
func (s *site) previewAgainst(name, dir string) (*diff.Plan, error) {
	if dir = filepath.Join(dir, name); filepath.IsAbs(name) {
		dir = name
	}
	for _, folder := range []string{filepath.Join(dir, filepath.FromSlash(s.Fleet.Path)), dir} {
		if isFile(filepath.Join(folder, tree.Marker)) {
			return s.previewFolder(folder, name)
		}
	}
	if s.clone != nil {
		if plan, err := s.previewRef(name); err != nil || plan != nil {
			return plan, incomplete(err, name)
		}
	}
	switch exists, empty := inspectFolder(dir); {
	case empty:
		return s.compare(objects.Hash{}, name)
	case exists:
		return nil, fmt.Errorf("the folder %s has no %s file, so it is not a tree that garboard wrote", name, tree.Marker)
	case s.clone == nil:
		return nil, fmt.Errorf("%s is not a folder, and cannot be a git ref: %w", name, s.unreadable)
	}
	return nil, fmt.Errorf("%s is neither a folder nor a git ref of this clone", name)
}

// previewRef returns nil if there is no such ref. A ref of the source will do if fleet.out is committed there.
func (s *site) previewRef(name string) (*diff.Plan, error) {
	hash, err := s.clone.Resolve(name)
	if err == nil && hash.IsZero() {
		tracking, _ := s.trackingRef(name)
		hash, err = s.clone.Resolve(tracking)
	}
	if err != nil || hash.IsZero() {
		return nil, err
	}
	commit, err := objects.ReadCommit(s.draft, hash)
	if err != nil {
		return nil, err
	}
	folders := []string{s.Fleet.Path}
	if base, err := s.base(); err == nil && s.Fleet.Out != "" {
		folders = append(folders, path.Join(base, s.Fleet.Out))
	}
	for _, folder := range folders {
		marker, err := objects.Find(s.draft, commit.TreeHash, path.Join(folder, tree.Marker))
		if err != nil {
			return nil, err
		}
		if !marker.Exists() {
			continue
		}
		baseline, err := objects.Find(s.draft, commit.TreeHash, folder)
		if err == nil {
			_, err = checkOwnership(s.draft, baseline.Hash, name)
		}
		if err != nil {
			return nil, err
		}
		return s.compare(baseline.Hash, name+" at "+objects.Short(hash))
	}
	return nil, fmt.Errorf("%s has no tree that garboard wrote, at fleet.path or at fleet.out", name)
}
