package fleet

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// Fingerprints tell which clusters evaluate as they did in an earlier run. A cluster's addons, and the places
// of their fields, depend only on Shared, on the cluster's own fingerprint, and on each addon's Files.
type Fingerprints struct {
	Shared model.Digest

	loader *loader
	// ownFiles holds, by cluster, the CUE files that can have no effect on another one.
	ownFiles map[string][]string
}

// Fingerprints takes them. Call it before any cluster is evaluated.
func (f *Fleet) Fingerprints() *Fingerprints {
	l := f.loader
	l.evaluationFindings = &sync.Map{}
	prints := &Fingerprints{loader: l, ownFiles: map[string][]string{}}
	isSeparable := l.syntax.keepsClustersApart(f.Clusters)

	var shared []string
	for _, name := range slices.Sorted(maps.Keys(l.syntax.files)) {
		clusters, isOwn := clustersSetBy(l.syntax.files[name])
		if !isOwn || !isSeparable {
			shared = append(shared, name)
			continue
		}
		for _, cluster := range clusters {
			prints.ownFiles[cluster] = append(prints.ownFiles[cluster], name)
		}
	}
	if !isSeparable {
		for _, cluster := range slices.Sorted(maps.Keys(l.clusterFiles)) {
			shared = append(shared, l.clusterFiles[cluster].File)
		}
	}
	if l.hasImports {
		root, _, _ := l.findModule()
		shared = append(shared, path.Join(root, ModuleFile))
	}
	var patches [][]byte
	for _, patch := range f.transformPatches() {
		patches = append(patches, patch.Text)
	}
	// Any file may use a feature for whose sake all are evaluated in another way.
	features := []bool{l.syntax.readsDefaults, l.syntax.hasDynamicSelector, l.syntax.hasBytes}
	prints.Shared = memo.Key(l.space.ReadsOf(shared), patches, features)
	return prints
}

// Of returns the fingerprint of a cluster.
func (p *Fingerprints) Of(cluster *ClusterSpec) model.Digest {
	files := slices.Clone(p.ownFiles[cluster.Name])
	if origin, isData := p.loader.clusterFiles[cluster.Name]; isData {
		files = append(files, origin.File)
	}
	for _, layer := range cluster.varLayers {
		if layer.Name != "" {
			files = append(files, layer.Name)
		}
	}
	return memo.Key(cluster.Name, cluster.digest, p.loader.space.ReadsOf(files))
}

// IsQuiet reports whether evaluating a cluster has made no finding, so that a later run loses none by leaving it out.
func (p *Fingerprints) IsQuiet(cluster string) bool {
	_, isNamed := p.loader.evaluationFindings.Load(cluster)
	_, mayBeAny := p.loader.evaluationFindings.Load("")
	return !isNamed && !mayBeAny
}

// noteFinding records for IsQuiet the clusters of a finding, or "" if it names none.
func (l *loader) noteFinding(finding diag.Finding) {
	if l.evaluationFindings == nil {
		return
	}
	if len(finding.Clusters) == 0 {
		l.evaluationFindings.Store("", nil)
	}
	for _, cluster := range finding.Clusters {
		l.evaluationFindings.Store(cluster, nil)
	}
}

// clustersSetBy returns the clusters of a file that holds nothing but fields of the form `clusters: NAME: ...`.
func clustersSetBy(file *ast.File) (clusters []string, holdsNothingElse bool) {
	for _, declaration := range file.Decls[len(file.Preamble()):] {
		field, isField := declaration.(*ast.Field)
		if !isField || labelOf(field) != "clusters" {
			return nil, false
		}
		entries, isStruct := field.Value.(*ast.StructLit)
		if !isStruct {
			return nil, false
		}
		for _, element := range entries.Elts {
			entry, isField := element.(*ast.Field)
			if !isField || entry.Constraint != token.ILLEGAL || !shapes().name.admits(labelOf(entry)) {
				return nil, false
			}
			clusters = append(clusters, labelOf(entry))
		}
	}
	return clusters, file.PackageName() == packageName
}

// keepsClustersApart reports whether nothing can read a cluster's fields from outside that cluster. In CUE that takes
// a reference to `clusters` or to a cluster, by its name or by an alias, or else a choice at the top level.
func (x *syntaxIndex) keepsClustersApart(clusters []*ClusterSpec) bool {
	reach := reachFinder{names: map[string]bool{"clusters": true, "self": true}}
	for _, cluster := range clusters {
		reach.names[cluster.Name] = true
	}
	for _, file := range x.files {
		reach.walk(file)
		if reach.isFound || file.PackageName() == packageName && embeds(file.Decls) {
			return false
		}
	}
	return true
}

// reachFinder looks for a reference to one of some names, and for what could hide one.
type reachFinder struct {
	names   map[string]bool
	isFound bool
}

func (r *reachFinder) walk(root ast.Node) {
	ast.Walk(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			r.field(node)
			return false
		case *ast.SelectorExpr:
			r.walk(node.X)
			return false
		case *ast.Ident:
			r.isFound = r.isFound || r.names[node.Name]
		case *ast.Alias:
			r.isFound = true
		case *ast.ImportSpec:
			imported := ast.ParseImportPath(strings.Trim(node.Path.Value, `"`))
			r.isFound = r.isFound || imported.Qualifier == packageName
		}
		return !r.isFound
	}, nil)
}

func (r *reachFinder) field(field *ast.Field) {
	r.isFound = r.isFound || field.Alias != nil
	for _, expression := range labelExpressions(field) {
		r.walk(expression)
	}
	r.walk(field.Value)
}

// embeds reports whether some declarations take in another value, outright or under a `for` or an `if`.
func embeds(declarations []ast.Decl) bool {
	return slices.ContainsFunc(declarations, func(declaration ast.Decl) bool {
		if comprehension, ok := declaration.(*ast.Comprehension); ok {
			body, isStruct := comprehension.Value.(*ast.StructLit)
			return !isStruct || embeds(body.Elts)
		}
		_, isEmbedding := declaration.(*ast.EmbedDecl)
		return isEmbedding
	})
}
