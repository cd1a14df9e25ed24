package upgrade

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/garboard/garboard/compiler/model"
)

// version is a chart's version or a git tag that ends in one, as "web-v1.2.3" does.
type version struct {
	text string
	// series tells apart the tags of a repository that releases several things.
	series string
	hasV   bool
	// parts counts its numbers. Beside v1.2.3, a tag v1.2 usually moves.
	parts  int
	number *semver.Version
}

var versionText = regexp.MustCompile(`^(|.*?[-_/@])(v?)(\d+\.\d+(?:\.\d+)?)([-+][-+.\w]+)?$`)

// parseVersion returns false for a commit, a branch, or any other tag.
func parseVersion(text string) (version, bool) {
	match := versionText.FindStringSubmatch(text)
	if match == nil {
		return version{}, false
	}
	number, err := semver.NewVersion(match[3] + match[4])
	parts := strings.Count(match[3], ".") + 1
	return version{text: text, series: match[1], hasV: match[2] != "", parts: parts, number: number}, err == nil
}

// isNewer reports whether both are versions of one series, and a is the later.
func isNewer(a, b string) bool {
	first, firstIsVersion := parseVersion(a)
	second, secondIsVersion := parseVersion(b)
	return firstIsVersion && secondIsVersion && first.series == second.series && first.number.GreaterThan(second.number)
}

// compareVersions puts older versions first, and before them what is no version.
func compareVersions(a, b string) int {
	first, firstIsVersion := parseVersion(a)
	second, secondIsVersion := parseVersion(b)
	switch {
	case firstIsVersion && secondIsVersion:
		return cmp.Or(first.number.Compare(second.number), cmp.Compare(a, b))
	case firstIsVersion:
		return 1
	case secondIsVersion:
		return -1
	}
	return cmp.Compare(a, b)
}

// successors are the releases that could take the place of a pinned version, oldest first.
type successors struct {
	current  version
	releases []version
}

// successorsOf returns none for a pin that is not a version.
func successorsOf(pin model.Pin, releases []model.Release) successors {
	current, ok := parseVersion(pin.Version)
	if !ok {
		return successors{}
	}
	// A registry may hold images under the chart's name, with tags such as v0.0.19.
	excludesV := strings.HasPrefix(pin.Repo, "oci://") && !current.hasV
	var all []version
	for _, release := range releases {
		each, ok := parseVersion(release.Version)
		isAlike := ok && each.series == current.series && each.parts == current.parts
		if isAlike && (!excludesV || !each.hasV) {
			all = append(all, each)
		}
	}
	// Of 1.2.3 and v1.2.3, the one that is spelt like the pin comes last.
	likeness := func(v version) int {
		if v.hasV == current.hasV {
			return 1
		}
		return 0
	}
	slices.SortFunc(all, func(a, b version) int {
		return cmp.Or(a.number.Compare(b.number), likeness(a)-likeness(b), cmp.Compare(a.text, b.text))
	})
	return successors{current: current, releases: all}
}

// newest returns the last release that is admitted, or "".
func (s successors) newest(admits func(*semver.Version) bool) string {
	for _, each := range slices.Backward(s.releases) {
		if admits(each.number) {
			return each.text
		}
	}
	return ""
}

// newestWithin returns the newest release that keeps the first numbers of the pin, or "" if none is newer than it.
func (s successors) newestWithin(kept int) string {
	return s.newest(func(number *semver.Version) bool {
		isWithin := sharedNumbers(number, s.current.number) >= kept
		return isWithin && number.GreaterThan(s.current.number) && s.isOffered(number)
	})
}

// How many leading numbers a step keeps.
const (
	majorStep = iota
	minorStep
	patchStep
	preReleaseStep
)

// isOffered admits a pre-release only after another of the same version, or if there are no others.
func (s successors) isOffered(number *semver.Version) bool {
	isStable := func(v version) bool { return v.number.Prerelease() == "" }
	return number.Prerelease() == "" || !isStable(s.current) &&
		(sharedNumbers(number, s.current.number) == preReleaseStep || !slices.ContainsFunc(s.releases, isStable))
}

func sharedNumbers(a, b *semver.Version) int {
	switch {
	case a.Major() != b.Major():
		return majorStep
	case a.Minor() != b.Minor():
		return minorStep
	case a.Patch() != b.Patch():
		return patchStep
	}
	return preReleaseStep
}

// admitsKubernetes reads a chart's kubeVersion as Helm does.
func admitsKubernetes(kubeVersion, kubernetes string) bool {
	if kubeVersion == "" {
		return true
	}
	admitted, rangeErr := semver.NewConstraint(kubeVersion)
	number, versionErr := semver.NewVersion(kubernetes)
	return rangeErr == nil && versionErr == nil && admitted.Check(number)
}
