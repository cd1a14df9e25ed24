package rules

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

var unpinned = rule{
	id: "unpinned", severity: model.Warning,
	summary: "`HEAD`, a version range, or a moving ref such as `stable` in a remote base",
	doc: "What is deployed can then change with no commit of yours. An Application may follow a named branch, which is how GitOps works. " +
		"In a fleet the lock holds a moving ref still, but only until the next `--update`, or until the file behind a URL changes and no cache has it.",
	run: func(p *Pass) {
		for _, app := range p.Apps {
			for _, path := range argo.SourcePaths(app.Body()) {
				source := manifest.Map(app.Body(), path...)
				if problem := whyRevisionMoves(source); problem != "" && !app.generated() {
					p.reportApp(app, finding{path: append(path, "targetRevision"), message: app.title() + " follows " + problem, hint: "name an exact version, a tag, a commit, or the branch itself"})
				}
			}
			bases := app.Evidence.Bases
			if app.Addon != "" && len(app.Sources) > 0 && app.Sources[0].URL != "" && app.Sources[0].Path != "" && app.Sources[0].Release != "" {
				bases = append(slices.Clip(bases), model.Source{URL: app.Sources[0].URL, Version: app.Sources[0].Version, At: app.Sources[0].At})
			}
			for _, base := range bases {
				if problem := whyBaseMoves(base); problem != "" {
					p.reportApp(app, finding{at: base.At, message: fmt.Sprintf("%s is taken at %s", base.URL, problem), hint: "name a release or a commit"})
				}
			}
		}
	},
}

func whyRevisionMoves(source map[string]any) string {
	revision, isText := source["targetRevision"].(string)
	switch {
	case !isText && source["targetRevision"] != nil, source["chart"] != nil && revision == "":
		return "" // invalid-object says so
	case revision == "" || revision == "HEAD":
		return "HEAD, which is whatever branch the repository calls its default"
	case isRange(revision, source["chart"] != nil):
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
		_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
		return err != nil
	}
	return strings.ContainsAny(version, "*^~<>|") || strings.HasSuffix(version, ".x")
}

var movingRefs = []string{"HEAD", "main", "master", "stable", "latest", "develop", "trunk", "nightly", "edge"}

func whyBaseMoves(base model.Source) string {
	address, err := url.Parse(base.URL)
	isFile := err == nil && base.Version == "" && base.Path == "" && slices.ContainsFunc([]string{".yaml", ".yml", ".json"}, func(ending string) bool {
		return strings.HasSuffix(address.Path, ending)
	})
	switch {
	case base.Chart != "" && base.Version == "":
		return "whatever version is newest"
	case base.Chart != "":
		if isRange(base.Version, true) {
			return fmt.Sprintf("the range %q", base.Version)
		}
	case isFile:
		for step := range strings.SplitSeq(address.Path, "/") {
			if slices.Contains(movingRefs, step) {
				return fmt.Sprintf("the moving ref %q", step)
			}
		}
	case slices.Contains(movingRefs, strings.TrimPrefix(base.Version, "refs/heads/")):
		return fmt.Sprintf("the moving ref %q", base.Version)
	case base.Version == "" && base.Path != "":
		return "HEAD, as it names no ref"
	}
	return ""
}
