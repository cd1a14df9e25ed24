package lists

import (
	"reflect"
	"slices"
	"testing"
)

func TestSortedSet(t *testing.T) {
	first := []string{"b", "a", "b"}
	if got := SortedSet(first, []string{"c", "a"}); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
	if !slices.Equal(first, []string{"b", "a", "b"}) {
		t.Errorf("the argument became %q", first)
	}
	if SortedSet([]string(nil)) == nil {
		t.Error("the empty set is nil, which JSON writes as null")
	}
}

func TestGroupByKeepsTheOrderOfFirstSight(t *testing.T) {
	got := GroupBy([]string{"bb", "a", "cc", "d"}, func(word string) int { return len(word) })
	if want := [][]string{{"bb", "cc"}, {"a", "d"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
