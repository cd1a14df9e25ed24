package handwritten

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
)

// A clone is often of a fork, a mirror or a renamed repository, and Argo CD then knows it by another URL.

// urlUse is what the entries look for at one git URL.
type urlUse struct {
	url string
	// by is the first object that names it.
	by model.Resource
	// exists says of each path whether the linted repository has it.
	exists map[string]bool
	// telling holds those that exist, and do not just hold the Application that names them.
	telling map[string]bool
}

// findAliases returns the URLs that are no remote of the linted repository, but seem to mean it.
// A user who has given any URL has the last word.
func (r *reader) findAliases(entries []*entry) (aliases []*urlUse) {
	if len(r.repos) > 0 {
		return nil
	}
	var remotes []string
	for _, each := range r.all {
		if len(each.urls) == 0 || each.top != r.all[0].top {
			return nil
		}
		remotes = each.urls
	}
	uses := r.urlUses(entries)
	namesRemote := slices.ContainsFunc(remotes, func(key string) bool { return uses[key] != nil })
	for _, key := range slices.Sorted(maps.Keys(uses)) {
		if !slices.Contains(remotes, key) && uses[key].mostlyExists() && isAlias(key, uses[key], remotes, namesRemote) {
			aliases = append(aliases, uses[key])
		}
	}
	return aliases
}

func isAlias(key string, use *urlUse, remotes []string, namesRemote bool) bool {
	if namesRemote {
		// Beside the repository's own URL, another owner's repository of the same name is that owner's.
		_, name, _ := strings.Cut(key, "/")
		return slices.ContainsFunc(remotes, func(remote string) bool { return strings.HasSuffix(remote, "/"+name) })
	}
	const fewestPaths = 3
	hasSameName := func(remote string) bool { return path.Base(remote) == path.Base(key) }
	return slices.ContainsFunc(remotes, hasSameName) || len(use.telling) >= fewestPaths
}

func (u *urlUse) mostlyExists() bool {
	found := 0
	for _, exists := range u.exists {
		if exists {
			found++
		}
	}
	return found > 0 && isMost(found, len(u.exists))
}

// urlUses returns the uses by the key of each URL.
func (r *reader) urlUses(entries []*entry) map[string]*urlUse {
	uses := map[string]*urlUse{}
	top := location{r.Space, r.all[0].top}
	for _, each := range entries {
		for _, resource := range each.resources {
			if !isApplicationOrSet(resource.Object) {
				continue
			}
			for _, named := range slices.Concat(namedPaths(asApplication(resource)), generatorPaths(resource)) {
				name := writtenPart(named.name)
				if name == "." || named.url == "" || anyToken.MatchString(named.url) || standin.In(named.url) {
					continue
				}
				key := repoKey(named.url)
				if uses[key] == nil {
					uses[key] = &urlUse{named.url, resource, map[string]bool{}, map[string]bool{}}
				}
				target := top.join(name)
				uses[key].exists[name] = target.exists()
				if uses[key].exists[name] && !dirs.Below(resource.Origin.File, target.name) {
					uses[key].telling[name] = true
				}
			}
		}
	}
	return uses
}

// generatorPaths returns the patterns of a set's git generators.
func generatorPaths(set model.Resource) (paths []namedPath) {
	generators := manifest.Get(set.Body(), "spec", "generators")
	manifest.EachLeaf(generators, nil, func(at model.Path, leaf any) {
		const stepsBelowGit = 3 // as in directories, 0, path
		git := len(at) - stepsBelowGit
		if git > 0 && at[git-1] == "git" && at[len(at)-1] == "path" {
			url := manifest.String(manifest.Get(generators, at[:git]...), "repoURL")
			paths = append(paths, namedPath{url: url, name: manifest.String(leaf)})
		}
	})
	return paths
}

// writtenPart returns a path up to its first step that is not written out.
func writtenPart(name string) string {
	steps := strings.Split(name, "/")
	if i := slices.IndexFunc(steps, func(step string) bool { return isPattern(step) || standin.In(step) }); i >= 0 {
		steps = steps[:i]
	}
	return path.Clean(strings.Join(steps, "/"))
}

// withAliases returns the checkouts with more URLs for them, and says so.
func (c Checkouts) withAliases(aliases []*urlUse, collector *diag.Collector) *Checkouts {
	var urls []string
	for _, each := range aliases {
		urls = append(urls, each.url)
		report(collector, &diag.Finding{
			Rule: ruleid.NotChecked,
			Message: secret.Mask(each.url) + " is no remote of this clone, but its paths are here, " +
				"so the work tree is checked in its place",
			Hint: "list the URLs that mean this repository under repos in .garboard.yaml, or pass them as --repo",
		}, each.by, nil)
	}
	c.all = slices.Clone(c.all)
	c.addURLs(urls)
	return &c
}
