package upgrade

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/format"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/words"
)

// Text returns the report for a terminal.
func (r *Report) Text() string { return format.TextDigest(r.digest(), r.Summary) }

// Markdown returns the report as a pull request's text. Its first line names the first addon
// that moves, so that a workflow opens one request for all that share a version. The second is the title.
func (r *Report) Markdown(diagnostics []model.Diagnostic) string {
	marker := fmt.Sprintf("<!-- garboard upgrade %s -->\n", r.addons()[0])
	return marker + format.MarkdownDigest(r.digest(), r.Summary, diagnostics)
}

func (r *Report) addons() []string {
	names := []string{r.Addon}
	for _, m := range r.Moves {
		names = append(names, m.Addon)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *Report) digest() format.Digest {
	if len(r.Edits) == 0 {
		title := fmt.Sprintf("%s needs no edit to have %s", r.Addon, r.To)
		return format.Digest{Title: title, Lists: []format.List{r.versionList()}}
	}
	return format.Digest{
		Title: fmt.Sprintf("Upgrade %s to %s", words.List(r.addons()), r.To),
		Lists: []format.List{
			r.versionList(),
			listOf("Edits", r.Edits, func(e Edit) []string { return []string{e.File + ": " + e.Message} }),
			listOf("Values to change", r.Values, r.valueLines),
			r.overrideList(),
			listOf("Lines that still name the old version", r.Leftovers, func(at model.Position) []string {
				return []string{at.String()}
			}),
			listOf("The chart's notes on upgrading", r.Notes, func(n Note) []string {
				return []string{r.prefix(n.Addon) + n.File + ", " + n.Heading, n.Text}
			}),
			listOf("Defaults that change under you", r.Defaults, r.defaultLines),
			listOf("Not compared", r.Unchecked, func(text string) []string { return []string{text} }),
		},
	}
}

func listOf[T any](label string, items []T, lines func(T) []string) format.List {
	list := format.List{Label: label}
	for _, item := range items {
		list.Entries = append(list.Entries, lines(item))
	}
	return list
}

func (r *Report) versionList() format.List {
	list := listOf("Versions", r.Moves, func(m Move) []string {
		return []string{fmt.Sprintf("%s%s → %s (%s)", r.prefix(m.Addon), m.From, m.To, words.List(m.Clusters))}
	})
	for _, use := range r.Stays {
		line := fmt.Sprintf("%s%s stays (%s)", r.prefix(r.Addon), use.Version, words.List(use.Clusters))
		list.Entries = append(list.Entries, []string{line})
	}
	return list
}

// prefix names an addon if the report is about several.
func (r *Report) prefix(addon string) string {
	if len(r.addons()) == 1 {
		return ""
	}
	return addon + ": "
}

// onlyOn names an entry's clusters, unless they are all that move.
func (r *Report) onlyOn(addon string, clusters []string) string {
	for _, m := range r.Moves {
		isLeftOut := func(cluster string) bool { return !slices.Contains(clusters, cluster) }
		if m.Addon == addon && slices.ContainsFunc(m.Clusters, isLeftOut) {
			return " (" + words.List(clusters) + ")"
		}
	}
	return ""
}

func (r *Report) valueLines(v Value) []string {
	first := r.prefix(v.Addon) + v.Path + " " + v.Message + r.onlyOn(v.Addon, v.Clusters)
	return []string{first, "at " + v.String(), "hint: " + v.Hint}
}

// overrideList joins what the values ask of the override, since that can have only one `unset`.
func (r *Report) overrideList() format.List {
	list := format.List{Label: "Add to the override"}
	for _, values := range lists.GroupBy(r.Values, func(v Value) string { return v.Addon }) {
		var keys, lines []string
		for _, value := range values {
			if value.Unset != "" && !slices.Contains(keys, value.Unset) {
				keys = append(keys, value.Unset)
			}
			if value.Set != "" && !slices.Contains(lines, value.Set) {
				lines = append(lines, value.Set)
			}
		}
		if len(keys) > 0 {
			lines = slices.Insert(lines, 0, "unset: "+textList(keys))
		}
		for _, line := range lines {
			list.Entries = append(list.Entries, []string{r.prefix(values[0].Addon) + line})
		}
	}
	return list
}

func (r *Report) defaultLines(d Default) []string {
	var change string
	switch {
	case d.Lines != nil:
		change = "its text changes"
	case d.Action == fields.Added:
		change = "(none) → " + brief(d.New)
	case d.Action == fields.Removed:
		change = brief(d.Old) + " → (none)"
	case d.Action == fields.Reordered:
		change = "its order changes"
	default:
		change = brief(d.Old) + " → " + brief(d.New)
	}
	return []string{r.prefix(d.Addon) + d.Path + ": " + change + r.onlyOn(d.Addon, d.Clusters)}
}

// brief returns the beginning of a value, on one line.
func brief(value any) string {
	const most = 48
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	text := []rune(strings.TrimSpace(encoded.String()))
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}

// Outcome says what is left to do, and what was written.
func (r *Report) Outcome() string {
	var left []string
	if len(r.Values) > 0 {
		left = append(left, words.Count(len(r.Values), "value")+" to change")
	}
	if r.Summary != nil && len(r.Summary.Dangers) > 0 {
		left = append(left, words.Count(len(r.Summary.Dangers), "danger")+" to read")
	}
	return strings.Join(append(left, r.whatWasWritten()), "; ")
}

func (r *Report) whatWasWritten() string {
	switch {
	case len(r.Edits) == 0:
		return "nothing to write"
	case !r.Compiles && r.Written:
		return "wrote the edits, but not the lock: mend the errors, then run `garboard compile`"
	case !r.Compiles:
		return "wrote nothing, since the fleet would have errors; --force writes the edits, for you to mend it"
	case r.isDryRun:
		return "wrote nothing, as this is a dry run"
	case r.Selector != "" && len(r.Stays) > 0:
		const text = "wrote the edits and the lock; `garboard upgrade %s --to %s` later moves the rest"
		return fmt.Sprintf(text, r.Addon, shell.Quote(r.To))
	}
	return "wrote the edits and the lock"
}
