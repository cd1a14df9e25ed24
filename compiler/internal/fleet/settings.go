package fleet

import (
	"io/fs"
	"net/url"
	"path"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

type fleetSpec struct {
	Repo          string         `json:"repo"`
	Branch        string         `json:"branch"`
	Path          string         `json:"path"`
	Name          string         `json:"name"`
	Out           *string        `json:"out"`
	ArgoNamespace string         `json:"argoNamespace"`
	Application   map[string]any `json:"application"`
	AllowDelete   []string       `json:"allowDelete"`
	Ignore        []diag.Ignore  `json:"ignore"`
	Protect       []string       `json:"protect"`
}

const (
	defaultBranch        = "hydrated"
	defaultName          = "garboard"
	defaultArgoNamespace = "argocd"
	defaultOut           = "rendered"
)

func (l *loader) readSettings(fleet *Fleet) bool {
	spec := fleetSpec{Branch: defaultBranch, Name: defaultName, ArgoNamespace: defaultArgoNamespace, Out: new(defaultOut)}
	_, ok := l.read(shapes().fleet, &spec, scope{}, "fleet")
	origin := l.origin(scope{}, "fleet")
	fleet.Settings = model.Fleet{
		Name: spec.Name, Repo: spec.Repo, Branch: spec.Branch, ArgoNamespace: spec.ArgoNamespace,
		Path: strings.Trim(path.Clean("/"+spec.Path), "/"), Origin: origin,
	}
	if spec.Out != nil {
		fleet.Settings.Out = path.Clean(*spec.Out)
		if path.IsAbs(*spec.Out) || strings.ContainsAny(*spec.Out, `\:`) || !fs.ValidPath(path.Join(l.space.Base(), *spec.Out)) {
			ok = l.reject(scope{}, model.Path{"fleet", "out"}, "use `compile --out DIR` to write elsewhere", "fleet.out leads outside the repository")
		}
	}
	if hasCredentials(spec.Repo) {
		ok = l.reject(scope{}, model.Path{"fleet", "repo"}, "give Argo CD a repository Secret, and garboard GARBOARD_GIT_TOKEN",
			"fleet.repo holds a password, which every Application would repeat")
	}
	if spec.Name == "default" {
		ok = l.reject(scope{}, model.Path{"fleet", "name"}, "", `fleet.name names the generated project, so it cannot be "default"`)
	}
	for i, pattern := range spec.AllowDelete {
		fleet.Settings.AllowDelete = append(fleet.Settings.AllowDelete, model.Permission{Pattern: pattern, At: origin.At("allowDelete", strconv.Itoa(i))})
	}
	fleet.Application = model.Layer{Name: "the fleet", Values: spec.Application, Origin: l.origin(scope{}, "fleet", "application")}
	fleet.Settings.Protect = spec.Protect
	fleet.Ignore = l.placeIgnores(spec.Ignore, scope{}, "fleet")
	return ok
}

func hasCredentials(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	_, hasPassword := parsed.User.Password()
	return hasPassword
}

func (l *loader) placeIgnores(entries []diag.Ignore, where scope, owner ...string) []diag.Ignore {
	placed := make([]diag.Ignore, len(entries))
	for i, entry := range entries {
		entry.Addon, entry.Origin = where.addon, l.origin(where, extend(owner, "ignore", strconv.Itoa(i))...)
		placed[i] = entry
	}
	return placed
}

// fillDefaults lets a fleet refer to fields that it leaves to their defaults,
// such as fleet.argoNamespace. They are not CUE defaults, which would clash
// with the user's own. Evaluating twice is spared when nothing refers to them.
func (l *loader) fillDefaults(instance *build.Instance) {
	if !l.syntax.readsDefaults {
		return
	}
	defaults := map[string]any{}
	fill := func(value any, path ...string) {
		parent, field := lookup(l.root, path[:len(path)-1]...), path[len(path)-1]
		if parent.Kind() == cue.StructKind && parent.Allows(cue.Str(field)) && !child(parent, field).Exists() {
			defaults[path[0]] = manifest.With(manifest.Map(defaults, path[0]), value, path[1:]...)
		}
	}
	for field, value := range map[string]string{"branch": defaultBranch, "name": defaultName, "argoNamespace": defaultArgoNamespace, "out": defaultOut} {
		fill(value, "fleet", field)
	}
	top := export(l.root, 2)
	for _, name := range manifest.Keys(top, "addons") {
		if shapes().name.admits(name) {
			fill(name, "addons", name, "namespace")
			fill(name, "addons", name, "helm", "release")
		}
	}
	for _, name := range manifest.Keys(top, "clusters") {
		fill(map[string]any{}, "clusters", name, "labels")
		fill(map[string]any{}, "clusters", name, "vars")
	}
	// Building afresh, and not filling the value in, lets go of the first evaluation.
	l.reportErrors(instance.AddSyntax(&ast.File{Decls: []ast.Decl{
		&ast.Package{Name: ast.NewIdent(packageName)},
		&ast.EmbedDecl{Expr: expression(defaults)},
	}}), scope{})
	l.cue = cuecontext.New()
	l.root = l.cue.BuildInstance(instance)
}
