package handwritten

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// tree is a file or folder: of the user's, or of a commit that was fetched.
type location struct {
	space *workspace.Space
	name  string
}

func (t location) join(name string) location { return location{t.space, path.Join(t.name, name)} }

func (t location) exists() bool {
	_, err := t.space.Stat(t.name)
	return err == nil
}

// repository is the places where the root of a git repository may be.
type repository struct {
	roots []location
	// guessed is set when nothing says that the URL is the linted repository's.
	guessed bool
	// otherRevision is set when the work tree stands in for a revision that it may not be at.
	otherRevision bool
}

func (r *reader) repository(ctx context.Context, url, revision string) (repository, error) {
	var known, guessed repository
	guessed.guessed = true
	for _, each := range r.all {
		into := &known
		if len(each.urls) == 0 {
			into = &guessed
		} else if !slices.Contains(each.urls, identity(url)) {
			continue
		}
		into.otherRevision = !slices.Contains([]string{"", "HEAD", "main", "master", each.branch}, strings.TrimPrefix(revision, "refs/heads/"))
		for _, root := range each.roots {
			if candidate := (location{r.Space, root}); !slices.Contains(into.roots, candidate) {
				into.roots = append(into.roots, candidate)
			}
		}
	}
	switch {
	case len(known.roots) > 0:
		return known, nil
	case len(guessed.roots) > 0:
		return guessed, nil
	}
	space, err := r.Renderer.Sources.Git(ctx, url, revision)
	if err != nil {
		failure := diag.All(err)[0]
		failure.Cause, failure.Hint = model.CauseUnavailable, strings.TrimSuffix("if it is the repository being linted, pass its URL as --repo; else "+failure.Hint, "; else ")
		return repository{}, &failure
	}
	return repository{roots: []location{{space, "."}}}, nil
}

// find returns the root under which a path exists.
func (p repository) find(name string) (location, error) {
	if !fs.ValidPath(path.Clean(name)) {
		return location{}, &diag.Finding{Message: fmt.Sprintf("the path %s must be relative, and stay inside the repository", name)}
	}
	if i := slices.IndexFunc(p.roots, func(root location) bool { return root.join(name).exists() }); i >= 0 {
		return p.roots[i], nil
	}
	return location{}, p.missing(name)
}

func (p repository) missing(name string) error {
	failure := &diag.Finding{Message: fmt.Sprintf("%s does not exist in the repository", name), Hint: p.roots[0].suggest(name)}
	switch {
	case p.otherRevision:
		failure.Rule, failure.Message = ruleid.NotChecked, fmt.Sprintf("%s is not in the work tree, and the source names another revision", name)
	case p.guessed && failure.Hint == "":
		failure.Hint = "if this source is another repository, give the URL of the linted one as --repo"
	}
	return failure
}

// listing is a repository as generators see it.
type listing struct {
	*reader
	root location
}

func (r *reader) world(ctx context.Context) appset.World {
	world := appset.World{Clusters: r.clusters, Lines: r.Collector.Lines}
	world.Repositories = func(url, revision string) ([]appset.Repository, error) {
		found, err := r.repository(ctx, url, revision)
		var places []appset.Repository
		for _, root := range found.roots {
			places = append(places, listing{r, root})
		}
		return places, err
	}
	return world
}

func (l listing) Files() ([]string, error) {
	return l.listings.Do(l.root, func() ([]string, error) {
		var files []string
		err := l.root.space.Walk(l.root.name, func(name string, isDir bool) error {
			if !isDir {
				files = append(files, l.root.below(name))
			}
			return nil
		})
		slices.Sort(files)
		return files, err
	})
}

func (l listing) Read(name string) ([]byte, string, error) {
	file := l.root.join(name)
	data, err := file.space.ReadFile(file.name)
	return data, file.space.Position(file.name, 0, 0).File, err
}

// below returns the path from a folder to a name that was found in it.
func (t location) below(name string) string {
	if t.name == "." {
		return name
	}
	return strings.TrimPrefix(name, t.name+"/")
}

// suggest looks for a slip in the first step of a path that does not exist.
func (t location) suggest(name string) string {
	steps := strings.Split(path.Clean(name), "/")
	for i, step := range steps {
		entries, _ := t.space.ReadDir(t.join(path.Join(steps[:i]...)).name)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if closest, near := suggest.Closest(step, names); near && !slices.Contains(names, step) {
			steps[i] = closest
		}
	}
	if meant := path.Join(steps...); t.join(meant).exists() {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return ""
}
