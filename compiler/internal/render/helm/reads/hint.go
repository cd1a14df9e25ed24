package reads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/suggest"
)

// A hint lists no more than this many other paths, or sibling keys.
const maxOtherPaths, maxSiblings = 3, 12

// Correction returns the key that an unread one is a misspelling of, or the zero value.
// A key that the chart's values.yaml lists is spelt as the chart meant, so it has none.
func (r *Reads) Correction(unread Unread) suggest.Correction {
	if r.isIdle(unread.Path) {
		return suggest.Correction{}
	}
	return suggest.Correct(unread.name(), unread.siblings())
}

// Hint says what to write instead of an unread key. It quotes no value.
func (r *Reads) Hint(unread Unread) string {
	if r.isIdle(unread.Path) {
		return "the chart's values.yaml lists it, but no template uses it; remove it"
	}
	if hint := r.Correction(unread).Hint(); hint != "" {
		return hint
	}
	if paths := r.otherPaths(unread); len(paths) > 0 && len(paths) <= maxOtherPaths {
		return fmt.Sprintf("the chart reads %s; move it there", strings.Join(paths, " and "))
	}

	siblings := unread.siblings()
	if slices.ContainsFunc(unread.beside, func(key *Key) bool { return key.Chart }) {
		siblings = slices.DeleteFunc(siblings, func(name string) bool { return name == "global" }) // every chart has it
	}
	if len(siblings) == 0 || len(siblings) > maxSiblings {
		return "remove it, or look for its new name in the chart's values.yaml"
	}
	for i, name := range siblings {
		siblings[i] = model.Path{name}.String()
	}
	return "remove it, or use a key that the chart reads there: " + strings.Join(siblings, ", ")
}

// candidate is another path at which a key of the same name is read.
type candidate struct {
	path model.Path
	// stillUnread counts the keys below it that would be unread there too.
	stillUnread int
}

// otherPaths returns the likeliest other places for a key: those that add levels
// to its path or drop some, or else the only place where the name is read.
func (r *Reads) otherPaths(unread Unread) []string {
	all := r.candidates(unread)
	if len(all) > 1 {
		all = slices.DeleteFunc(all, func(c candidate) bool {
			return !lists.IsSubsequence(c.path, unread.Path) && !lists.IsSubsequence(unread.Path, c.path)
		})
	}

	distance := func(c candidate) int { return max(len(c.path)-len(unread.Path), len(unread.Path)-len(c.path)) }
	compare := func(a, b candidate) int { return cmp.Or(a.stillUnread-b.stillUnread, distance(a)-distance(b)) }
	slices.SortFunc(all, compare)

	var best []string
	for _, each := range all {
		if compare(each, all[0]) == 0 {
			best = append(best, each.path.String())
		}
	}
	slices.Sort(best)
	return best
}

// candidates returns every path at which the name of an unread key is read.
func (r *Reads) candidates(unread Unread) []candidate {
	var all []candidate
	var visit func(*Key, model.Path)
	visit = func(parent *Key, path model.Path) {
		for name, key := range parent.Named {
			// A leading "_" marks a chart's private keys, and globals are best set at the top.
			if strings.HasPrefix(name, "_") || name == "global" && len(path) > 0 && parent.Chart {
				continue
			}
			if name == unread.name() {
				var s search
				s.visit(unread.value, []*Key{key}, false)
				all = append(all, candidate{append(slices.Clone(path), name), len(s.found)})
			}
			visit(key, append(path, name))
		}
	}
	visit(r.Values, nil)
	return all
}
