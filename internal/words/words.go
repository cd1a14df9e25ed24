// Package words holds the bits of English that messages share.
package words

import (
	"cmp"
	"fmt"
	"strings"
)

// Count returns "1 cluster" or "2 clusters".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// WithArticle returns "a Role" or "an Issuer".
func WithArticle(noun string) string {
	if strings.IndexAny(noun, "AEIOUaeiou") == 0 {
		return "an " + noun
	}
	return "a " + noun
}

// List joins names with commas, and counts those past the first few.
func List(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-2], ", "), len(names)-most+2)
	}
	return strings.Join(names, ", ")
}

// FleetHas returns the hint for a name that the fleet does not have.
func FleetHas(names []string) string { return "the fleet has: " + cmp.Or(List(names), "none") }
