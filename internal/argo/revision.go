package argo

import (
	"strings"

	"github.com/Masterminds/semver/v3"
)

// IsExactVersion reports whether a chart's version names one release, as "1.2.3" and "v2021.07.13-r2" do.
// "1.2" may be a range.
func IsExactVersion(version string) bool {
	_, err := semver.NewVersion(version)
	numbers, _, _ := strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	return err == nil && strings.Count(numbers, ".") == 2
}
