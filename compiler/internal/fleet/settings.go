package fleet

import (
	"io/fs"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

type fleetSpec struct {
	Repo          string            `json:"repo"`
	Branch        string            `json:"branch"`
	Path          string            `json:"path"`
	Name          string            `json:"name"`
	Out           *string           `json:"out"`
	ArgoNamespace string            `json:"argoNamespace"`
	HelmVersion   model.HelmVersion `json:"helmVersion"`
	Application   map[string]any    `json:"application"`
	AllowDelete   []string          `json:"allowDelete"`
	Ignore        []diag.Ignore     `json:"ignore"`
	Protect       []string          `json:"protect"`
	Stages        []stageSpec       `json:"stages"`
}

const (
	defaultBranch = "hydrated"
	defaultName   = "garboard"
	defaultOut    = "rendered"
)

func (l *loader) readSettings(fleet *Fleet) bool {
	spec := fleetSpec{
		Branch:        defaultBranch,
		Name:          defaultName,
		ArgoNamespace: argo.DefaultNamespace,
		HelmVersion:   model.Helm3,
		Out:           new(defaultOut),
	}
	var stages []model.Stage
	_, ok := l.read(shapes().fleet, &spec, "fleet")
	if ok {
		stages, ok = l.readStages(spec.Stages)
	}
	ok = l.checkSettings(spec) && ok

	l.helmVersion = spec.HelmVersion
	origin := l.origin(scope{}, "fleet")
	fleet.Settings = model.Fleet{
		Name:          spec.Name,
		Repo:          spec.Repo,
		Branch:        spec.Branch,
		ArgoNamespace: spec.ArgoNamespace,
		HelmVersion:   spec.HelmVersion,
		Protect:       spec.Protect,
		Stages:        stages,
		Path:          strings.Trim(path.Clean("/"+spec.Path), "/"),
		Origin:        origin,
	}
	if spec.Out != nil {
		fleet.Settings.Out = path.Clean(*spec.Out)
	}
	for i, pattern := range spec.AllowDelete {
		permission := model.Permission{Pattern: pattern, At: origin.At("allowDelete", strconv.Itoa(i))}
		fleet.Settings.AllowDelete = append(fleet.Settings.AllowDelete, permission)
	}
	fleet.Application = model.Layer{
		Name:   "the fleet",
		Values: spec.Application,
		Origin: l.origin(scope{}, "fleet", "application"),
	}
	fleet.Ignore = l.withIgnoreOrigins(spec.Ignore, scope{}, "fleet")
	return ok
}

// checkSettings checks what the schema cannot.
func (l *loader) checkSettings(spec fleetSpec) bool {
	ok := true
	reject := func(field, message, hint string) {
		ok = l.reject(scope{}, model.Path{"fleet", field}, hint, "%s", message)
	}
	if spec.Out != nil && l.leavesRepository(*spec.Out) {
		reject("out", "fleet.out leads outside the repository", "use `compile --out DIR` to write elsewhere")
	}
	if hasCredentials(spec.Repo) {
		const hint = "give Argo CD a repository Secret, and garboard GARBOARD_GIT_TOKEN"
		reject("repo", "fleet.repo holds a password, which every Application would repeat", hint)
	}
	if spec.Name == "default" {
		reject("name", `fleet.name names the generated project, so it cannot be "default"`, "")
	}
	return ok
}

func (l *loader) leavesRepository(name string) bool {
	return path.IsAbs(name) || strings.ContainsAny(name, `\:`) || !fs.ValidPath(path.Join(l.space.Base(), name))
}

func hasCredentials(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	_, hasPassword := parsed.User.Password()
	return hasPassword
}

func (l *loader) withIgnoreOrigins(entries []diag.Ignore, where scope, owner ...string) []diag.Ignore {
	placed := make([]diag.Ignore, len(entries))
	for i, entry := range entries {
		entry.Addon = where.addon
		entry.Origin = l.origin(where, extend(owner, "ignore", strconv.Itoa(i))...)
		placed[i] = entry
	}
	return placed
}
