// Package lists has the operations on slices that the standard library lacks. None changes its arguments.
package lists

import (
	"cmp"
	"slices"
)

// SortedSet returns the items of all the lists, sorted and each once. It never returns nil, so that JSON has a list.
func SortedSet[T cmp.Ordered](lists ...[]T) []T {
	all := []T{}
	for _, list := range lists {
		all = append(all, list...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Filter returns the items that pass a test.
func Filter[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// IsSubsequence reports whether dropping items from long can give short.
func IsSubsequence[T comparable](short, long []T) bool {
	for _, item := range long {
		if len(short) > 0 && short[0] == item {
			short = short[1:]
		}
	}
	return len(short) == 0
}
