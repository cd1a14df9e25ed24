package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

// fewestSharers is the number of objects from which the same edit is shown once.
const fewestSharers = 3

// sharedEdit holds the fields that change alike in the same objects.
type sharedEdit struct {
	fields  []fields.Field
	members []member
}

// member is one object of a shared edit, with the clusters on which it has that edit.
type member struct {
	Addon    string
	Object   diff.Identity
	Clusters []string
}

// takeShared takes the fields that many objects share out of the changes. A change that has no more to say is dropped.
func takeShared(changes []diff.Change) (rest []diff.Change, shared []sharedEdit) {
	changes = splitMaps(changes)
	shared, isShared := findShared(changes)
	for _, change := range changes {
		tookAny := false
		for i, each := range change.Edits {
			change.Edits[i].Fields = slices.DeleteFunc(each.Fields, func(field fields.Field) bool {
				return isShared[shareKey(change, field)]
			})
			tookAny = tookAny || len(change.Edits[i].Fields) < len(each.Fields)
		}
		if !tookAny || !isQuiet(change) {
			rest = append(rest, change)
		}
	}
	return rest, shared
}

// splitMaps returns a copy in which a new label reads the same whether or not its object had labels before.
func splitMaps(changes []diff.Change) []diff.Change {
	changes = slices.Clone(changes)
	for i, change := range changes {
		changes[i].Edits = slices.Clone(change.Edits)
		for j, each := range change.Edits {
			if change.Action == fields.Changed {
				changes[i].Edits[j].Fields = fields.SplitLabels(each.Fields)
			} else {
				changes[i].Edits[j].Fields = slices.Clone(each.Fields)
			}
		}
	}
	return changes
}

// shareKey is the same for fields that change alike, and empty for one that stays with its object.
func shareKey(change diff.Change, field fields.Field) string {
	if change.Action != fields.Changed || field.VersionLabel || change.IsCRD() && inSpec(field) {
		return ""
	}
	key := inline(field)
	// Two hidden values look the same, but may not be.
	if strings.Contains(key, fields.Hidden) || strings.Contains(key, secret.Hidden) {
		return ""
	}
	return key
}

// findShared also returns the keys of the shared fields.
func findShared(changes []diff.Change) ([]sharedEdit, map[string]bool) {
	var keys []string
	byKey := map[string]*sharedEdit{}
	for _, change := range changes {
		for _, each := range change.Edits {
			for _, field := range each.Fields {
				key := shareKey(change, field)
				if key == "" {
					continue
				}
				if byKey[key] == nil {
					keys = append(keys, key)
					byKey[key] = &sharedEdit{fields: []fields.Field{field}}
				}
				byKey[key].add(member{change.Addon, change.Identity, each.Clusters})
			}
		}
	}

	var shared []sharedEdit
	isShared := map[string]bool{}
	indexOf := map[string]int{}
	for _, key := range keys {
		found := byKey[key]
		if len(found.members) < fewestSharers {
			continue
		}
		isShared[key] = true
		members := inline(found.members)
		if i, known := indexOf[members]; known {
			shared[i].fields = append(shared[i].fields, found.fields...)
		} else {
			indexOf[members] = len(shared)
			shared = append(shared, *found)
		}
	}
	return shared, isShared
}

// add takes the objects in order. One can come twice, if it had labels on only some of its clusters.
func (s *sharedEdit) add(next member) {
	if len(s.members) > 0 {
		last := &s.members[len(s.members)-1]
		if last.Addon == next.Addon && last.Object == next.Object {
			last.Clusters = lists.SortedSet(last.Clusters, next.Clusters)
			return
		}
	}
	s.members = append(s.members, next)
}

// addons returns those that the edit touches. The objects that belong to none count as the addon "".
func (s sharedEdit) addons() []string {
	var addons []string
	for _, each := range s.members {
		addons = append(addons, each.Addon)
	}
	return lists.SortedSet(addons)
}

func (s sharedEdit) layOut(noun string) entry {
	members := slices.SortedStableFunc(slices.Values(s.members), func(a, b member) int {
		return cmp.Compare(rankOf(a.Object), rankOf(b.Object))
	})
	var clusters []string
	for _, each := range members {
		clusters = append(clusters, each.Clusters...)
	}
	clusters = lists.SortedSet(clusters)

	title := words.Count(len(members), "object")
	if addons := slices.DeleteFunc(s.addons(), func(addon string) bool { return addon == "" }); len(addons) > 1 {
		title = fmt.Sprintf("%s of %s", title, words.Count(len(addons), noun))
	}
	return entry{
		Action:   fields.Changed,
		Title:    title,
		Clusters: clusters,
		Members:  members,
		Edits:    []edit{{Clusters: clusters, Lines: fold(linesOf(s.fields), changedLines)}},
		rank:     rankOf(members[0].Object),
	}
}

// Title names the object as its own entry would.
func (m member) Title() string { return objectTitle(m.Object) }

// memberList names the first objects of a shared edit, and counts the rest.
func memberList(members []member) string {
	var titles []string
	for _, each := range members {
		titles = append(titles, each.Object.String())
	}
	return names(titles)
}
