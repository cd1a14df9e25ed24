// Package standin makes the text that takes the place of a value which a repository does not
// hold, such as a cluster's name. What is rendered from it shows which fields rest on that value.
package standin

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Cause marks a finding that says what a stand-in leaves unchecked.
const Cause model.Cause = "stand-in"

// Soften takes the finding that stands for a group, and makes it a warning if only stand-in
// clusters have the fault: it may be that no real one gets it.
func Soften(finding diag.Finding, group []diag.Finding) diag.Finding {
	if slices.ContainsFunc(group, func(each diag.Finding) bool { return !each.ForStandIn }) {
		return finding
	}
	finding.Severity = model.Warning
	finding.Notes = append(slices.Clip(finding.Notes), model.Note{Message: "no known cluster gets this"})
	return finding
}

const prefix = "stand-in-"

// MaxTokens is the number of different tokens.
const MaxTokens = 100

var token = regexp.MustCompile(prefix + `\d\d`)

// Token returns the nth placeholder, which is valid as a name, a label and a step of a path.
func Token(n int) string { return fmt.Sprintf("%s%02d", prefix, n%MaxTokens) }

// In reports whether a text holds a token.
func In(text string) bool { return strings.Contains(text, prefix) && token.MatchString(text) }

// Keys returns the keys under which some values hold a token.
func Keys(values any) (keys []string) {
	manifest.EachLeaf(values, nil, func(at model.Path, leaf any) {
		if len(at) > 0 && In(manifest.String(leaf)) {
			keys = append(keys, at[len(at)-1])
		}
	})
	return keys
}

// Guess holds the text that some tokens may stand for.
type Guess map[string]string

// Apply puts the guesses in the place of their tokens.
func (g Guess) Apply(text string) string {
	return token.ReplaceAllStringFunc(text, func(found string) string {
		if value, isGuessed := g[found]; isGuessed {
			return value
		}
		return found
	})
}

// Fit returns a guess for each name that a path with tokens may stand for. A token stands for part
// of one step or, at the start and before a word, for a folder with its slash or for nothing.
func Fit(written string, names []string) (guesses []Guess) {
	tokens := token.FindAllString(written, -1)
	literals := token.Split(written, -1)
	if len(tokens) == 0 || strings.Trim(strings.Join(literals, ""), "/.") == "" {
		return nil // with nothing written out, every folder would fit
	}
	pattern := "^" + regexp.QuoteMeta(literals[0])
	for i, after := range literals[1:] {
		if i == 0 && literals[0] == "" && startsWithFolder.MatchString(after) {
			pattern += `((?:\w[\w.-]*/)*)`
		} else {
			pattern += `(\w[\w.-]*)`
		}
		pattern += regexp.QuoteMeta(after)
	}
	fits, err := regexp.Compile(pattern + "$")
	if err != nil {
		return nil // the path is not UTF-8
	}
	for _, name := range names {
		match := fits.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		guess := Guess{}
		for i, each := range tokens {
			guess[each] = match[i+1]
		}
		// A token that stands twice must stand for the same.
		if guess.Apply(written) == name {
			guesses = append(guesses, guess)
		}
	}
	return guesses
}

var startsWithFolder = regexp.MustCompile(`^[A-Za-z][\w-]*/`)

// FoldersOf returns the folders that hold some files, less the hidden ones and what is in them.
func FoldersOf(files []string) []string {
	folders := map[string]bool{}
	for _, file := range files {
		for folder := path.Dir(file); folder != "." && !folders[folder]; folder = path.Dir(folder) {
			if !strings.Contains("/"+folder, "/.") {
				folders[folder] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(folders))
}
