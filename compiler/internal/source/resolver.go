// Package source gets the charts, files, git commits and image digests that a run needs from
// the cache, the mirror or the network, and keeps the lock that pins them.
package source

import (
	"context"
	"sync"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/memo"
)

// Limits on one download.
const (
	maxDownload = workspace.MaxFileSize
	maxIndex    = 256 << 20
	maxPack     = 512 << 20
)

// Options configure a Resolver.
type Options struct {
	// Lock is the content of the lock file; nil if there is none.
	Lock []byte
	// Update resolves every input afresh. Offline forbids the network.
	Update, Offline bool
	// CacheDir and Mirror are folders; empty means none.
	CacheDir, Mirror string
	// GitToken is sent to the host of GitTokenURL and to no other.
	GitToken, GitTokenURL string
	// GitDir is the folder whose git settings apply.
	GitDir string
	// Progress is told of each download. It may be nil.
	Progress func(activity string) (done func())
}

// Resolver serves one run, and is safe for concurrent use. Its errors are
// faults without a position. What it returns is shared and must not be changed.
type Resolver struct {
	options Options
	locked  map[input]pin
	cache   cache
	mirror  mirror
	network *network

	contents   memo.Map[input, content]
	archives   memo.Map[input, []byte]
	indexes    memo.Map[string, *index]
	tags       memo.Map[input, []string]
	remotes    memo.Map[string, *remote.Client]
	offers     memo.Map[string, remote.Offer]
	histories  memo.Map[string, *pack]
	commits    memo.Map[input, *snapshot]
	submodules memo.Map[input, content]
	spaces     memo.Map[input, *workspace.Space]

	mutex sync.Mutex
	used  map[input]content
	// usedSubmodules go into a mirror, but not into the lock.
	usedSubmodules map[input]content
}

// content is what an input resolved to.
type content struct {
	pin
	from address
	// data is set for a chart, file or image, and snapshot for git. An input that
	// failed has neither.
	data     []byte
	snapshot *snapshot
}

// New returns a resolver. It fails only on a lock that cannot be read.
func New(options Options) (*Resolver, error) {
	locked, err := parseLock(options.Lock)
	if err != nil && !options.Update {
		return nil, err
	}
	return &Resolver{
		options: options,
		locked:  locked,
		cache:   newCache(options.CacheDir),
		mirror:  mirror(options.Mirror),
		network: newNetwork(options),
		used:    map[input]content{},

		usedSubmodules: map[input]content{},
	}, nil
}

// File returns the content of an http or https URL.
func (r *Resolver) File(ctx context.Context, url string) ([]byte, error) {
	from, err := parseFileURL(url)
	if err != nil {
		return nil, err
	}
	wanted := input{kind: fileKind, url: from.canonical}
	found, err := r.resolve(wanted, from, func(pin) (content, error) {
		if r.mirror != "" {
			data, err := r.mirror.file(from)
			return downloaded(data, ""), err
		}
		data, err := r.network.get(ctx, request{url: from.url, limit: maxDownload, account: from.account()})
		return downloaded(data, ""), explain(err, wanted)
	})
	return found.data, err
}

// HasAll reports whether every input of the lock can be had, as it is pinned.
func (r *Resolver) HasAll(ctx context.Context) bool {
	for wanted := range r.locked {
		var err error
		switch wanted.kind {
		case chartKind:
			_, _, err = r.Chart(ctx, wanted.url, wanted.name, wanted.version)
		case gitKind:
			_, err = r.Git(ctx, wanted.url, wanted.version)
		case imageKind:
			// The lock itself holds all that is needed.
		default:
			_, err = r.File(ctx, wanted.url)
		}
		if err != nil {
			return false
		}
	}
	return true
}

// resolve gets an input once, and records it for the lock. fetch asks the
// mirror or the network for it, at the lock's pin if there is one.
func (r *Resolver) resolve(wanted input, from address, fetch func(pin) (content, error)) (content, error) {
	return r.contents.Do(wanted, func() (content, error) {
		var pinned pin
		if !r.options.Update {
			pinned = r.locked[wanted]
		}
		found, err := r.obtain(wanted, pinned, fetch)
		if err != nil {
			// The entry is still in use, so the failure does not also make the lock stale.
			found = content{pin: r.locked[wanted]}
		}
		found.from = from
		if found.digest != "" {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.used[wanted] = found
		}
		return found, err
	})
}

func (r *Resolver) obtain(wanted input, pinned pin, fetch func(pin) (content, error)) (content, error) {
	// An image is not downloaded, so there is nothing to cache or to verify.
	if wanted.kind == imageKind {
		return fetch(pinned)
	}
	if r.mirror == "" {
		if cached, ok := r.cache.load(wanted, r.expected(wanted, pinned)); ok {
			return cached, nil
		}
	}
	found, err := fetch(pinned)
	if err != nil {
		if cached, ok := r.cache.load(wanted, pinned); ok {
			return cached, nil
		}
		return content{}, err
	}
	if pinned.digest != "" && found.digest != pinned.digest {
		return content{}, digestMismatch(wanted, pinned, found.pin)
	}
	r.cache.store(found)
	// A mirror may hold other bytes than the network does under the same name.
	if r.mirror == "" {
		r.cache.remember(wanted, found.pin)
	}
	return found, nil
}

// expected returns the pin to look for in the cache. Without a lock entry, an
// earlier run's answer serves if it cannot have changed, or cannot be asked for.
func (r *Resolver) expected(wanted input, pinned pin) pin {
	switch {
	case pinned.digest != "" || r.options.Update:
		return pinned
	case wanted.kind == gitKind && isCommit(wanted.version):
		return pin{digest: wanted.version}
	case wanted.kind == chartKind && argo.IsExactVersion(wanted.version), r.options.Offline:
		return r.cache.recall(wanted)
	}
	return pin{}
}

func downloaded(data []byte, version string) content {
	return content{pin: pin{version: version, digest: digestOf(data)}, data: data}
}
