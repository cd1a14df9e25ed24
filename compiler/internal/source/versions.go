package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// chooseVersion picks as Helm does: the version that is spelt the same, or else
// the newest that the range admits. where names the repository for a fault.
func chooseVersion(name, wanted string, available []string, repo address, where string) (string, error) {
	if wanted != "" && slices.Contains(available, wanted) {
		return wanted, nil
	}
	sorted := parseVersions(available)
	candidates := sorted
	// A registry may hold images under the same name, with tags such as 20250101 or v0.0.19.
	if repo.url.Scheme == "oci" {
		candidates = slices.DeleteFunc(slices.Clone(sorted), func(version *semver.Version) bool {
			_, err := semver.StrictNewVersion(version.Original())
			return err != nil
		})
	}
	wanted = cmp.Or(wanted, "*")
	if version, ok := newest(wanted, candidates); ok {
		return version, nil
	}
	hint := nearestVersions(wanted, sorted)
	if version, ok := newest(wanted, sorted); ok {
		hint = "it has " + version + ", which Helm takes from a registry only if it is written exactly so"
	}
	return "", missing(hint, "%s has no version %s of chart %s", where, wanted, name)
}

// isRange reports whether Argo CD takes a revision for a range. To it, "1.2" is a name.
func isRange(revision string) bool {
	_, err := semver.NewConstraint(revision)
	return err == nil && revision != "" && !isVersion(revision)
}

// parseVersions returns the texts that are versions, oldest first.
func parseVersions(texts []string) []*semver.Version {
	var sorted []*semver.Version
	for _, text := range texts {
		if version, err := semver.NewVersion(text); err == nil {
			sorted = append(sorted, version)
		}
	}
	slices.SortFunc(sorted, func(a, b *semver.Version) int {
		return cmp.Or(a.Compare(b), cmp.Compare(a.Original(), b.Original()))
	})
	return sorted
}

func newest(inRange string, sorted []*semver.Version) (string, bool) {
	if admitted, err := semver.NewConstraint(inRange); err == nil {
		for _, version := range slices.Backward(sorted) {
			if admitted.Check(version) {
				return version.Original(), true
			}
		}
	}
	return "", false
}

func nearestVersions(wanted string, sorted []*semver.Version) string {
	const shown = 3
	end := len(sorted)
	if version, err := semver.NewVersion(strings.TrimLeft(wanted, "^~=<> ")); err == nil {
		next, _ := slices.BinarySearchFunc(sorted, version, (*semver.Version).Compare)
		end = min(end, max(next+1, shown))
	}
	var names []string
	for _, version := range sorted[max(0, end-shown):end] {
		names = append(names, version.Original())
	}
	if len(names) == 0 {
		return ""
	}
	return "the nearest it has: " + strings.Join(names, ", ")
}

func isVersion(text string) bool {
	_, err := semver.NewVersion(text)
	return err == nil
}
