// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

// Closest returns the candidate nearest to word, if one is near enough to be a
// slip of the hand. Case, "-" and "_" make no distance.
func Closest(word string, candidates []string) (string, bool) {
	folded := fold(word)
	best, bestDistance := "", min(max(len(folded)/3, 1), 3)+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if candidate == word {
			continue
		}
		if d := distance(folded, fold(candidate)); d < bestDistance && d < len(folded) {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

// Hint returns `did you mean "x"?`, or "" when nothing is near.
func Hint(word string, candidates []string) string { return Correct(word, candidates).Hint() }

// Correction is a word as it was written, and the word that should stand in its place.
// The zero value corrects nothing.
type Correction struct {
	Written string `json:",omitempty"`
	Meant   string `json:",omitempty"`
}

// Correct returns the correction of word to the nearest candidate, if one is near.
func Correct(word string, candidates []string) Correction {
	closest, ok := Closest(word, candidates)
	if !ok {
		return Correction{}
	}
	return Correction{Written: word, Meant: closest}
}

// Hint returns `did you mean "x"?`, or "" when there is no correction.
func (c Correction) Hint() string {
	if c.Meant == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", c.Meant)
}

var separators = strings.NewReplacer("-", "", "_", "")

func fold(word string) []rune { return []rune(separators.Replace(strings.ToLower(word))) }

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	beforeLast, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], beforeLast[j-1]+1)
			}
		}
		beforeLast, last, row = last, row, beforeLast
	}
	return last[len(b)]
}
