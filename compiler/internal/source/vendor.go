package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

var errUnsafeName = errors.New("its name is not a legal file name")

// Vendor lays out everything that this run has used as a mirror in dir, and
// returns the number of inputs. What else dir holds is left alone.
func (r *Resolver) Vendor(ctx context.Context, dir string) (written int, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, environmentFault("cannot make the folder %s: %s", dir, cause(err))
	}

	used := r.usedSoFar()
	r.mutex.Lock()
	maps.Copy(used, r.usedSubmodules)
	r.mutex.Unlock()
	inLockOrder := func(a, b input) int { return cmp.Compare(formatEntry(a, pin{}), formatEntry(b, pin{})) }
	for _, wanted := range slices.SortedFunc(maps.Keys(used), inLockOrder) {
		err := ctx.Err()
		if err == nil {
			err = mirror(dir).add(wanted, used[wanted])
		}
		if err != nil {
			return written, environmentFault("cannot vendor %s: %s", wanted, cause(err))
		}
		written++
	}
	return written, nil
}

func (m mirror) add(wanted input, found content) error {
	if found.data == nil && found.snapshot == nil {
		return errors.New("it could not be fetched")
	}
	name := mirrorNames(found.from)[0]
	switch wanted.kind {
	case chartKind:
		if !isVersion(found.version) {
			return errors.New("its version is not a semantic version")
		}
		name = path.Join(name, wanted.name+"-"+found.version+".tgz")
	case imageKind:
		name = digestFile(name, wanted.version)
	case gitKind:
		if existing, ok := m.findRepository(found.from); ok {
			name = existing
		}
	}
	target, ok := m.path(name)
	if !ok {
		return errUnsafeName
	}
	if wanted.kind == gitKind {
		return openBare(target).add(wanted.version, found.snapshot)
	}
	if present, err := os.ReadFile(target); err == nil && bytes.Equal(present, found.data) {
		return nil
	}
	return writeAtomically(target, found.data, 0o644)
}

// add stores one commit, without its history, so that ref finds it.
func (b bareRepository) add(ref string, files *snapshot) error {
	if err := b.create(); err != nil {
		return err
	}
	commit := files.commit.Hash
	if b.storage.HasEncodedObject(commit) != nil {
		data, err := files.encode()
		if err != nil {
			return err
		}
		shallow, err := b.storage.Shallow()
		if err != nil {
			return err
		}
		if err := b.storage.SetShallow(append(shallow, commit)); err != nil {
			return err
		}
		if err := packfile.UpdateObjectStorage(b.storage, bytes.NewReader(data)); err != nil {
			return err
		}
	}
	name := b.refName(ref, commit)
	if name.Validate() != nil {
		return errUnsafeName
	}
	return b.storage.SetReference(plumbing.NewHashReference(name, commit))
}

func (b bareRepository) create() error {
	if _, err := b.storage.Reference(plumbing.HEAD); err == nil {
		return nil
	}
	settings := config.NewConfig()
	settings.Core.IsBare = true
	if err := b.storage.Init(); err != nil {
		return err
	}
	if err := b.storage.SetConfig(settings); err != nil {
		return err
	}
	return b.storage.SetReference(plumbing.NewSymbolicReference(plumbing.HEAD, plumbing.Main))
}

// refName returns the ref to store a commit under. The lock does not say
// whether a name was a tag or a branch, and a tag is looked for first.
func (b bareRepository) refName(ref string, commit plumbing.Hash) plumbing.ReferenceName {
	_, err := b.storage.Reference(plumbing.NewBranchReferenceName(ref))
	switch {
	case ref == head || strings.HasPrefix(ref, "refs/"):
		return plumbing.ReferenceName(ref)
	case isCommitPrefix(ref) && strings.HasPrefix(commit.String(), ref):
		return plumbing.ReferenceName("refs/commits/" + commit.String())
	case err == nil:
		return plumbing.NewBranchReferenceName(ref)
	}
	return plumbing.NewTagReferenceName(ref)
}
