package earlier

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
)

// KeepNew drops from a result of the work tree the findings that the baseline has too, and counts them.
func (b Baseline) KeepNew(ctx context.Context, options compiler.LintOptions, result *compiler.Result) (int, error) {
	hasNoSettings := len(options.Paths) > 0 && result.Coverage == nil
	if len(result.Diagnostics) == 0 || hasNoSettings {
		return 0, nil
	}
	earlier := result
	if len(b.Files) > 0 {
		var err error
		if earlier, err = lint(ctx, options, b.Files); err != nil {
			return 0, err
		}
	}
	all := len(result.Diagnostics)
	result.Diagnostics = newFindings(earlier.Diagnostics, result.Diagnostics)
	return all - len(result.Diagnostics), nil
}

// newFindings returns the findings that an earlier revision does not have. Each old one accounts for one at most.
func newFindings(old, current []model.Diagnostic) []model.Diagnostic {
	// The closest likeness is tried first, so that of two equal findings the one that was added is left.
	likenesses := []func(model.Diagnostic) []string{
		func(d model.Diagnostic) []string { return []string{d.File, d.Object, d.Message, strconv.Itoa(d.Line)} },
		func(d model.Diagnostic) []string { return []string{d.File, d.Object, d.Message} },
		// The same line, which now bears on more or fewer Applications.
		func(d model.Diagnostic) []string { return []string{d.File, d.Object, lineOf(d), gistOf(d)} },
		// A file that was renamed, or a document that has moved to another.
		func(d model.Diagnostic) []string { return []string{d.Object, lineOf(d), gistOf(d)} },
	}
	for _, likeness := range likenesses {
		keyOf := func(d model.Diagnostic) string {
			return strings.Join(append(likeness(d), d.Rule, string(d.Severity), d.Addon), "\x00")
		}
		old, current = withoutPairs(old, current, keyOf)
	}
	return slices.DeleteFunc(current, func(each model.Diagnostic) bool {
		i := slices.IndexFunc(old, func(other model.Diagnostic) bool {
			return isRegrouped(other, each) && accountsFor(other, each)
		})
		if i >= 0 {
			old = slices.Delete(old, i, i+1)
		}
		return i >= 0
	})
}

// isRegrouped reports whether two findings are about one cause, and only name another of those that it affects.
func isRegrouped(a, b model.Diagnostic) bool {
	nameOf := func(d model.Diagnostic) string { return d.Object[strings.Index(d.Object, "/")+1:] }
	lists := func(d, other model.Diagnostic) bool {
		return slices.ContainsFunc(d.Notes, func(note model.Note) bool {
			listed := strings.FieldsFunc(note.Message, func(r rune) bool { return strings.ContainsRune(" ,/", r) })
			return note.File == "" && slices.Contains(listed, nameOf(other))
		})
	}
	anonymous := func(d model.Diagnostic) string { return strings.ReplaceAll(gistOf(d), nameOf(d), "") }
	return a.Rule == b.Rule && a.Severity == b.Severity && (lists(a, b) || lists(b, a)) && anonymous(a) == anonymous(b)
}

// withoutPairs drops from two lists the findings that can be paired by a key.
func withoutPairs(old, current []model.Diagnostic, keyOf func(model.Diagnostic) string) (_, _ []model.Diagnostic) {
	unpaired := map[string][]model.Diagnostic{}
	for _, each := range old {
		key := keyOf(each)
		unpaired[key] = append(unpaired[key], each)
	}
	current = slices.DeleteFunc(slices.Clone(current), func(each model.Diagnostic) bool {
		key := keyOf(each)
		i := slices.IndexFunc(unpaired[key], func(other model.Diagnostic) bool { return accountsFor(other, each) })
		if i >= 0 {
			unpaired[key] = slices.Delete(unpaired[key], i, i+1)
		}
		return i >= 0
	})
	old = nil
	for _, key := range slices.Sorted(maps.Keys(unpaired)) {
		old = append(old, unpaired[key]...)
	}
	return old, current
}

// accountsFor reports whether an old finding covers all of a current one that is like it.
func accountsFor(old, current model.Diagnostic) bool {
	if current.Extent.OtherLines > old.Extent.OtherLines {
		return false
	}
	if current.Severity != model.Error {
		return true
	}
	// An error that has spread breaks something which worked.
	hasSpread := current.Extent.OtherSubjects > old.Extent.OtherSubjects ||
		len(current.Clusters) > max(len(old.Clusters), 1)
	// A failure of the machine says nothing of either revision.
	return !hasSpread && current.Cause != model.CauseEnvironment
}

func lineOf(d model.Diagnostic) string { return strings.TrimSpace(d.Excerpt) }

var (
	fileName = regexp.MustCompile(`[\w./-]+\.(ya?ml|json|cue|tpl)\b(:\d+)*`)
	list     = regexp.MustCompile(`(, [^\s,;]+)+( and \d+ (more|others?))?`)
	count    = regexp.MustCompile(`(^| )\d+( \pL+)?`)
)

// gistOf returns a message without the parts that change when its fault does not: files, lines, counts and lists.
func gistOf(d model.Diagnostic) string {
	gist := fileName.ReplaceAllString(d.Message, "")
	return count.ReplaceAllString(list.ReplaceAllString(gist, ""), "")
}
