package handwritten

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// maxGuesses bounds the ways in which the tokens of one Application or root chart are filled in.
const maxGuesses = 64

// ownPath is a folder or a values file that an Application names in the linted repository.
type ownPath struct {
	repository repository
	name       string
	isFolder   bool
}

// asApplication returns an Application as it is, and of an ApplicationSet its template.
func asApplication(resource model.Resource) model.Resource {
	if resource.Kind == "ApplicationSet" {
		spec := manifest.Get(resource.Body(), "spec", "template", "spec")
		if object, err := manifest.New(manifest.With(resource.Body(), spec, "spec")); err == nil {
			resource.Object = object
		}
	}
	return resource
}

func sourcesOf(application model.Resource) (specs []*sourceSpec) {
	for _, at := range argo.SourcePaths(application.Body()) {
		specs = append(specs, readSource(application, at))
	}
	return specs
}

func (r *reader) ownPaths(application model.Resource) (paths []ownPath) {
	for _, each := range namedPaths(application) {
		if own, isOwn := r.ownRepository(each.url, each.revision); isOwn && !isPattern(each.name) {
			paths = append(paths, ownPath{own, each.name, each.isFolder})
		}
	}
	return paths
}

func isPattern(name string) bool { return strings.Contains(name, "{{") || isGlob(name) }

// namedPath is a folder or a values file that an Application names in any git repository.
type namedPath struct {
	url, revision, name string
	isFolder            bool
}

func namedPaths(application model.Resource) (paths []namedPath) {
	add := func(spec *sourceSpec, name string, isFolder bool) {
		if spec.Chart == "" {
			name = path.Clean(strings.TrimPrefix(name, "/"))
			paths = append(paths, namedPath{spec.RepoURL, spec.TargetRevision, name, isFolder})
		}
	}
	specs := sourcesOf(application)
	for _, spec := range specs {
		if spec.Path != "" {
			add(spec, spec.Path, true)
		}
		if spec.Helm == nil {
			continue
		}
		for _, written := range spec.Helm.ValueFiles {
			first, rest, _ := strings.Cut(written, "/")
			lender := slices.IndexFunc(specs, func(other *sourceSpec) bool { return "$"+other.Ref == first })
			switch {
			case lender >= 0:
				add(specs[lender], rest, false)
			case path.IsAbs(written):
				add(spec, written, false)
			case !strings.Contains(written, "://"):
				add(spec, path.Join(spec.Path, written), false)
			}
		}
	}
	return paths
}

// guessPaths returns the ways to fill the tokens in some paths so that they exist. With none, it returns an empty one.
func (r *reader) guessPaths(paths []ownPath) []standin.Guess {
	guesses := []standin.Guess{{}}
	for _, each := range paths {
		var next []standin.Guess
		for _, guess := range guesses {
			fits := r.fit(each, guess.Apply(each.name))
			if len(fits) == 0 {
				next = append(next, guess)
			}
			for _, fit := range fits {
				maps.Copy(fit, guess)
				next = append(next, fit)
			}
		}
		guesses = next[:min(len(next), maxGuesses)]
	}
	return guesses
}

func (r *reader) fit(in ownPath, name string) []standin.Guess {
	if !standin.In(name) {
		return nil
	}
	for _, root := range in.repository.roots {
		names, _ := listing{r, root}.Files() // what cannot be listed does not fit
		if in.isFolder {
			names = standin.FoldersOf(names)
		}
		fits := slices.DeleteFunc(standin.Fit(name, names), func(guess standin.Guess) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(guess)), notEnvironment.MatchString)
		})
		if len(fits) > 0 {
			return fits
		}
	}
	return nil
}
