package fleet

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
)

// The fleet's CUE value is built on one core and stays in memory, although a cluster is only read once.
// Where the syntax shows that nothing else reads or sets a cluster, its file is kept out of that value.

// plainCluster is a cluster whose file is not part of the fleet's CUE value.
type plainCluster struct {
	// fields is dropped once the cluster is read.
	fields     map[string]any
	hasVersion bool
	// root evaluates the file by itself, and syntax indexes it. Only a finding needs either.
	root   func() cue.Value
	syntax func() *syntaxIndex
}

// setPlainClustersAside fills in l.plainClusters, and returns the files that are left for CUE.
func (l *loader) setPlainClustersAside(files []*ast.File) (left []*ast.File) {
	plain := make([]map[string]any, len(files))
	parallel.Each(l.ctx, len(files), func(i int) { plain[i] = literalClustersIn(files[i]) })

	// writers counts the files that set each cluster.
	writers := map[string]int{}
	reach := reachFinder{names: map[string]bool{"clusters": true, "self": true}}
	for i, file := range files {
		names, areAll := clusterNamesIn(file.Decls)
		if !areAll {
			return files
		}
		for _, name := range lists.SortedSet(names) {
			writers[name]++
		}
		if plain[i] == nil {
			reach.walk(file)
		}
	}
	if reach.isFound {
		return files
	}
	l.evaluateApart(files, plain)
	if !slices.ContainsFunc(plain, func(clusters map[string]any) bool { return clusters == nil }) {
		return files
	}

	isShared := func(name string) bool { return writers[name] > 1 }
	for i, file := range files {
		if plain[i] == nil || slices.ContainsFunc(manifest.Keys(plain[i]), isShared) {
			left = append(left, file)
			continue
		}
		whole := l.shrink(file)
		l.syntax.shrunk[file.Filename] = whole
		root := sync.OnceValue(func() cue.Value { return cuecontext.New().BuildFile(whole()) })
		syntax := sync.OnceValue(func() *syntaxIndex {
			index := newSyntaxIndex()
			index.add(whole())
			return index
		})
		for name := range plain[i] {
			fields := manifest.Map(plain[i], name)
			_, hasVersion := fields["kubernetes"]
			l.plainClusters[name] = &plainCluster{fields: fields, hasVersion: hasVersion, root: root, syntax: syntax}
		}
	}
	l.unindexPlainClusters()
	return left
}

// evaluateApart fills the gaps in plain for the files that can be evaluated by themselves.
func (l *loader) evaluateApart(files []*ast.File, plain []map[string]any) {
	// Bytes are warned of in the fleet's value.
	if l.syntax.hasBytes {
		return
	}
	defer l.beginFleet()()
	parallel.Each(l.ctx, len(files), func(i int) {
		if plain[i] == nil {
			plain[i] = selfContainedClustersIn(files[i])
		}
	})
}

// unindexPlainClusters fills a new index, since a map keeps the room of what is deleted from it.
func (l *loader) unindexPlainClusters() {
	written := map[string][]ast.Node{}
	for key, nodes := range l.syntax.written {
		if l.plainClusterAbove(strings.SplitN(key, pathSeparator, 3)) == nil {
			written[key] = nodes
		}
	}
	l.syntax.written = written
}

// shrink empties the clusters of a plain CUE file, since syntax takes many times the memory of its text.
// It returns a function that gives the file as it was.
func (l *loader) shrink(file *ast.File) func() *ast.File {
	text, isCUE := l.texts.Load(file.Filename)
	if !isCUE {
		return func() *ast.File { return file } // it stands for YAML or JSON
	}
	for _, section := range file.Decls {
		for _, entries := range structsIn(section) {
			for _, entry := range entries.Elts {
				for _, fields := range structsIn(entry) {
					*fields = ast.StructLit{Lbrace: fields.Pos(), Rbrace: fields.End().Add(-1)}
				}
			}
		}
	}
	return func() *ast.File {
		whole, _ := parser.ParseFile(file.Filename, text) // it has been parsed before
		return whole
	}
}

// plainClusterAbove returns the plain cluster that a path leads into, or nil.
func (l *loader) plainClusterAbove(path model.Path) *plainCluster {
	if len(path) > 2 && path[0] == "clusters" {
		return l.plainClusters[path[1]]
	}
	return nil
}

// writtenAt returns the fields that spell out a path, which may lead into a cluster.
func (l *loader) writtenAt(path ...string) []ast.Node {
	if cluster := l.plainClusterAbove(path); cluster != nil {
		if _, isData := l.clusterFiles[path[1]]; !isData {
			return cluster.syntax().written[pathKey(path)]
		}
	}
	return l.syntax.written[pathKey(path)]
}

// clusterNamesIn returns the clusters that a file's declarations set, and whether it is sure that they set no others.
func clusterNamesIn(declarations []ast.Decl) (names []string, areAll bool) {
	for _, declaration := range declarations {
		switch declaration := declaration.(type) {
		case *ast.Package, *ast.ImportDecl, *ast.LetClause, *ast.CommentGroup, *ast.Attribute:
		case *ast.Field:
			label, _, err := ast.LabelName(declaration.Label)
			entries, isStruct := declaration.Value.(*ast.StructLit)
			if err != nil || label == "clusters" && (!isStruct || declaration.Constraint != token.ILLEGAL) {
				return nil, false
			}
			if label != "clusters" {
				continue
			}
			for _, element := range entries.Elts {
				entry, isField := element.(*ast.Field)
				if !isField || labelOf(entry) == "" {
					return nil, false
				}
				names = append(names, labelOf(entry))
			}
		case *ast.Comprehension:
			body, isStruct := declaration.Value.(*ast.StructLit)
			if !isStruct || declaration.Fallback != nil {
				return nil, false
			}
			inner, areAll := clusterNamesIn(body.Elts)
			if !areAll {
				return nil, false
			}
			names = append(names, inner...)
		default:
			return nil, false
		}
	}
	return names, true
}

// rootFor returns the CUE value of the files that hold a path.
func (l *loader) rootFor(path model.Path) cue.Value {
	if len(path) > 1 && path[0] == "clusters" && l.plainClusters[path[1]] != nil {
		return l.plainClusters[path[1]].root()
	}
	return l.root
}

// valueAt returns the value at a path that may lead into a cluster.
func (l *loader) valueAt(path ...string) cue.Value { return lookup(l.rootFor(path), path...) }

// outline returns the fleet's sections, with the names in each.
func (l *loader) outline() any {
	top := export(l.root, 2)
	if len(l.plainClusters) == 0 || manifest.Map(top) == nil {
		return top
	}
	clusters := map[string]any{}
	maps.Copy(clusters, manifest.Map(top, "clusters"))
	for name := range l.plainClusters {
		clusters[name] = incomplete{}
	}
	return manifest.With(manifest.Map(top), clusters, "clusters")
}

// readClusterFields is read for a cluster.
func (l *loader) readClusterFields(spec *clusterFields, name string) (plain any, ok bool) {
	path := model.Path{"clusters", name}
	cluster := l.plainClusters[name]
	if cluster == nil {
		return l.read(shapes().cluster, spec, path...)
	}
	fields := cluster.fields
	cluster.fields = nil
	for _, field := range clusterDefaults {
		if _, isSet := fields[field]; !isSet && l.syntax.readsDefaults {
			fields[field] = map[string]any{}
		}
	}
	return fields, l.check(fields, shapes().cluster, path, scope{}) && l.decode(fields, spec, path)
}
