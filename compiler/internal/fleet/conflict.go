package fleet

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// explainConflict explains values that do not unify. The finding is at the last
// line that sets the field, with a note for each of the others.
func (l *loader) explainConflict(e *fieldError, where scope) diag.Finding {
	var positions []model.Position
	for _, pos := range e.positions {
		at := position(pos)
		isSameLine := func(other model.Position) bool { return other.File == at.File && other.Line == at.Line }
		if !slices.ContainsFunc(positions, isSameLine) {
			positions = append(positions, at)
		}
	}
	if at := l.locateIn(where, e.path); len(positions) == 0 || !strings.HasSuffix(at.File, ".cue") {
		positions = append(positions, at)
	}
	finding := diag.Finding{At: positions[len(positions)-1]}
	for _, pos := range positions[:len(positions)-1] {
		finding.Notes = append(finding.Notes, model.Note{Message: "also set here", Position: pos})
	}

	switch {
	case e.alternatives:
		finding.Message = fmt.Sprintf("%s is none of the alternatives that are allowed for it", e.path)
	case e.mentions("incompatible list"):
		finding.Message = fmt.Sprintf("%s is set to two lists of different lengths", e.path)
		finding.Hint = "CUE does not append lists: write one list, or join them with list.Concat"
	case e.mentions("conflicting values") && l.isConcrete(e.args[0]) && l.isConcrete(e.args[1]):
		values := []string{e.arg(0), e.arg(1)}
		slices.Sort(values)
		finding.Message = fmt.Sprintf("%s has two values, %s and %s", e.path, values[0], values[1])
		finding.Hint = "CUE merges but never overrides: mark one as a default, as in `*1 | int`, " +
			"or set it in the addon's overrides or in clusters.<name>.addons, which are layered"
	case e.mentions("conflicting values") && l.isConcrete(e.args[1]):
		finding.Message = fmt.Sprintf("%s is %s, but must be %s", e.path, e.arg(1), e.arg(0))
	case e.mentions("conflicting values") || len(e.args) > 1:
		finding.Message = fmt.Sprintf("%s is %s, but must be %s", e.path, e.arg(0), e.arg(1))
	default:
		finding.Message = fmt.Sprintf("%s: %s", e.path, e.text())
	}
	return finding
}

// isConcrete tells a value from a constraint, given the text of either.
func (l *loader) isConcrete(arg any) bool {
	value := l.cue.CompileString(fmt.Sprint(arg))
	return value.Err() != nil || value.Kind() != cue.BottomKind
}
