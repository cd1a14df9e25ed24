package earlier

import (
	"context"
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
		i := slices.IndexFunc(old, func(other model.Diagnostic) bool { return isRegrouped(other, each) })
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
	unpaired := map[string]int{}
	for _, each := range old {
		unpaired[keyOf(each)]++
	}
	paired := map[string]int{}
	current = slices.DeleteFunc(slices.Clone(current), func(each model.Diagnostic) bool {
		key := keyOf(each)
		// A failure of the machine says nothing of either revision.
		if paired[key] == unpaired[key] || each.Cause == model.CauseEnvironment && each.Severity == model.Error {
			return false
		}
		paired[key]++
		return true
	})
	old = slices.DeleteFunc(slices.Clone(old), func(each model.Diagnostic) bool {
		key := keyOf(each)
		paired[key]--
		return paired[key] >= 0
	})
	return old, current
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
