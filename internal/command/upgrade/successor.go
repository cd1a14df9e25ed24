package upgrade

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// charts is a chart before and after an upgrade.
type charts struct{ before, after *model.Chart }

// likelyName returns the key that has most likely taken the place of one that is no longer read, or nil.
// A wrong guess costs more than none, so two equally likely keys give none.
func (c charts) likelyName(dropped model.Path, value any) model.Path {
	var best model.Path
	bestScore := 0.0
	for _, key := range c.after.Keys {
		score := c.likeness(dropped, key)
		if score < bestScore || score == 0 || !c.accepts(key, value) {
			continue
		}
		best = key
		if score == bestScore {
			best = nil
		}
		bestScore = score
	}
	return best
}

// likeness is 0 for a key that is no heir of the dropped one, and greater for a likelier one.
func (c charts) likeness(dropped, key model.Path) float64 {
	// Shares of words, of which the first may stand alone and the second needs other evidence.
	const mostWords, halfTheWords = 0.6, 0.5
	oldName, newName := dropped[len(dropped)-1], key[len(key)-1]
	inPaths := overlap(dropped, key)
	inNames := overlap(model.Path{oldName}, model.Path{newName})
	// Names such as these are everywhere, so they say nothing by themselves.
	isCommon := slices.Contains([]string{"enabled", "create", "name", "port", "annotations", "labels"}, oldName)

	if _, wasRead := slices.BinarySearchFunc(c.before.Keys, key, slices.Compare); wasRead {
		// A chart often reads both places for a while.
		isNested := lists.IsSubsequence(key, dropped) || lists.IsSubsequence(dropped, key)
		if oldName == newName && isNested && !isCommon && inPaths > mostWords {
			return inPaths
		}
		return 0
	}

	oldDefault := manifest.Get(c.before.Defaults, dropped...)
	hasSameDefault := isDistinctive(oldDefault) && reflect.DeepEqual(oldDefault, manifest.Get(c.after.Defaults, key...))
	isSibling := slices.Equal(dropped[:len(dropped)-1], key[:len(key)-1])
	_, isRespelt := suggest.Closest(oldName, []string{newName})
	var isHeir bool
	switch {
	case isSibling:
		isHeir = inNames >= halfTheWords || isRespelt || hasSameDefault || c.sharesChildren(dropped, key)
	case oldName == newName:
		isHeir = !isCommon || inPaths > mostWords
	default:
		isHeir = inNames > 0 && (inPaths > mostWords || hasSameDefault)
	}
	if !isHeir {
		return 0
	}
	score := 1 + inPaths + inNames
	if hasSameDefault {
		score++
	}
	return score
}

// sharesChildren reports whether a new map has all the keys of a dropped one, and those are several.
func (c charts) sharesChildren(dropped, key model.Path) bool {
	children := manifest.Keys(c.before.Defaults, dropped...)
	heirs := manifest.Keys(c.after.Defaults, key...)
	return len(children) > 1 && !slices.ContainsFunc(children, func(name string) bool {
		return !slices.Contains(heirs, name)
	})
}

// accepts reports whether a value could be moved to a key of the new chart as it is.
func (c charts) accepts(key model.Path, value any) bool {
	usual := manifest.Get(c.after.Defaults, key...)
	if usual != nil && value != nil && kindOf(usual) != kindOf(value) {
		return false
	}
	return isRead(c.after, key, value)
}

func isRead(chart *model.Chart, path model.Path, value any) bool {
	return len(chart.Unread([]model.Layer{{Values: manifest.With(nil, value, path...)}})) == 0
}

func kindOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "map"
	case []any:
		return "list"
	}
	return "single value"
}

// isDistinctive reports whether two keys would hardly have this default by chance.
func isDistinctive(value any) bool {
	_, isSwitch := value.(bool)
	return !isSwitch && !isEmpty(value) && value != 0.0 && value != 1.0
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

var word = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]+`)

// stems returns the distinct words of a path, without the endings in which logs and logging differ.
func stems(path model.Path) []string {
	found := word.FindAllString(strings.Join(path, " "), -1)
	for i, each := range found {
		each = strings.ToLower(each)
		for _, ending := range []string{"s", "ging", "ing"} {
			if stem, ok := strings.CutSuffix(each, ending); ok && len(stem) > 1 {
				each = stem
			}
		}
		found[i] = each
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// overlap is the share of their words that two paths have in common, from 0 to 1.
func overlap(a, b model.Path) float64 {
	first, second := stems(a), stems(b)
	shared := 0
	for _, stem := range first {
		if slices.ContainsFunc(second, func(other string) bool { return isSameWord(stem, other) }) {
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(first)+len(second), 1))
}

// isSameWord also takes config for configuration.
func isSameWord(a, b string) bool {
	const shortestAbbreviation = 3
	isAbbreviated := strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
	return a == b || isAbbreviated && min(len(a), len(b)) >= shortestAbbreviation
}
