// Package format writes a diff as text, Markdown, HTML or a commit message.
package format

import (
	"cmp"
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/words"
)

// section is the changes of one addon, folded and laid out in lines.
type section struct {
	Addon string
	// Shared marks the one section that holds the edits which several addons share.
	Shared   bool
	Clusters []string
	Entries  []entry
	// Relabelled counts the objects that are left out because only their version labels change.
	Relabelled int
	noun       string
}

// entry is the change of one object, or an edit that its members share.
type entry struct {
	Action   fields.Action
	Title    string
	Clusters []string
	Members  []member
	Effects  []effect
	Edits    []edit
	rank     rank
}

type edit struct {
	Clusters []string
	// Partial says that the edit is on only some of the object's clusters.
	Partial bool
	Lines   []line
}

// Title names the addon, or the objects that belong to none.
func (s section) Title() string {
	switch {
	case s.Shared:
		return "Several " + s.noun + "s"
	case s.Addon == "" && s.noun == "Application":
		return "Applied by hand"
	case s.Addon == "":
		return "Argo CD (projects, clusters)"
	}
	return plain(s.Addon)
}

// Note says what the section leaves out.
func (s section) Note() string {
	if s.Relabelled == 0 {
		return ""
	}
	return "only version labels change on " + words.Count(s.Relabelled, "object")
}

func sign(action fields.Action) string {
	switch action {
	case fields.Added:
		return "+"
	case fields.Removed:
		return "-"
	case diff.Unchanged:
		return "="
	}
	return "~"
}

// outline lays out the changes by addon, after the edits that several addons share. With full, nothing is folded.
func outline(changes []diff.Change, noun string, full bool) []section {
	var shared []sharedEdit
	if !full {
		changes, shared = takeShared(changes)
	}

	several := section{Shared: true, noun: noun}
	byAddon := map[string]*section{}
	sectionOf := func(addon string, clusters []string) *section {
		if byAddon[addon] == nil {
			byAddon[addon] = &section{Addon: addon, noun: noun}
		}
		byAddon[addon].Clusters = lists.SortedSet(byAddon[addon].Clusters, clusters)
		return byAddon[addon]
	}
	for _, change := range changes {
		current := sectionOf(change.Addon, change.Clusters)
		if len(change.Edits) > 0 && isQuiet(change) && !full {
			current.Relabelled++
		} else {
			current.Entries = append(current.Entries, layOut(change, full))
		}
	}
	for _, each := range shared {
		laid := each.layOut(noun)
		current := &several
		if addons := each.addons(); len(addons) == 1 {
			current = sectionOf(addons[0], nil)
		}
		current.Clusters = lists.SortedSet(current.Clusters, laid.Clusters)
		current.Entries = append(current.Entries, laid)
	}

	var sections []section
	if len(several.Entries) > 0 {
		sections = append(sections, several)
	}
	for _, addon := range slices.Sorted(maps.Keys(byAddon)) {
		sections = append(sections, *byAddon[addon])
	}
	for _, s := range sections {
		slices.SortStableFunc(s.Entries, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	}
	return sections
}

// isQuiet reports whether an object is simply updated, and in nothing but its version labels.
func isQuiet(change diff.Change) bool {
	return change.Relabelled() && len(describeEffects(change)) == 0
}

func layOut(change diff.Change, full bool) entry {
	laid := entry{
		Action:   change.Action,
		Title:    objectTitle(change.Identity),
		Clusters: change.Clusters,
		Effects:  describeEffects(change),
		rank:     rankOfChange(change),
	}
	for _, each := range change.Edits {
		var lines []line
		if full {
			lines = linesOf(each.Fields)
		} else {
			lines = foldedLines(change, each.Fields)
		}
		if len(lines) > 0 {
			partial := len(each.Clusters) < len(change.Clusters)
			laid.Edits = append(laid.Edits, edit{Clusters: each.Clusters, Partial: partial, Lines: lines})
		}
	}
	return laid
}

func objectTitle(object diff.Identity) string {
	if object.Namespace == "" {
		return plain(object.String())
	}
	return plain(object.String() + " in " + object.Namespace)
}
