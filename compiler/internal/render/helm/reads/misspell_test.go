package reads_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
)

// misspell drops, doubles, replaces or swaps a letter of the last step, to give a path that is not known.
func misspell(path model.Path, known paths, random *rand.Rand) model.Path {
	for {
		name := path[len(path)-1]
		i := random.IntN(len(name))
		dropped := name[:i] + name[i+1:]
		doubled := name[:i+1] + name[i:]
		replaced := name[:i] + string(rune('a'+random.IntN(26))) + name[i+1:]
		slips := []string{dropped, doubled, replaced}
		if i > 0 {
			slips = append(slips, name[:i-1]+name[i:i+1]+name[i-1:i]+name[i+1:])
		}
		slip := slips[random.IntN(len(slips))]
		if wrong := append(slices.Clone(path[:len(path)-1]), slip); slip != "" && known[wrong.String()] == nil {
			return wrong
		}
	}
}

type tally struct{ seeded, found, suggested int }

func (t *tally) count(found, suggested bool) {
	t.seeded++
	if found {
		t.found++
	}
	if suggested {
		t.suggested++
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%d | %d (%.1f%%)", t.seeded, t.found, 100*float64(t.found)/float64(max(t.seeded, 1)))
}

// TestMisspellingsInRealCharts logs the table of docs/unknown-value.md.
func TestMisspellingsInRealCharts(t *testing.T) {
	var allNamed, allOthers tally
	var table strings.Builder
	for _, each := range realCharts(t) {
		read := analyze(each.outline)
		values := defaults(each.outline)
		named := paths{}
		keys := paths{}
		named.addNamed(nil, each.outline)
		keys.addKeys(nil, values)
		defaultCount := len(keys)
		maps.Copy(keys, named)
		var ofNamed, ofOthers tally
		random := rand.New(rand.NewPCG(1, 1))
		for _, text := range slices.Sorted(maps.Keys(keys)) {
			path := keys[text]
			if len(unreadPaths(read, only(path, 1))) > 0 && named[text] == nil {
				continue // a default that is never read
			}
			wrong := misspell(path, keys, random)
			unread := read.Check([]model.Layer{{Values: only(wrong, 1)}})
			found := len(unread) == 1 && slices.Equal(unread[0].Path, wrong)
			suggested := found && read.Hint(unread[0]) == fmt.Sprintf("did you mean %q?", path[len(path)-1])
			tallies := []*tally{&ofOthers, &allOthers}
			if named[text] != nil {
				tallies = []*tally{&ofNamed, &allNamed}
			}
			for _, tally := range tallies {
				tally.count(found, suggested)
			}
		}
		fmt.Fprintf(&table, "| %s | %d | %d | %s | %s |\n",
			each.name, defaultCount, len(unreadPaths(read, values)), ofNamed, ofOthers)
	}
	t.Logf("\n%s| All | | | %s | %s |\n%d hints name the right key", &table, allNamed, allOthers, allNamed.suggested)
	if allNamed.found*100 < allNamed.seeded*95 {
		t.Errorf("found %s of the misspellings, want 95%%", allNamed)
	}
}
