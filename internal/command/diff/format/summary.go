package format

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/lists"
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

func allNames(byAction diff.Names) []string {
	return slices.Sorted(slices.Values(slices.Concat(byAction.Added, byAction.Changed, byAction.Removed)))
}

// Headline is the summary in one line.
func Headline(summary diff.Summary) string {
	counts := summary.Objects
	if counts == (diff.Counts{}) && len(summary.NotRendered) > 0 {
		return "No changes in what could be rendered"
	}
	if counts == (diff.Counts{}) {
		return "No changes"
	}
	clusters := words.Count(len(allNames(summary.Clusters)), "cluster")
	addons := words.Count(len(allNames(summary.Addons)), noun(summary))
	added := words.Count(counts.Added, "object")
	return fmt.Sprintf("%s, %s: %s added, %d changed, %d removed",
		clusters, addons, added, counts.Changed, counts.Removed)
}

// noun is the word for what holds objects on a cluster.
func noun(summary diff.Summary) string {
	if summary.HandWritten {
		return "Application"
	}
	return "addon"
}

// facts returns the parts of the summary that have something to say, dangers first.
func facts(summary diff.Summary, full bool) []fact {
	addons := "Addons"
	if summary.HandWritten {
		addons = "Apps"
	}
	all := []fact{
		dangers(summary.Dangers),
		notRendered(summary.NotRendered),
		stages("Now", summary.Stages, true),
		waits(summary),
		held(summary.Held),
		effectCounts(summary),
		namesByAction("Clusters", summary.Clusters),
		namesByAction(addons, summary.Addons),
		upgrades("Charts", summary.Charts),
		upgrades("Images", summary.Images),
		restarts(summary.Restarts, full),
		unmanagedCRDs(summary.UnmanagedCRDs),
	}
	return slices.DeleteFunc(all, func(f fact) bool { return len(f.Items) == 0 })
}

func dangers(list []diff.Danger) fact {
	found := fact{Label: "Dangers"}
	for _, danger := range list {
		kind := danger.Kind
		if danger.Permitted {
			kind += ", permitted"
		}
		found.Items = append(found.Items, item{plain(kind + ": " + danger.Message), danger.Clusters})
	}
	return found
}

func notRendered(list []diff.NotRendered) fact {
	found := fact{Label: "Unknown"}
	when := map[string]string{"before": " before the change", "after": " after the change"}
	var causes []string
	addons := map[string][]string{}
	clusters := map[string][]string{}
	for _, each := range list {
		cause := " not rendered" + when[each.Side] + ": " + each.Reason
		if addons[cause] == nil {
			causes = append(causes, cause)
		}
		addons[cause] = append(addons[cause], each.Addon)
		clusters[cause] = lists.SortedSet(clusters[cause], each.Clusters)
	}
	for _, cause := range causes {
		subject := addons[cause][0] + " is"
		if len(addons[cause]) > 1 {
			subject = words.List(addons[cause]) + " are"
		}
		found.Items = append(found.Items, item{plain(subject + cause), clusters[cause]})
	}
	return found
}

func stages(label string, changes []diff.StageChange, now bool) fact {
	found := fact{Label: label}
	for _, change := range changes {
		if change.Now == now {
			addons := cmp.Or(names(change.Addons), "Argo CD's objects")
			found.Items = append(found.Items, item{"stage " + change.Name + ": " + addons, change.Clusters})
		}
	}
	return found
}

func waits(summary diff.Summary) fact {
	found := stages("Waits", summary.Stages, false)
	if summary.RestUnknown {
		const text = "not known outside the selection, where the fleet has an error or needs a download"
		found.Items = append(found.Items, item{Text: text})
	}
	return found
}

func held(list []diff.Held) fact {
	found := fact{Label: "Held"}
	for _, each := range list {
		text := path.Join(each.Cluster, each.Addon) + ": " + each.Reason
		if len(each.Pending) > 0 {
			text += "; keeps back " + words.List(each.Pending)
		}
		found.Items = append(found.Items, item{Text: plain(text)})
	}
	return found
}

// Holds returns a line for each cluster or addon that is held.
func Holds(summary diff.Summary) []string {
	var lines []string
	for _, each := range held(summary.Held).Items {
		lines = append(lines, "held: "+each.String())
	}
	return lines
}

// restarts counts the workloads of a change that reaches too many to read.
func restarts(list []diff.Restart, full bool) fact {
	const mostNamed = 12
	found := fact{Label: "Restarts"}
	var addons, clusters []string
	for _, restart := range list {
		found.Items = append(found.Items, item{plain(restart.Addon + ": " + restart.Object), restart.Clusters})
		addons = append(addons, restart.Addon)
		clusters = lists.SortedSet(clusters, restart.Clusters)
	}
	if len(list) > mostNamed && !full {
		found.Items = []item{{words.Count(len(list), "workload") + " of " + names(lists.SortedSet(addons)), clusters}}
	}
	return found
}

func unmanagedCRDs(list []diff.UnmanagedCRD) fact {
	found := fact{Label: "CRDs"}
	for _, crd := range list {
		found.Items = append(found.Items, item{plain(crd.Addon + " no longer manages " + crd.Name), crd.Clusters})
	}
	return found
}

func namesByAction(label string, byAction diff.Names) fact {
	found := fact{Label: label}
	add := func(action string, list []string) {
		if len(list) > 0 {
			found.Items = append(found.Items, item{Text: action + ": " + names(list)})
		}
	}
	add("added", byAction.Added)
	add("changed", byAction.Changed)
	add("removed", byAction.Removed)
	return found
}

func upgrades(label string, list []diff.Upgrade) fact {
	found := fact{Label: label}
	for _, upgrade := range list {
		text := fmt.Sprintf("%s: %s → %s", upgrade.Addon, shortDigest(upgrade.Old), shortDigest(upgrade.New))
		found.Items = append(found.Items, item{plain(text), upgrade.Clusters})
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

// unlimited is the limit that cuts no list short.
const unlimited = -1

// writeFacts writes a label and its items in two columns, at most limit items to a label.
func writeFacts(out *strings.Builder, list []fact, limit int) {
	for _, f := range list {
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
	writeFacts(&message, facts(summary, false), mostItems)
	return message.String()
}

// Steps lists what a preparation does, one thing to a line.
func Steps(steps []diff.Step) string {
	var out strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&out, "- %s\n", item{plain(step.Message), step.Clusters})
	}
	return out.String()
}

func subject(summary diff.Summary) string {
	addons := allNames(summary.Addons)
	clusters := namesOrCount(allNames(summary.Clusters), "cluster")
	switch len(addons) {
	case 0:
		return "Update Argo CD's objects for " + clusters
	case len(summary.Addons.Added):
		return "Add " + namesOrCount(addons, "addon") + " to " + clusters
	case len(summary.Addons.Removed):
		return "Remove " + namesOrCount(addons, "addon") + " from " + clusters
	}
	return "Update " + namesOrCount(addons, "addon") + " on " + clusters
}

// namesOrCount counts a list whose names would not fit in a commit's subject.
func namesOrCount(list []string, noun string) string {
	const room = 28
	if text := names(list); len(text) <= room {
		return text
	}
	return words.Count(len(list), noun)
}
