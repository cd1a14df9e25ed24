package source

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/internal/manifest"
)

// submodule returns the commit that a repository has at a path, or nil if git would leave that folder empty.
// It gets no lock entry, since the repository's own commit pins it.
func (r *Resolver) submodule(
	ctx context.Context, parent checkout, name string, commit plumbing.Hash,
) (*checkout, error) {
	url, err := submoduleURL(parent.snapshot, name)
	if url == "" {
		return nil, err
	}
	from, err := parseGitURL(resolveSubmoduleURL(parent.from, url))
	var found content
	if err == nil {
		wanted := input{kind: gitKind, url: from.canonical, version: commit.String()}
		found, err = r.submodules.Do(wanted, func() (content, error) { return r.obtainSubmodule(ctx, from, wanted) })
	}
	if err != nil {
		failure := diag.All(err)[0]
		failure.Message = fmt.Sprintf("submodule %q of %s: %s", name, Redact(parent.from.canonical), failure.Message)
		return nil, &failure
	}
	return &checkout{found.snapshot, from}, nil
}

func (r *Resolver) obtainSubmodule(ctx context.Context, from address, wanted input) (content, error) {
	found, err := r.obtain(wanted, pin{digest: wanted.version}, func(pinned pin) (content, error) {
		found, err := r.fetchGit(ctx, from, wanted, pinned)
		return found, explain(err, wanted)
	})
	found.from = from
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.usedSubmodules[wanted] = found
	return found, err
}

// submoduleURL looks a path up in a commit's .gitmodules.
func submoduleURL(files *snapshot, name string) (string, error) {
	top, err := files.tree(files.commit.TreeHash)
	entry, ok := top[".gitmodules"]
	if !ok || !entry.Mode.IsFile() {
		return "", err
	}
	text, err := files.blob(entry.Hash)
	if err != nil {
		return "", err
	}
	settings := config.New()
	if config.NewDecoder(bytes.NewReader(manifest.Text(text))).Decode(settings) != nil {
		return "", missing("", "the .gitmodules of commit %s is damaged", pin{digest: files.commit.Hash.String()})
	}
	for _, module := range settings.Section("submodule").Subsections {
		if path.Clean(module.Option("path")) == name && module.Option("update") != "none" {
			return module.Option("url"), nil
		}
	}
	return "", nil
}

// resolveSubmoduleURL takes a relative URL from the repository as if that were a folder. It stays on the same host.
func resolveSubmoduleURL(parent address, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	resolved := *parent.url
	resolved.Path = path.Join("/", resolved.Path, url)
	if scpLike.MatchString(parent.canonical) {
		host, written, _ := strings.Cut(parent.canonical, ":")
		if strings.HasPrefix(written, "/") {
			return host + ":" + resolved.Path
		}
		return host + ":" + resolved.Path[1:]
	}
	if parent.user != nil {
		resolved.User = parent.user
	}
	return resolved.String()
}
