package rules

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var unpinned = rule{
	id:       ruleid.Unpinned,
	severity: model.Warning,
	summary:  "`HEAD`, a version range, or a moving ref such as `stable` in a remote base",
	doc: "What is deployed can then change with no commit of yours. " +
		"An Application may follow a named branch, which is how GitOps works. " +
		"In a fleet the lock holds a moving ref still, but only until the next `--update`, " +
		"or until the file behind a URL changes and no cache has it.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			checkRevisions(p, application)
			checkBases(p, application)
		}
	},
}

func checkRevisions(p clusterPass, application *deployment.Application) {
	if application.Committed {
		return // it follows the hydrated branch
	}
	for _, path := range argo.SourcePaths(application.Body()) {
		if problem := whyRevisionMoves(manifest.Map(application.Body(), path...)); problem != "" {
			p.reportApplication(application, finding{
				path:    append(path, "targetRevision"),
				message: sayf("%s follows %s", application, problem),
				hint:    "name an exact version, a tag, a commit, or the branch itself",
			})
		}
	}
}

func checkBases(p clusterPass, application *deployment.Application) {
	for _, base := range application.Bases {
		if problem := whyBaseMoves(base); problem != "" {
			p.reportApplication(application, finding{
				at:      base.At,
				message: sayf("%s is taken at %s", base.URL, problem),
				hint:    "name a release or a commit",
			})
		}
	}
}

func whyRevisionMoves(source map[string]any) string {
	revision, isText := source["targetRevision"].(string)
	isChart := source["chart"] != nil
	switch {
	case !isText && source["targetRevision"] != nil, isChart && revision == "":
		return "" // invalid-object says so
	case revision == "" || revision == "HEAD":
		return "HEAD, which is whatever branch the repository calls its default"
	case isRange(revision, isChart):
		return fmt.Sprintf("the range %q, so a new release is deployed unseen", revision)
	}
	return ""
}

// isRange reports whether a version stands for many. For a chart, so does "1.2"; in git that is a tag.
func isRange(version string, isChart bool) bool {
	if _, err := semver.NewConstraint(version); err != nil {
		return false
	}
	if isChart {
		return !argo.IsExactVersion(version)
	}
	return strings.ContainsAny(version, "*^~<>|") || strings.HasSuffix(version, ".x")
}

var movingRefs = []string{"HEAD", "main", "master", "stable", "latest", "develop", "trunk", "nightly", "edge"}

func whyBaseMoves(base model.Source) string {
	switch {
	case base.Chart != "" && base.Version == "":
		return "whatever version is newest"
	case base.Chart != "" && isRange(base.Version, true):
		return fmt.Sprintf("the range %q", base.Version)
	case base.Chart != "":
		return ""
	case base.Version == "" && base.Path == "":
		return whyFileMoves(base.URL)
	case base.Version == "":
		return "HEAD, as it names no ref"
	case slices.Contains(movingRefs, strings.TrimPrefix(base.Version, "refs/heads/")):
		return fmt.Sprintf("the moving ref %q", base.Version)
	}
	return ""
}

// whyFileMoves looks for a moving ref in the URL of a manifest.
func whyFileMoves(file string) string {
	address, err := url.Parse(file)
	if err != nil || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(address.Path)) {
		return ""
	}
	for step := range strings.SplitSeq(address.Path, "/") {
		if slices.Contains(movingRefs, step) {
			return fmt.Sprintf("the moving ref %q", step)
		}
	}
	return ""
}
