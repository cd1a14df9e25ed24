package fleet

import (
	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// clusterDefaults are the fields of a cluster that are empty structs by default.
var clusterDefaults = []string{"labels", "vars"}

// fillDefaults lets a fleet refer to fields that it leaves to their defaults,
// such as fleet.argoNamespace. They are not CUE defaults, which would clash
// with the user's own. It costs a second evaluation, so it is skipped when nothing refers to them.
func (l *loader) fillDefaults(instance *build.Instance) {
	if !l.syntax.readsDefaults {
		return
	}
	defaults := map[string]any{}
	fill := func(value any, path ...string) {
		parent := lookup(l.root, path[:len(path)-1]...)
		field := path[len(path)-1]
		if parent.Kind() == cue.StructKind && parent.Allows(cue.Str(field)) && !child(parent, field).Exists() {
			defaults[path[0]] = manifest.With(manifest.Map(defaults, path[0]), value, path[1:]...)
		}
	}
	fill(defaultBranch, "fleet", "branch")
	fill(defaultName, "fleet", "name")
	fill(argo.DefaultNamespace, "fleet", "argoNamespace")
	fill(defaultOut, "fleet", "out")
	top := export(l.root, 2)
	for _, name := range manifest.Keys(top, "addons") {
		if shapes().name.admits(name) {
			fill(name, "addons", name, "namespace")
			fill(name, "addons", name, "helm", "release")
		}
	}
	for _, name := range manifest.Keys(top, "clusters") {
		for _, field := range clusterDefaults {
			fill(map[string]any{}, "clusters", name, field)
		}
	}
	// Build afresh instead of filling the value in, so that the first evaluation can be freed.
	l.reportErrors(instance.AddSyntax(&ast.File{Decls: []ast.Decl{
		&ast.Package{Name: ast.NewIdent(packageName)},
		&ast.EmbedDecl{Expr: expression(defaults)},
	}}))
	l.cue = cuecontext.New()
	l.root = l.cue.BuildInstance(instance)
}
