package fleet

import (
	"maps"
	"slices"

	"cuelang.org/go/cue/ast"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

const (
	// The limits on the whole fleet's evaluation are granted again for each bytesPerScale of its files.
	bytesPerScale = 1 << 20

	growthHint = "look for a large range, nested `for` clauses, or many disjunctions of structs in one value"
)

// beginFile begins the step that reads one file.
func (l *loader) beginFile(name string) (end func()) {
	return limit.Begin(l.ctx, limit.Step{Describe: func() model.Diagnostic {
		return describeStep("reading the file", "look for very deep nesting", model.Position{File: name, Line: 1})
	}})
}

// beginFleet begins a step that evaluates all of the fleet's CUE.
func (l *loader) beginFleet() (end func()) {
	scale := 1 + int(l.sourceSize.Load()/bytesPerScale)
	return limit.Begin(l.ctx, limit.Step{Scale: scale, Describe: func() model.Diagnostic {
		var files []ast.Node
		for _, name := range slices.Sorted(maps.Keys(l.syntax.files)) {
			files = append(files, l.syntax.files[name])
		}
		return describeEvaluation("evaluating the fleet's CUE", files, model.Position{})
	}})
}

// beginField begins a step that evaluates one cluster, addon or policy. cluster is the one that it is for, if any.
func (l *loader) beginField(path model.Path, cluster string) (end func()) {
	return limit.Begin(l.ctx, limit.Step{Describe: func() model.Diagnostic {
		// Only the syntax is consulted, as asking CUE could be just as endless.
		written := l.syntax.written[pathKey(path)]
		var at model.Position
		if len(written) > 0 {
			at = position(written[0].Pos())
		}
		diagnostic := describeEvaluation("evaluating "+path.String(), written, at)
		if cluster != "" {
			diagnostic.Clusters = []string{cluster}
		}
		return diagnostic
	}})
}

// describeEvaluation points to the likeliest cause among some nodes, or else to a fallback.
func describeEvaluation(subject string, nodes []ast.Node, fallback model.Position) model.Diagnostic {
	if suspect := fastestGrowing(nodes); suspect != nil {
		return describeStep(subject, "this line is the likeliest cause: "+growthHint, position(suspect.Pos()))
	}
	return describeStep(subject, growthHint, fallback.Or(model.Position{File: FileName, Line: 1}))
}

func describeStep(subject, hint string, at model.Position) model.Diagnostic {
	return model.Diagnostic{Rule: ruleid.Schema.String(), Message: subject, Hint: hint, Position: at}
}

// checkDepth reports a file that nests too deeply, before CUE spends time and memory on it.
func (l *loader) checkDepth(file *ast.File) bool {
	depth := 0
	var tooDeep ast.Node
	nests := func(node ast.Node) bool {
		switch node.(type) {
		case *ast.StructLit, *ast.ListLit:
			return true
		}
		return false
	}
	ast.Walk(file, func(node ast.Node) bool {
		if tooDeep == nil && nests(node) {
			depth++
			if depth > anyDepth {
				tooDeep = node
			}
		}
		return tooDeep == nil
	}, func(node ast.Node) {
		if nests(node) {
			depth--
		}
	})
	if tooDeep != nil {
		l.fail(position(tooDeep.Pos()), "", "the file nests deeper than the limit of %d levels", manifest.MaxDepth)
	}
	return tooDeep == nil
}
