package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/words"
)

// fact is one part of the summary, such as the images that change.
type fact struct {
	Label string
	Items []item
}

type item struct {
	Text     string
	Clusters []string
}

func (i item) String() string {
	if len(i.Clusters) == 0 {
		return i.Text
	}
	return i.Text + " (" + names(i.Clusters) + ")"
}

func names(list []string) string { return plain(words.List(list)) }

func all(sorted diff.Names) []string {
	return slices.Sorted(slices.Values(slices.Concat(sorted.Added, sorted.Changed, sorted.Removed)))
}

// Headline is the summary in one line.
func Headline(summary diff.Summary) string {
	counts := summary.Objects
	if counts == (diff.Counts{}) {
		return "No changes"
	}
	return fmt.Sprintf("%s, %s: %s added, %d changed, %d removed", words.Count(len(all(summary.Clusters)), "cluster"),
		words.Count(len(all(summary.Addons)), "addon"), words.Count(counts.Added, "object"), counts.Changed, counts.Removed)
}

// facts returns the parts of the summary that have something to say, dangers first.
func facts(summary diff.Summary) []fact {
	dangers, restarts := fact{Label: "Dangers"}, fact{Label: "Restarts"}
	for _, danger := range summary.Dangers {
		kind := danger.Kind
		if danger.Permitted {
			kind += ", permitted"
		}
		dangers.Items = append(dangers.Items, item{plain(kind + ": " + danger.Message), danger.Clusters})
	}
	for _, restart := range summary.Restarts {
		restarts.Items = append(restarts.Items, item{plain(restart.Addon + ": " + restart.Object), restart.Clusters})
	}
	return slices.DeleteFunc([]fact{
		dangers, sorted("Clusters", summary.Clusters), sorted("Addons", summary.Addons),
		upgrades("Charts", summary.Charts), upgrades("Images", summary.Images), restarts,
	}, func(f fact) bool { return len(f.Items) == 0 })
}

func sorted(label string, sorted diff.Names) fact {
	found := fact{Label: label}
	add := func(action string, list []string) {
		if len(list) > 0 {
			found.Items = append(found.Items, item{Text: action + ": " + names(list)})
		}
	}
	add("added", sorted.Added)
	add("changed", sorted.Changed)
	add("removed", sorted.Removed)
	return found
}

func upgrades(label string, list []diff.Upgrade) fact {
	found := fact{Label: label}
	for _, upgrade := range list {
		found.Items = append(found.Items, item{plain(fmt.Sprintf("%s: %s → %s", upgrade.Addon, shortDigest(upgrade.Old), shortDigest(upgrade.New))), upgrade.Clusters})
	}
	return found
}

func shortDigest(image string) string {
	name, digest, pinned := strings.Cut(image, "@sha256:")
	if !pinned {
		return image
	}
	return fmt.Sprintf("%s@sha256:%.12s", name, digest)
}

// writeFacts writes a label and its items in two columns, at most limit items to a label.
func writeFacts(out *strings.Builder, summary diff.Summary, limit int) {
	for _, f := range facts(summary) {
		label := f.Label
		for i, each := range f.Items {
			if i == limit {
				fmt.Fprintf(out, "%-9s and %d more\n", "", len(f.Items)-i)
				break
			}
			fmt.Fprintf(out, "%-9s %s\n", label, each)
			label = ""
		}
	}
}

// CommitMessage returns the subject and the body of a commit, without its trailers.
func CommitMessage(summary diff.Summary) string {
	const mostItems = 20
	if summary.Objects == (diff.Counts{}) {
		return "Update the generated tree\n\nNo object changes.\n"
	}
	var message strings.Builder
	message.WriteString(subject(summary) + "\n\n" + Headline(summary) + "\n\n")
	writeFacts(&message, summary, mostItems)
	return message.String()
}

func subject(summary diff.Summary) string {
	few := func(list []string, noun string) string {
		if text := names(list); len(text) <= 28 {
			return text
		}
		return words.Count(len(list), noun)
	}
	addons, clusters := all(summary.Addons), few(all(summary.Clusters), "cluster")
	switch len(addons) {
	case 0:
		return "Update Argo CD's objects for " + clusters
	case len(summary.Addons.Added):
		return "Add " + few(addons, "addon") + " to " + clusters
	case len(summary.Addons.Removed):
		return "Remove " + few(addons, "addon") + " from " + clusters
	}
	return "Update " + few(addons, "addon") + " on " + clusters
}
