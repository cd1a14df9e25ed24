package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

const (
	head         = "HEAD"
	commitDigits = 40
	// tagRange is the name of an input whose ref is tried as a range of tags first. No lock holds one.
	tagRange = "range"
)

func isCommit(ref string) bool { return len(ref) == commitDigits && isHex(ref) }

func isCommitPrefix(ref string) bool { return len(ref) >= 4 && len(ref) <= commitDigits && isHex(ref) }

// repository is a git repository on the network or in the mirror.
type repository interface {
	// refs returns the commit of each ref, by its full name.
	refs(ctx context.Context) (map[string]plumbing.Hash, error)
	// history returns objects that include every commit of a branch or tag.
	history(ctx context.Context) (objectStore, error)
	// objects returns objects that include one commit's, if the repository has it.
	objects(ctx context.Context, commit plumbing.Hash) (objectStore, error)
}

// objectStore is the part of go-git's storage that is needed to read commits.
type objectStore interface {
	EncodedObject(plumbing.ObjectType, plumbing.Hash) (plumbing.EncodedObject, error)
	IterEncodedObjects(plumbing.ObjectType) (storer.EncodedObjectIter, error)
}

// Git returns the files of a repository at a tag, a branch, a full or short
// commit, or HEAD, which an empty ref also means.
func (r *Resolver) Git(ctx context.Context, url, ref string) (*workspace.Space, error) {
	return r.git(ctx, url, ref, "")
}

// TargetRevision is Git as Argo CD reads a revision: a version range means the newest tag in it.
func (r *Resolver) TargetRevision(ctx context.Context, url, revision string) (*workspace.Space, error) {
	if isRange(revision) && !isCommit(strings.ToLower(revision)) {
		return r.git(ctx, url, revision, tagRange)
	}
	return r.Git(ctx, url, revision)
}

func (r *Resolver) git(ctx context.Context, url, ref, name string) (*workspace.Space, error) {
	from, err := parseGitURL(url)
	if err != nil {
		return nil, err
	}
	if lower := strings.ToLower(ref); isCommit(lower) {
		ref = lower
	}
	wanted := input{kind: gitKind, url: from.canonical, name: name, version: cmp.Or(ref, head)}
	found, err := r.resolve(wanted, from, func(pinned pin) (content, error) {
		found, err := r.fetchGit(ctx, from, wanted, pinned)
		return found, explain(err, wanted)
	})
	if err != nil {
		return nil, err
	}
	submodule := func(parent checkout, name string, commit plumbing.Hash) (*checkout, error) {
		return r.submodule(ctx, parent, name, commit)
	}
	return r.spaces.Get(input{url: wanted.url, version: found.digest}, func() *workspace.Space {
		return workspace.Remote(gitFS{checkout{found.snapshot, from}, submodule}, Redact(wanted.url), found.digest)
	}), nil
}

func (r *Resolver) fetchGit(ctx context.Context, from address, wanted input, pinned pin) (content, error) {
	repo, where, err := r.repository(from)
	if err != nil {
		return content{}, err
	}
	commit := plumbing.NewHash(pinned.digest)
	if commit.IsZero() {
		commit, err = findCommit(ctx, repo, wanted, where)
		if err != nil {
			return content{}, err
		}
	}

	resolved := pin{digest: commit.String()}
	found, err := r.commits.Do(input{url: wanted.url, version: resolved.digest}, func() (*snapshot, error) {
		if r.mirror == "" {
			if cached, ok := r.cache.load(wanted, resolved); ok {
				return cached.snapshot, nil
			}
		}
		objects, err := repo.objects(ctx, commit)
		if err != nil {
			return nil, err
		}
		return newSnapshot(objects, commit)
	})
	switch {
	case !errors.Is(err, plumbing.ErrObjectNotFound):
		return content{pin: resolved, snapshot: found}, err
	case pinned.digest == "" || isCommit(wanted.version):
		return content{}, missing("", "%s has no commit %s", where, commit)
	}

	const format = "%s pins %s to commit %s, which %s does not have"
	return content{}, &diag.Finding{
		Rule:    ruleid.Lock,
		Message: fmt.Sprintf(format, LockName, wanted.version, pinned, where),
		Hint:    "find out why its history changed; to accept the new commit, run: garboard compile --update",
		Cause:   model.CauseUnavailable,
	}
}

// repository opens a repository, and returns what a message should call it.
func (r *Resolver) repository(from address) (repository, string, error) {
	if r.mirror == "" {
		return remoteRepository{r, from}, Redact(from.canonical), nil
	}
	repo, err := r.mirror.repository(from)
	return repo, "the mirror of " + Redact(from.canonical), err
}

// findCommit resolves a ref in git's order: a full name, a tag, a branch, a short commit.
func findCommit(ctx context.Context, repo repository, wanted input, where string) (plumbing.Hash, error) {
	ref := wanted.version
	if isCommit(ref) {
		return plumbing.NewHash(ref), nil
	}
	refs, err := repo.refs(ctx)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if wanted.name == tagRange {
		if tag, ok := newest(ref, parseVersions(tagsOf(refs))); ok {
			return refs["refs/tags/"+tag], nil
		}
	}
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/"} {
		if commit, ok := refs[prefix+ref]; ok {
			return commit, nil
		}
	}

	if prefix := strings.ToLower(ref); isCommitPrefix(prefix) && len(refs) > 0 {
		matches, err := commitsWithPrefix(ctx, repo, prefix)
		switch {
		case err != nil:
			return plumbing.ZeroHash, err
		case len(matches) == 1:
			return matches[0], nil
		case len(matches) > 1:
			const hint = "write the whole commit"
			return plumbing.ZeroHash, missing(hint, "%s has %d commits that begin with %s", where, len(matches), ref)
		}
	}

	if wanted.name == tagRange {
		hint := nearestVersions(ref, parseVersions(tagsOf(refs)))
		return plumbing.ZeroHash, missing(hint, "%s has no tag in the range %s", where, ref)
	}
	var names []string
	for name := range refs {
		if full := plumbing.ReferenceName(name); full.IsBranch() || full.IsTag() {
			names = append(names, full.Short())
		}
	}
	return plumbing.ZeroHash, missing(suggest.Hint(ref, names), "%s has no tag, branch or commit %s", where, ref)
}

func tagsOf(refs map[string]plumbing.Hash) (tags []string) {
	for name := range refs {
		if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	return tags
}

func commitsWithPrefix(ctx context.Context, repo repository, prefix string) (matches []plumbing.Hash, err error) {
	objects, err := repo.history(ctx)
	if err != nil {
		return nil, err
	}
	commits, err := objects.IterEncodedObjects(plumbing.CommitObject)
	if err != nil {
		return nil, err
	}
	err = commits.ForEach(func(commit plumbing.EncodedObject) error {
		if strings.HasPrefix(commit.Hash().String(), prefix) {
			matches = append(matches, commit.Hash())
		}
		return nil
	})
	return matches, err
}
