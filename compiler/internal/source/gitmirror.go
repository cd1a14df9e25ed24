package source

import (
	"context"
	"path"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	gitcache "github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// bareRepository is a git repository in a mirror. It serves one goroutine at a time.
type bareRepository struct{ storage *filesystem.Storage }

func openBare(dir string) bareRepository {
	return bareRepository{filesystem.NewStorage(osfs.New(dir), gitcache.NewObjectLRUDefault())}
}

// findRepository allows for ".git", which hosts take with or without.
func (m mirror) findRepository(from address) (string, bool) {
	var heads []string
	for _, name := range mirrorNames(from) {
		bare := strings.TrimSuffix(name, ".git")
		heads = append(heads, name+"/HEAD", bare+"/HEAD", bare+".git/HEAD", bare+"/.git/HEAD")
	}
	found, ok := m.find(heads)
	return path.Dir(found), ok
}

func (m mirror) repository(from address) (repository, error) {
	name, ok := m.findRepository(from)
	if !ok {
		name = mirrorNames(from)[0]
		return nil, m.lacks("git repository "+Redact(from.canonical), name, m.nearName(name))
	}
	dir, _ := m.path(name)
	return openBare(dir), nil
}

func (b bareRepository) refs(context.Context) (map[string]plumbing.Hash, error) {
	all, err := b.storage.IterReferences()
	if err != nil {
		return nil, err
	}
	refs := map[string]plumbing.Hash{}
	return refs, all.ForEach(func(ref *plumbing.Reference) error {
		// HEAD may name a branch that was never made.
		if target, err := storer.ResolveReference(b.storage, ref.Name()); err == nil {
			refs[ref.Name().String()] = b.peel(target.Hash())
		}
		return nil
	})
}

func (b bareRepository) peel(hash plumbing.Hash) plumbing.Hash {
	if tag, err := object.GetTag(b.storage, hash); err == nil && tag.Hash == hash {
		return b.peel(tag.Target)
	}
	return hash
}

func (b bareRepository) history(context.Context) (objectStore, error) { return b.storage, nil }

func (b bareRepository) objects(context.Context, plumbing.Hash) (objectStore, error) {
	return b.storage, nil
}
