package handwritten

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var (
	// sampleFolder matches the names of folders for tests, documentation and what is retired.
	sampleFolder = regexp.MustCompile(`(?i)^[._]*(tests|test-?data|(test-?)?fixtures?|` +
		`(chainsaw|kuttl|kyverno)-tests?|snapshots?__|docs?|documentation|examples?|samples?|` +
		`archived?|archives|attic|graveyard|deprecated|retired|disabled|unused)_*$`)
	sampleFile = regexp.MustCompile(`(?i)(\.(example|sample|disabled)|_test)\.(ya?ml|json)$`)
	// sampleWord marks a file of Secrets as a sample. An Application may well be called so.
	sampleWord = regexp.MustCompile(`(?i)(^|[-_.])(example|sample|template|skeleton)[-_.]`)
	// serviceName matches those of the names that a service may well have.
	serviceName = regexp.MustCompile(`^(docs?|documentation|archives?|attic)$`)
	// environmentName matches the folders beside which one named test is an environment too.
	environmentName = regexp.MustCompile(`(?i)^(prod|prd|production|live|stag|stg|dev|qa|uat)`)
)

// withoutSamples sets aside the entries that are there for tests, as examples or as an archive.
// Where the input has no other Application, they are what the user wants checked.
func (r *reader) withoutSamples(entries []*entry) []*entry {
	var kept []*entry
	var samples []asideEntry
	for _, each := range entries {
		folder := r.sampleFolderOf(each)
		if folder == "" {
			kept = append(kept, each)
			continue
		}
		samples = append(samples, asideEntry{entry: each, reason: asideReason{
			rule:      ruleid.UnusedEntry,
			folder:    folder,
			predicate: "looks like a test, an example or an archive, and nothing deploys it, so it is not checked",
			plural:    "look like tests, examples or an archive, and nothing deploys them, so they are not checked",
			hint:      "to check it, give lint its path; to hear no more, exclude it in .garboard.yaml",
		}})
	}
	hasApplication := func(each *entry) bool {
		isDeployer := func(resource model.Resource) bool { return isApplicationOrSet(resource.Object) }
		return each.err != nil || each.isIdle || slices.ContainsFunc(each.resources, isDeployer)
	}
	if !slices.ContainsFunc(kept, hasApplication) && slices.ContainsFunc(entries, hasApplication) {
		return entries
	}
	r.neverApplied = append(r.neverApplied, samples...)
	return kept
}

// sampleFolderOf returns the outermost folder that marks an entry as a sample, or "".
// The folders in a path that the user gave do not count.
func (r *reader) sampleFolderOf(e *entry) (found string) {
	if r.isNamed(e) {
		return ""
	}
	if sampleFile.MatchString(e.name) || e.isSampleSecret() || e.isDump() {
		found = path.Dir(e.name)
	}
	for folder := e.name; r.isBelowPath(folder); folder = path.Dir(folder) {
		base := path.Base(folder)
		isForTests := base == "test" && r.isTestFolder(folder)
		if (isForTests || sampleFolder.MatchString(base)) && !e.isAbout(folder) {
			found = folder
		}
	}
	return found
}

func (e *entry) isSampleSecret() bool {
	isOther := func(each model.Resource) bool { return !argo.IsSecret(each.Object) }
	return e.tool == model.Directory && e.err == nil && sampleWord.MatchString(path.Base(e.name)) &&
		!slices.ContainsFunc(e.resources, isOther)
}

// isDump reports whether a file holds only Applications as `kubectl get` prints them, with their status.
func (e *entry) isDump() bool {
	isWritten := func(each model.Resource) bool {
		return manifest.Get(each.Body(), "metadata", "uid") == nil || len(manifest.Map(each.Body(), "status")) == 0
	}
	return e.tool == model.Directory && e.err == nil && !slices.ContainsFunc(e.resources, isWritten)
}

// isTestFolder tells a folder named test from the environment of that name.
func (r *reader) isTestFolder(folder string) bool {
	siblings, _ := r.Space.ReadDir(path.Dir(folder))
	for _, each := range siblings {
		if each.IsDir() && environmentName.MatchString(each.Name()) {
			return false
		}
	}
	return path.Dir(folder) == "."
}

// isNamed reports whether the user asked for the entry itself.
func (r *reader) isNamed(e *entry) bool { return e.isConfigured || slices.Contains(r.paths, e.name) }

// isBelowPath reports whether a name lies inside one of the linted paths, and is none of them.
func (r *reader) isBelowPath(name string) bool {
	return !slices.Contains(r.paths, name) && slices.ContainsFunc(r.paths, func(linted string) bool {
		return dirs.Below(name, linted)
	})
}

// isAbout reports whether a folder is named after what the entry deploys, as apps/docs is for docs or docs-site.
func (e *entry) isAbout(folder string) bool {
	word := path.Base(folder)
	mayBeService := path.Dir(folder) != "." && serviceName.MatchString(word)
	return slices.ContainsFunc(e.resources, func(each model.Resource) bool {
		namespace := argo.ReadDestination(each.Body()).Namespace
		isInName := mayBeService && slices.Contains(strings.Split(each.Name+"-"+namespace, "-"), word)
		return isApplicationOrSet(each.Object) && (each.Name == word || namespace == word || isInName)
	})
}
