// Package kube knows what Kubernetes serves: its built-in kinds in each
// release, and the kinds that a CustomResourceDefinition adds.
package kube

import (
	"fmt"
	"strconv"
	"strings"
)

// Version is a Kubernetes release. The zero value means that it is not known.
type Version struct{ Major, Minor, Patch int }

// ParseVersion reads "1.32", "1.32.8", or a version as a cluster reports it,
// such as "v1.32.8-eks-e386d34".
func ParseVersion(text string) (Version, error) {
	invalid := fmt.Errorf(`%q is not a Kubernetes version such as "1.32" or "1.32.8"`, text)
	release := strings.TrimPrefix(strings.TrimSpace(text), "v")
	if suffix := strings.IndexAny(release, "-+"); suffix >= 0 {
		release = release[:suffix]
	}
	parts := strings.Split(release, ".")
	if len(parts) < 2 || len(parts) > 3 {
		return Version{}, invalid
	}
	var numbers [3]int
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return Version{}, invalid
		}
		numbers[i] = int(number)
	}
	if numbers[0] != 1 {
		return Version{}, invalid
	}
	return Version{numbers[0], numbers[1], numbers[2]}, nil
}

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Release returns the version without its patch number, as in "1.32".
func (v Version) Release() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Before reports whether v is known, and older than Kubernetes 1.<minor>.
func (v Version) Before(minor int) bool { return v != Version{} && v.Minor < minor }

// OrNewest returns v or, if it is not known, the newest release that garboard knows.
func (v Version) OrNewest() Version {
	if v == (Version{}) {
		return Version{Major: 1, Minor: newestMinor}
	}
	return v
}

// Nearest returns the release whose kinds stand in for those of v, and whether that is another one.
func (v Version) Nearest() (nearest Version, isOther bool) {
	minor := min(max(v.OrNewest().Minor, oldestMinor), newestMinor)
	return Version{Major: 1, Minor: minor}, minor != v.OrNewest().Minor
}
