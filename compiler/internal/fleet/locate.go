package fleet

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// scope says what is being evaluated: an addon for a cluster, or else the fleet as written.
type scope struct {
	addon   string
	cluster *ClusterSpec
	// filled evaluates the addon for the cluster. It is a function so that the
	// origins of ten thousand addons do not keep their CUE values alive.
	filled func() cue.Value
	// params are the layers of params that were filled in.
	params []model.Layer
	// awaitsCluster marks an addon whose cluster is not filled in yet, so it may still gain fields.
	awaitsCluster bool
}

// annotate sets the field that a finding is about, and its addon and cluster.
func (s scope) annotate(finding diag.Finding, field model.Path) diag.Finding {
	finding.Field = field
	finding.Subject = s.subject(field)
	return finding
}

// subject returns the addon and cluster that a field concerns.
func (s scope) subject(field model.Path) diag.Subject {
	switch {
	case s.cluster != nil:
		return diag.Subject{Addon: s.addon, Clusters: []string{s.cluster.Name}}
	case len(field) > 1 && field[0] == "addons":
		return diag.Subject{Addon: field[1]}
	case len(field) > 1 && field[0] == "clusters":
		return withinCluster(field[1])
	}
	return diag.Subject{}
}

// withinCluster is the subject of a finding in a cluster's own field or file, whose name says which cluster it is.
func withinCluster(name string) diag.Subject {
	return diag.Subject{Clusters: []string{name}, NamesClusters: true}
}

type located struct {
	model.Position
	// exact is false for the position of a parent.
	exact bool
}

// locate returns where the field at path is written, or else its nearest parent.
func (l *loader) locate(path ...string) model.Position { return l.locateIn(scope{}, path) }

func (l *loader) locateIn(where scope, path model.Path) model.Position {
	found := l.positions.Get(pathKey(path), func() located { return l.search(l.root, path, 0) })
	if !found.exact && where.filled != nil && len(path) > 2 && path[0] == "addons" {
		found = l.search(where.filled(), path, 2)
	}
	return found.Position
}

// origin returns the origin of the value at path. It is located only on demand.
func (l *loader) origin(where scope, path ...string) model.Origin {
	return model.Origin{Locate: func(rest model.Path) model.Position {
		return l.locateIn(where, extend(path, rest...))
	}}
}

// search locates path. value is the value at path[:steps].
func (l *loader) search(value cue.Value, path model.Path, steps int) located {
	if len(path) == 0 {
		return located{}
	}
	written := l.writtenAt(path...)
	var file model.Origin
	hasFile := false
	if len(path) > 1 && path[0] == "clusters" {
		file, hasFile = l.clusterFiles[path[1]]
	}
	if len(written) == 1 && file.File == "" {
		return located{position(written[0].Pos()), true}
	}
	if hasFile && (fileSets(file, path[2:]) || len(written) == 0 && !l.fromCUE(path)) {
		return located{file.At(path[2:]...), true}
	}

	if steps == 0 {
		value = l.rootFor(path)
	}
	if len(path) >= steps {
		if at := l.definingPosition(lookup(value, path[steps:]...), written, path[len(path)-1]); at.IsValid() {
			return located{position(at), true}
		}
	}
	if len(path) <= steps {
		value, steps = l.root, 0
	}
	return located{Position: l.search(value, path[:len(path)-1], steps).Position}
}

// fileSets reports whether a data file has a field: one that it lacks is located at its parent.
func fileSets(file model.Origin, field model.Path) bool {
	return len(field) == 0 || file.At(field...) != file.At(field[:len(field)-1]...)
}

func (l *loader) fromCUE(path model.Path) bool {
	return l.plainClusters[path[1]] == nil && l.definingPosition(l.valueAt(path...), nil, path[len(path)-1]).IsValid()
}

// definingPosition returns the position, among a value's conjuncts, that best defines it.
func (l *loader) definingPosition(value cue.Value, written []ast.Node, name string) token.Pos {
	var sources []token.Pos
	if value.Exists() {
		sources = conjunctPositions(value)
	}
	for _, source := range sources {
		i := slices.IndexFunc(written, func(node ast.Node) bool { return contains(node, source) })
		if i >= 0 && value.Kind() != cue.StructKind {
			return written[i].Pos()
		}
	}
	if len(written) > 0 {
		// Of the parts of a struct, the longest is its definition.
		return slices.MaxFunc(written, func(a, b ast.Node) int { return length(a) - length(b) }).Pos()
	}
	for _, source := range sources {
		if field := l.syntax.fieldAt(source, name); field != nil {
			return field.Pos()
		}
	}
	if len(sources) > 0 {
		return sources[0]
	}
	return token.NoPos
}

func length(node ast.Node) int { return node.End().Offset() - node.Pos().Offset() }

// conjunctPositions returns the positions of a value's conjuncts, concrete ones first.
func conjunctPositions(value cue.Value) []token.Pos {
	var concrete, others []token.Pos
	if operator, parts := value.Expr(); operator == cue.AndOp {
		for _, part := range parts {
			if part.IsConcrete() {
				concrete = append(concrete, part.Pos())
			} else {
				others = append(others, part.Pos())
			}
		}
	}
	all := slices.Concat(concrete, []token.Pos{value.Pos()}, others)
	return slices.DeleteFunc(all, func(pos token.Pos) bool {
		return position(pos).File == ""
	})
}
