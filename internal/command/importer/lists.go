package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// asList returns items as decoded JSON holds them.
func asList[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// commonValue returns the first item's value, and whether all have it.
func commonValue[Item any, T comparable](items []Item, of func(Item) T) (T, bool) {
	first := of(items[0])
	return first, !slices.ContainsFunc(items, func(item Item) bool { return of(item) != first })
}

// mostCommon returns the text that most items have, or "" if there are no items.
func mostCommon[T any](items []T, of func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	counts := map[string]int{}
	for _, item := range items {
		counts[of(item)]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// uniqueLabel returns a DNS label like name that is not taken.
func uniqueLabel(name string, taken func(string) bool) string {
	const longest = 58 // leaves room for a number
	name = notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	name = cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "unnamed")
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = fmt.Sprintf("%s-%d", name, n)
	}
	return candidate
}

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// uniqueIdentifier joins some words in camel case, as a name that is not yet in taken, and adds it there.
func uniqueIdentifier(words []string, taken map[string]bool) string {
	name := ""
	for _, word := range strings.Fields(notInIdentifier.ReplaceAllString(strings.Join(words, " "), " ")) {
		if name != "" {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		name += word
	}
	name = cmp.Or(strings.TrimLeft(name, "0123456789"), "value")
	candidate := name
	for n := 2; taken[candidate]; n++ {
		candidate = fmt.Sprint(name, n)
	}
	taken[candidate] = true
	return candidate
}
