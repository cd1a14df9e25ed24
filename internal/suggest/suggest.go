// Package suggest finds the word that a user probably meant.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Closest returns the candidate nearest to word, if one is near enough to be a
// typing mistake. Case, "-" and "_" are ignored.
func Closest(word string, candidates []string) (string, bool) {
	folded := fold(word)
	// Allow one edit for every three letters, from one up to three.
	maxDistance := min(max(len(folded)/3, 1), 3)
	best := ""
	bestDistance := maxDistance + 1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if candidate == word {
			continue
		}
		d := distance(folded, fold(candidate))
		if d < bestDistance && d < len(folded) {
			best = candidate
			bestDistance = d
		}
	}
	return best, best != ""
}

// Hint returns `did you mean "x"?`, or "" when nothing is near.
func Hint(word string, candidates []string) string { return Correct(word, candidates).Hint() }

// Unknown returns the error for a name that is none of the known ones. Its hint is the nearest, or else otherwise.
func Unknown(noun, name string, known []string, otherwise string) error {
	return fmt.Errorf("there is no %s named %q; %s", noun, name, cmp.Or(Hint(name, known), otherwise))
}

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

// CorrectSlip is Correct for a word that may be right: it corrects only a slip.
func CorrectSlip(word string, candidates []string) Correction {
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if IsSlip(word, candidate) {
			return Correction{Written: word, Meant: candidate}
		}
	}
	return Correction{}
}

// CorrectShortening corrects a word to a shorter or longer form of it, as production to prd.
func CorrectShortening(word string, candidates []string) Correction {
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		short, long := word, candidate
		if len(short) > len(long) {
			short, long = long, short
		}
		// A word that ends as the other does is rather a compound, as preprod is of prod.
		if abbreviates(short, long) && long[len(long)-1] != short[len(short)-1] && !strings.Contains(long, "-") {
			return Correction{Written: word, Meant: candidate}
		}
	}
	return Correction{}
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
	// These are the last three rows of the table of distances between prefixes.
	beforeLast := make([]int, len(b)+1)
	last := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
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
		spare := beforeLast
		beforeLast = last
		last = row
		row = spare
	}
	return last[len(b)]
}

// IsSlip reports whether one name is so near another that it is hardly meant to be a different one.
// Closest is for a word that is known to be wrong. This is stricter, for a name that may be right:
// db-1 is no slip for db-2, nor is eu-west for eu-east.
func IsSlip(written, meant string) bool {
	if written == meant {
		return false
	}
	if slices.Equal(fold(written), fold(meant)) {
		return true
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_.:/", r) }
	writtenWords := strings.FieldsFunc(written, isSeparator)
	meantWords := strings.FieldsFunc(meant, isSeparator)
	if len(writtenWords) != len(meantWords) {
		return false
	}
	slips := 0
	for i, word := range writtenWords {
		if word == meantWords[i] {
			continue
		}
		if !isMisspelt(word, meantWords[i]) {
			return false
		}
		slips++
	}
	return slips <= 1
}

func isMisspelt(word, meant string) bool {
	const digits = "0123456789"
	length := max(len(word), len(meant))
	if length < 4 || strings.Trim(word, digits) == strings.Trim(meant, digits) {
		return false
	}
	edits := distance(fold(word), fold(meant))
	return edits <= 1 || edits == 2 && length >= 8 && word[0] == meant[0]
}

// IsRewording reports whether two names of several words differ only in that one word is shortened,
// as prod is for production, or in that their two words have changed places.
func IsRewording(a, b string) bool {
	wordsOfA := strings.Split(a, "-")
	wordsOfB := strings.Split(b, "-")
	if a == b || len(wordsOfA) < 2 || len(wordsOfA) != len(wordsOfB) {
		return false
	}
	if len(wordsOfA) == 2 && wordsOfA[0] == wordsOfB[1] && wordsOfA[1] == wordsOfB[0] {
		return true
	}
	shortened := 0
	for i, word := range wordsOfA {
		switch {
		case word == wordsOfB[i]:
		case abbreviates(word, wordsOfB[i]) || abbreviates(wordsOfB[i], word):
			shortened++
		default:
			return false
		}
	}
	return shortened == 1
}

func abbreviates(short, long string) bool {
	if len(short) < 3 || len(short) >= len(long) || short[0] != long[0] || strings.ContainsAny(long, "0123456789") {
		return false
	}
	for _, letter := range short {
		var found bool
		if _, long, found = strings.Cut(long, string(letter)); !found {
			return false
		}
	}
	return true
}
