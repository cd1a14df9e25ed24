package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// InText returns what may be a credential inside a text, such as a configuration file, a script or an argument.
func InText(text string) []Match {
	matches := slices.Concat(findTokens(text), findLogins(text), findPhrases(text), findSettings(text))
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.start, b.start) })
	return matches
}

// AssignedIn returns the name of a credential that is set inside a text, or "".
func AssignedIn(text string) string {
	for _, match := range InText(text) {
		if match.Name != "" && match.Confidence >= Likely {
			return match.Name
		}
	}
	return ""
}

// part returns a match for a part of a text.
func part(text string, start, end int) Match {
	return Match{Value: text[start:end], start: start, end: end}
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineWithin returns the line that has a byte, or "" if the text has no other.
func lineWithin(text string, offset int) string {
	if !strings.Contains(text, "\n") {
		return ""
	}
	return strings.TrimSpace(firstLine(text[lineStart(text, offset):]))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r")
}

// findSettings finds the values that follow the name of a credential. It goes from
// cue to cue, which is many times faster than a regular expression over the whole text.
func findSettings(text string) []Match {
	if !strings.ContainsAny(text, "=:> \t") {
		return nil
	}
	lower := lowerASCII(text)
	var matches []Match
	seen := map[int]bool{}
	isProgram := sync.OnceValue(func() bool { return statement().MatchString(text) })
	for _, cue := range nameCues {
		for from := 0; ; {
			offset := strings.Index(lower[from:], cue)
			if offset < 0 {
				break
			}
			start, end := nameAround(text, from+offset)
			from = end
			if seen[start] || meaningOf(text[start:end]) == unrelated {
				continue
			}
			seen[start] = true
			if match := settingAt(text, start, end, isProgram); match.Confidence > 0 {
				matches = append(matches, match)
			}
		}
	}
	return matches
}

// lowerASCII keeps every byte at its offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b - 'A' + 'a'
		}
	}
	return string(lower)
}

// nameAround returns the bounds of the name that has a byte.
func nameAround(text string, offset int) (start, end int) {
	const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	start = len(strings.TrimRight(text[:offset], nameBytes))
	end = len(text) - len(strings.TrimLeft(text[offset:], nameBytes))
	return start, end
}
