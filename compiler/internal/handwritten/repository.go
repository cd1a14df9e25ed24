package handwritten

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// repository is the places where the root of a git repository may be.
type repository struct {
	roots []location
	// guessed is set when nothing says that the URL is the linted repository's.
	guessed bool
	// otherRevision is set when the work tree stands in for a revision that it may not be at.
	otherRevision bool
}

// ownRepository returns the linted repository, if a URL may mean that. One that holds a stand-in is taken to.
func (r *reader) ownRepository(url, revision string) (_ repository, isOwn bool) {
	if standin.In(revision) {
		revision = ""
	}
	var known, guessed repository
	guessed.guessed = true
	for _, each := range r.all {
		into := &known
		if len(each.urls) == 0 || standin.In(url) {
			into = &guessed
		} else if !slices.Contains(each.urls, repoKey(url)) {
			continue
		}
		workTreeRevisions := []string{"", "HEAD", "main", "master", each.branch}
		into.otherRevision = !slices.Contains(workTreeRevisions, strings.TrimPrefix(revision, "refs/heads/"))
		for _, root := range each.roots {
			if candidate := (location{r.Space, root}); !slices.Contains(into.roots, candidate) {
				into.roots = append(into.roots, candidate)
			}
		}
	}
	if len(known.roots) > 0 {
		return known, true
	}
	return guessed, len(guessed.roots) > 0
}

func (r *reader) repository(ctx context.Context, url, revision string) (repository, error) {
	if own, isOwn := r.ownRepository(url, revision); isOwn {
		return own, nil
	}
	if standin.In(revision) {
		revision = "HEAD"
	}
	space, err := r.Renderer.Sources.TargetRevision(ctx, url, revision)
	if err != nil {
		failure := diag.All(err)[0]
		failure.Cause = model.CauseUnavailable
		hint := "if it is the repository being linted, pass its URL as --repo"
		if failure.Hint != "" {
			hint += "; else " + failure.Hint
		}
		failure.Hint = hint
		return repository{}, &failure
	}
	return repository{roots: []location{{space, "."}}}, nil
}

// find returns the root under which a path exists.
func (r repository) find(name string) (location, error) {
	if !fs.ValidPath(path.Clean(name)) {
		message := fmt.Sprintf("the path %s must be relative, and stay inside the repository", name)
		return location{}, &diag.Finding{Message: message}
	}
	if i := slices.IndexFunc(r.roots, func(root location) bool { return root.join(name).exists() }); i >= 0 {
		return r.roots[i], nil
	}
	return location{}, r.missing(name)
}

func (r repository) has(name string) bool {
	return slices.ContainsFunc(r.roots, func(root location) bool { return root.join(name).exists() })
}

func (r repository) missing(name string) error {
	failure := &diag.Finding{
		Missing: name,
		Message: name + " does not exist in the repository",
		Hint:    r.roots[0].suggest(name),
	}
	switch {
	case r.otherRevision && failure.Hint != "":
		failure.Severity = model.Warning
		failure.Message = name + " is not in the work tree, though it may be at the revision that the source names"
	case r.otherRevision:
		failure.Rule = ruleid.NotChecked
		failure.Message = name + " is not in the work tree, and the source names another revision"
	case r.guessed && failure.Hint == "":
		failure.Hint = "if this source is another repository, give the URL of the linted one as --repo"
	}
	return failure
}
