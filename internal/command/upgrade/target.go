package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/words"
)

// pinsToUpgrade returns the selected pins of one source of the addon: the one at a URL, or else its first.
func pinsToUpgrade(survey *compiler.Survey, options Options) ([]model.Pin, error) {
	pins := slices.DeleteFunc(slices.Clone(survey.Pins), func(pin model.Pin) bool {
		return pin.Addon != options.Addon || !survey.SelectsCluster(pin.Cluster)
	})
	if len(pins) == 0 {
		return nil, fmt.Errorf("no selected cluster has %s with a remote chart or git source; "+
			"`garboard outdated` lists what can be upgraded", options.Addon)
	}
	sources := lists.GroupBy(pins, sourceOf)
	if options.Source == "" {
		return sources[0], nil
	}
	urls := map[string]bool{}
	// A chart needs no URL, so one that it shares with manifests means those.
	for _, ofSource := range slices.Backward(sources) {
		url := sourceOf(ofSource[0]).url()
		if options.Source == url {
			return ofSource, nil
		}
		urls[url] = true
	}
	known := words.List(slices.Sorted(maps.Keys(urls)))
	return nil, fmt.Errorf("%s has no source %s; it has: %s", options.Addon, options.Source, known)
}

// refText matches what can stand between quotes in CUE, YAML and JSON alike.
var refText = regexp.MustCompile(`^\w[-+./@\w]*$`)

// isExact reports whether --to names one release, so that it may do without a list of them.
func isExact(to string, pin model.Pin) bool {
	if parsed, ok := parseVersion(to); ok && parsed.parts == 3 {
		return refText.MatchString(to)
	}
	return pin.Git != "" && refText.MatchString(to) && !isStep(to)
}

// isStep reports whether --to says how far to go, and names no version.
func isStep(to string) bool { return to == "patch" || to == "minor" }

// chooseTarget returns the version that --to stands for. Steps count from the oldest version in use.
func chooseTarget(to string, pins []model.Pin, releases []model.Release) (string, error) {
	oldest := byVersion(pins)[0][0]
	next := successorsOf(oldest, releases)
	isListed := slices.ContainsFunc(releases, func(release model.Release) bool { return release.Version == to })
	var target string
	switch {
	case to == "":
		target = latest(pins, releases)
	case to == "patch" && len(next.releases) > 0:
		target = cmp.Or(next.newestWithin(patchStep), oldest.Version)
	case to == "minor" && len(next.releases) > 0:
		target = cmp.Or(next.newestWithin(minorStep), oldest.Version)
	case isListed && isExact(to, oldest):
		target = to
	default:
		// As a range, 1.2.3 also finds v1.2.3.
		if admitted, err := semver.NewConstraint(to); err == nil {
			target = next.newest(admitted.Check)
		}
		if target == "" && isExact(to, oldest) {
			target = to
		}
	}
	switch {
	case target != "":
		return target, nil
	case len(next.releases) == 0:
		const format = "%s is at %s, which cannot be compared with the versions of %s; name one with --to"
		return "", refusal.Errorf(format, oldest.Addon, oldest.Version, sourceOf(oldest).url())
	}
	const format = "%s has no version that matches %q; the newest is %s"
	return "", refusal.Errorf(format, sourceOf(oldest).url(), to, latest(pins, releases))
}

// clustersToMove returns the clusters that are to have the target. One that is ahead of it stays,
// unless the user has named a version that no cluster is behind, and so means to go back.
func clustersToMove(pins []model.Pin, target, to string) map[string]bool {
	isNamed := to != "" && !isStep(to)
	isBehind := func(pin model.Pin) bool { return isNewer(target, pin.Version) }
	goesBack := isNamed && !slices.ContainsFunc(pins, isBehind)
	clusters := map[string]bool{}
	for _, pin := range pins {
		if goesBack || !isNewer(pin.Version, target) {
			clusters[pin.Cluster] = true
		}
	}
	return clusters
}
