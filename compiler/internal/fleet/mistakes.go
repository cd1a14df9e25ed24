package fleet

import (
	"slices"
	"strings"
	"sync/atomic"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet/mistake"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// strayField is a file's first field that is indented as in YAML.
type strayField struct {
	*mistake.Stray
	// isBlamed is set once it has been reported as the cause of an error.
	isBlamed atomic.Bool
}

// checkMisread reports YAML that CUE accepts with another meaning, and returns false if that is an error.
func (l *loader) checkMisread(source mistake.Source, file *ast.File) bool {
	if finding := source.Misread(file); finding != nil {
		l.report(*finding)
		return false
	}
	if stray := source.FirstStray(file); stray != nil {
		l.strayMutex.Lock()
		defer l.strayMutex.Unlock()
		l.strays[source.Name] = &strayField{Stray: stray}
	}
	return true
}

// blameStray returns an error's likely cause in its place, if it comes after a stray field.
func (l *loader) blameStray(finding diag.Finding) diag.Finding {
	l.strayMutex.Lock()
	stray := l.strays[finding.At.File]
	l.strayMutex.Unlock()
	if stray == nil || finding.At.Line < stray.FirstLine || finding.Severity == model.Warning {
		return finding
	}
	stray.isBlamed.Store(true)
	cause := stray.Finding
	cause.Subject = finding.Subject
	return cause
}

// warnOfStrays reports the stray fields that have led to no error.
func (l *loader) warnOfStrays() {
	for _, stray := range l.strays {
		if !stray.isBlamed.Load() {
			finding := stray.Finding
			finding.Rule = ruleid.Schema
			finding.Severity = model.Warning
			l.collector.Report(finding)
		}
	}
}

// explainMistake returns the finding for a beginner's mistake behind one of CUE's errors, or nil.
func (l *loader) explainMistake(e *fieldError, where scope) *diag.Finding {
	switch {
	case e.isUnset():
		return l.explainSecondDefault(e.path, where)
	case e.mentions("structural cycle"):
		return l.explainOwnName(e.path)
	case len(e.positions) == 0:
		return nil
	}
	pos := e.positions[0]
	source, ok := l.sourceAt(pos)
	switch {
	case ok && e.mentions("reference %q not found"):
		return l.explainMissingQuotes(source, e.name(), pos)
	case ok && e.mentions("unreferenced alias"):
		return source.BehindUnusedAlias(pos.Offset())
	}
	return nil
}

// sourceAt returns the file that holds a position, unless that has changed since it was parsed.
func (l *loader) sourceAt(pos token.Pos) (mistake.Source, bool) {
	source := mistake.Source{Name: pos.Filename(), Text: strings.Join(l.collector.Lines(pos.Filename()), "\n")}
	return source, pos.Offset() < len(source.Text)
}

// explainOwnName returns the finding for `web: namespace: web`, whose text is also the name of a struct around it.
func (l *loader) explainOwnName(path model.Path) *diag.Finding {
	for _, node := range l.syntax.written[pathKey(path)] {
		if field, ok := node.(*ast.Field); ok {
			node = field.Value
		}
		name, isName := node.(*ast.Ident)
		if !isName || len(path) < 2 || name.Name != path[1] {
			continue
		}
		if source, ok := l.sourceAt(name.Pos()); ok {
			return source.WordAt(name.Pos().Offset()).AsText()
		}
	}
	return nil
}

// explainMissingQuotes returns the finding for an unresolved name that was meant as text,
// or as a part of a longer name. It returns nil for any other.
func (l *loader) explainMissingQuotes(source mistake.Source, name string, pos token.Pos) *diag.Finding {
	word := source.WordAt(pos.Offset())
	head, selects := word.Head()
	known := l.topLevelNames()
	_, isMisspelt := suggest.Closest(head, known)
	isDeclared := slices.Contains(known, head) || l.syntax.isResolved(pos.Add(word.Offset()-pos.Offset()))
	// A definition's name has a capital by convention, so a bare #word on a line is rather a comment.
	isComment := head == "#" || head == strings.ToLower(head) && !isMisspelt && l.syntax.isEmbedded(pos)
	isDefinition := strings.HasPrefix(head, "#") && !isComment
	switch {
	case selects && isDeclared && name != head:
		return word.AsReference()
	case selects && (isDeclared || isMisspelt), strings.HasPrefix(head, "_"), isDefinition:
		return nil
	case word.String() == "cluster" || word.String() == "params":
		return nil
	}
	return word.AsText()
}

// topLevelNames returns what a reference may name from anywhere, and what an addon is given.
func (l *loader) topLevelNames() []string {
	known := []string{"cluster", "params"}
	for key := range l.syntax.written {
		if !strings.Contains(key, pathSeparator) {
			known = append(known, key)
		}
	}
	return known
}

// isResolved reports whether the name at a position is declared in its own file.
func (x *syntaxIndex) isResolved(pos token.Pos) bool {
	return slices.ContainsFunc(x.enclosing(pos), func(node ast.Node) bool {
		name, ok := node.(*ast.Ident)
		return ok && name.Node != nil
	})
}

// isEmbedded reports whether the name at a position stands by itself among fields.
func (x *syntaxIndex) isEmbedded(pos token.Pos) bool {
	return slices.ContainsFunc(x.enclosing(pos), func(node ast.Node) bool {
		embedding, ok := node.(*ast.EmbedDecl)
		return ok && embedding.Pos().Offset() == pos.Offset()
	})
}
