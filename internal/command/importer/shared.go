package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

const sharedFile = "shared.cue"

// entry is an addon, or a cluster's override of one, before it is written.
type entry struct {
	// title names it in a comment.
	title  string
	leaves []leaf
	// helpers name the hidden fields that hold the rest of it.
	helpers []string
}

func (e *entry) set(value any, path ...string) { e.leaves = append(e.leaves, newLeaf(path, value)) }

// unified returns the start of the entry's expression, to which its own struct is added.
func (e *entry) unified() string {
	if len(e.helpers) == 0 {
		return ""
	}
	return strings.Join(e.helpers, " & ") + " & "
}

// bundle is the leaves that just the same entries have.
type bundle struct {
	leaves []leaf
	owners []*entry
}

// isShareable is true of Helm values and of an Application's settings. The rest says what an addon is, and stays in it.
func (l leaf) isShareable() bool {
	isName := slices.Equal(l.path, model.Path{"application", "metadata", "name"})
	return l.isBelow("helm", "values") || l.isBelow("values") || l.isBelow("application") && !isName
}

// bundlesOf sorts what several entries have in common by who has it. Bundles with more owners come first.
func bundlesOf(entries []*entry) []*bundle {
	type identity struct{ key, text string }
	owners := map[identity][]int{}
	var distinct []leaf
	for i, each := range entries {
		for _, field := range lists.Filter(each.leaves, leaf.isShareable) {
			id := identity{field.key, field.text}
			if owners[id] == nil {
				distinct = append(distinct, field)
			}
			owners[id] = append(owners[id], i)
		}
	}

	var bundles []*bundle
	byOwners := map[string]*bundle{}
	for _, field := range distinct {
		indexes := owners[identity{field.key, field.text}]
		if len(indexes) < 2 {
			continue
		}
		key := fmt.Sprint(field.path[0], indexes)
		if byOwners[key] == nil {
			byOwners[key] = &bundle{}
			bundles = append(bundles, byOwners[key])
			for _, i := range indexes {
				byOwners[key].owners = append(byOwners[key].owners, entries[i])
			}
		}
		byOwners[key].leaves = append(byOwners[key].leaves, field)
	}
	slices.SortStableFunc(bundles, func(a, b *bundle) int { return cmp.Compare(len(b.owners), len(a.owners)) })
	return bundles
}

// isWorthAName tells what was copied from what agrees by chance, as two addons with `replicas: 2` do.
func (b *bundle) isWorthAName() bool {
	const (
		fewestLinesSaved = 6
		shortestCopy     = 14
	)
	lines := 0
	for _, each := range b.leaves {
		lines += 1 + strings.Count(each.text, "\n")
		if len(each.text) >= shortestCopy {
			return true
		}
	}
	isPolicy := b.leaves[0].isBelow("application") && len(b.owners) > 2
	return isPolicy || lines > 1 && lines*(len(b.owners)-1) >= fewestLinesSaved
}

// takeFromOwners removes the bundle's leaves from the entries that have them.
func (b *bundle) takeFromOwners() {
	keys := map[string]bool{}
	for _, each := range b.leaves {
		keys[each.key] = true
	}
	for _, owner := range b.owners {
		owner.leaves = lists.Filter(owner.leaves, func(each leaf) bool { return !keys[each.key] })
	}
}

// topics returns the words that name a bundle: its first key or two, and the next level if there is only one.
func (b *bundle) topics() []string {
	var paths []model.Path
	for _, each := range b.leaves {
		isFrame := each.path[0] == "helm" || each.path[0] == "application" && len(each.path) > 2
		if isFrame {
			paths = append(paths, each.path[2:])
		} else {
			paths = append(paths, each.path[1:])
		}
	}
	stepsAt := func(depth int) (steps []string) {
		for _, path := range paths {
			if depth < len(path) && !slices.Contains(steps, path[depth]) {
				steps = append(steps, path[depth])
			}
		}
		return steps
	}
	top, next := stepsAt(0), stepsAt(1)
	isSyncPolicy := slices.Equal(top, []string{"syncPolicy"})
	switch {
	case isSyncPolicy && len(b.leaves) == 1 && b.leaves[0].value == nil:
		return []string{"manual", "sync"}
	case isSyncPolicy && slices.Equal(next, []string{"syncOptions"}):
		return next
	case len(top) == 1 && len(next) == 1:
		return []string{top[0], next[0][strings.LastIndex(next[0], "/")+1:]}
	case len(top) == 1:
		return top
	case len(top) == 2:
		return []string{top[0], "and", top[1]}
	case b.leaves[0].isBelow("application"):
		return []string{"application"}
	}
	return []string{"common", "values"}
}

// share moves what several entries have in common into hidden fields.
func (d *drafter) share(entries []*entry) {
	for _, each := range lists.Filter(bundlesOf(entries), (*bundle).isWorthAName) {
		name := "_" + uniqueIdentifier(each.topics(), d.helperNames)
		each.takeFromOwners()
		var titles []string
		for _, owner := range each.owners {
			owner.helpers = append(owner.helpers, name)
			titles = append(titles, owner.title)
		}

		fields := fieldsOf(each.leaves)
		key := manifest.Keys(fields)[0]
		text := style.Field(key, fields[key])
		if readsCluster(fields) {
			text = block{"cluster: _", text}.String()
		}
		usedBy := words.List(lists.SortedSet(titles))
		d.helpers = append(d.helpers, fmt.Sprintf("// For %s.\n%s: %s", usedBy, name, text))
	}
}

// takeFleetApplication removes the settings that every addon gives its Application, and returns them.
func takeFleetApplication(addons []*entry) map[string]any {
	for _, each := range bundlesOf(addons) {
		if len(each.owners) == len(addons) && each.leaves[0].isBelow("application") {
			each.leaves = lists.Filter(each.leaves, func(field leaf) bool {
				_, isExpression := field.value.(cuetext.Expression)
				return !isExpression
			})
			each.takeFromOwners()
			return manifest.Map(fieldsOf(each.leaves), "application")
		}
	}
	return nil
}
