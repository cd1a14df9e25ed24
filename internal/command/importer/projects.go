package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/scope"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

const projectsFile = "projects.cue"

// refuseProject gives up the project that a finding is about, and reports whether there is one.
func (c *conversion) refuseProject(found model.Diagnostic) bool {
	i := slices.IndexFunc(c.original.Projects, func(each model.Project) bool {
		isInProject := len(found.Field) > 1 && found.Field[0] == "projects" && found.Field[1] == each.Name
		return found.Object == each.String() || isInProject
	})
	if i >= 0 {
		c.refused = append(c.refused, c.original.Projects[i].Name)
	}
	return i >= 0
}

// declared returns the original's project of a name, if the fleet can take it over.
func (c *conversion) declared(name string) (model.Project, bool) {
	i := slices.IndexFunc(c.original.Projects, func(each model.Project) bool { return each.Name == name })
	isValidName := uniqueLabel(name, func(string) bool { return false }) == name
	if i < 0 || !isValidName || name == "default" || slices.Contains(c.refused, name) {
		return model.Project{}, false
	}
	return c.original.Projects[i], true
}

// projectOf returns the project of a placement's addon. One that the input does not
// declare gets a new name: others may rely on rights that it has, which are not known.
func (c *conversion) projectOf(p *placement) string {
	if _, ok := c.declared(p.Project); ok {
		return p.Project
	}
	name := p.Project + "-imported"
	if p.Project == "" || p.Project == "default" {
		name = "platform"
	}
	return uniqueLabel(name, c.isProject)
}

func (c *conversion) isProject(name string) bool {
	isUser := func(application *model.Application) bool { return application.Project == name }
	hasName := func(project model.Project) bool { return project.Name == name }
	return slices.ContainsFunc(c.original.Applications, isUser) || slices.ContainsFunc(c.original.Projects, hasName)
}

// hasStaleProject reports whether a finding is only that a project is one draft behind its addons.
func (c *conversion) hasStaleProject(p *placement, rule ruleid.ID) bool {
	_, isDeclared := c.declared(p.Project)
	switch rule {
	case ruleid.ProjectSource:
		// The second draft adds bases and subcharts to a declared project.
		return !isDeclared || c.drafts == 1
	case ruleid.ProjectDestination, ruleid.ProjectResource:
		return !isDeclared
	}
	return false
}

func (d *drafter) projectsText() string {
	members := map[string][]*model.Application{}
	for _, p := range d.active() {
		members[d.projectOf(p)] = nil
	}
	for _, project := range d.original.Projects {
		if _, ok := d.declared(project.Name); ok {
			members[project.Name] = nil
		}
	}
	if d.compiled != nil {
		for _, application := range d.compiled.Applications {
			if list, wanted := members[application.Project]; wanted && application.Addon != "" {
				members[application.Project] = append(list, application)
			}
		}
	}
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		rights := scope.Tightest(members[name])
		text := d.widenForUnknownKinds(rights).CUE()
		if project, ok := d.declared(name); ok {
			text = cuetext.Value(keptSpec(project, rights, d.original.Applications))
		}
		texts = append(texts, "projects: "+cuetext.Label(name)+": "+text)
	}
	return strings.Join(texts, "\n\n")
}

// widenForUnknownKinds admits in both scopes the kinds that no CRD describes and that name no namespace.
func (d *drafter) widenForUnknownKinds(rights scope.Spec) scope.Spec {
	for _, kind := range rights.ClusterResourceWhitelist {
		isUnknown := slices.ContainsFunc(d.apisOf(d.used...), func(api string) bool {
			return strings.HasPrefix(api, kind.Group+"/") && strings.HasSuffix(api, "/"+kind.Kind)
		})
		if isUnknown && !slices.Contains(rights.NamespaceResourceWhitelist, kind) {
			rights.NamespaceResourceWhitelist = append(rights.NamespaceResourceWhitelist, kind)
		}
	}
	return rights
}

// keptSpec returns a project as it was. It gains the bases and subcharts that its
// addons fetch, which Argo CD does not check against sourceRepos and a fleet does.
func keptSpec(project model.Project, used scope.Spec, originals []*model.Application) map[string]any {
	spec := manifest.WithoutNulls(manifest.Map(project.Body(), "spec"))
	listed := manifest.Strings(spec, "sourceRepos")
	for _, repo := range used.SourceRepos {
		isRepo := func(source model.Source) bool { return source.URL == repo || "oci://"+source.URL == repo }
		isDirect := slices.ContainsFunc(originals, func(each *model.Application) bool {
			return each.Project == project.Name && slices.ContainsFunc(each.Sources, isRepo)
		})
		if !isDirect && !slices.Contains(listed, "*") && !slices.Contains(listed, repo) {
			spec["sourceRepos"] = append(slices.Clip(manifest.List(spec, "sourceRepos")), repo)
		}
	}

	for key, value := range project.Labels {
		spec = manifest.With(spec, value, "metadata", "labels", key)
	}
	for key, value := range ownAnnotations(project.Object) {
		spec = manifest.With(spec, value, "metadata", "annotations", key)
	}
	return spec
}
