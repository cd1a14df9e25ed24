package importer

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/scope"
	"github.com/garboard/garboard/internal/lists"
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

// projectOn returns the project of a name that an Argo CD has. Of several, one in its own namespace wins.
func (c *conversion) projectOn(reader argoCD, name string) (model.Project, bool) {
	found := lists.Filter(c.original.Projects, func(each model.Project) bool {
		return each.Name == name && slices.Contains(each.Hubs, reader.instance)
	})
	if len(found) == 0 {
		return model.Project{}, false
	}
	i := slices.IndexFunc(found, func(each model.Project) bool { return each.Namespace == reader.namespace })
	return found[max(i, 0)], true
}

// declared returns the original's project of a name on a cluster's hub, if the fleet can take it over.
func (c *conversion) declared(on *cluster, name string) (model.Project, bool) {
	if !c.mayKeep(name) {
		return model.Project{}, false
	}
	return c.projectOn(on.argoCD, name)
}

func (c *conversion) mayKeep(project string) bool {
	isValidName := uniqueLabel(project, func(string) bool { return false }) == project
	return isValidName && project != "default" && !slices.Contains(c.refused, project)
}

// projectOf returns the project of a placement's addon. One that the input does not
// declare gets a new name: others may rely on rights that it has, which are not known.
func (c *conversion) projectOf(p *placement) string {
	if _, ok := c.declared(p.cluster, p.Project); ok {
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
	_, isDeclared := c.declared(p.cluster, p.Project)
	switch rule {
	case ruleid.ProjectSource, ruleid.ProjectDestination, ruleid.ProjectResource:
		// The second draft is the first to know what the addons use.
		return c.drafts == 1 || !isDeclared && !c.isLate()
	}
	return false
}

// adviceOnRefusal says what to do about a placement that its project in the original does not admit.
func (c *conversion) adviceOnRefusal(p *placement) string {
	if project, _ := c.projectOn(p.cluster.argoCD, p.Project); project.UnreadSettings != nil {
		return "a global project may, but " + project.UnreadSettings.Message + "; mend that, and import again"
	}
	return "going by the input, Argo CD does not sync it either; mend the project or the Application, and import again"
}

// members returns the Applications that the last compile put in a project, on one hub or, with nil, on all.
func (d *drafter) members(name string, hub *cluster) (members []*model.Application) {
	for _, p := range d.active() {
		if d.projectOf(p) == name && (hub == nil || p.cluster.home() == hub) && p.compiled != nil {
			members = append(members, p.compiled)
		}
	}
	return members
}

func (d *drafter) projectsText() string {
	users := map[string][]*cluster{}
	for _, p := range d.active() {
		users[d.projectOf(p)] = append(users[d.projectOf(p)], p.cluster.home())
	}
	hubs := d.usedHubs()
	for _, original := range d.original.Projects {
		for _, hub := range hubs {
			// Only the first of a project's hubs is known to hold it.
			project, ok := d.declared(hub, original.Name)
			isHere := ok && cmp.Or(project.Namespace, hub.namespace) == hub.namespace
			if isHere && (project.Hubs[0] == hub.instance || len(hubs) == 1) {
				users[project.Name] = append(users[project.Name], hub)
			}
		}
	}

	var texts []string
	for _, name := range slices.Sorted(maps.Keys(users)) {
		holders := lists.Filter(hubs, func(hub *cluster) bool { return slices.Contains(users[name], hub) })
		text := d.projectText(name, holders)
		if len(holders) < len(hubs) {
			var names []any
			for _, hub := range holders {
				names = append(names, hub.name)
			}
			text = "{\n" + style.Field("hubs", names) + strings.TrimPrefix(text, "{")
		}
		texts = append(texts, "projects: "+cuetext.Label(name)+": "+text)
	}
	return strings.Join(texts, "\n\n")
}

// projectText returns a project as a struct of several lines. What differs between its hubs goes under perHub.
func (d *drafter) projectText(name string, hubs []*cluster) string {
	specs := map[*cluster]map[string]any{}
	for _, hub := range hubs {
		project, ok := d.declared(hub, name)
		if !ok {
			return d.widenForUnknownKinds(scope.Tightest(d.members(name, nil))).CUE()
		}
		specs[hub] = d.keptSpec(project, hub)
	}

	common := map[string]any{}
	for key := range specs[hubs[0]] {
		textOn := func(hub *cluster) string { return style.Value(specs[hub][key]) }
		usual := mostCommon(hubs, textOn)
		agreeing := lists.Filter(hubs, func(hub *cluster) bool { return textOn(hub) == usual })
		// A hub's list or text replaces the usual one, but a map would be merged with it.
		isReplaced := !slices.ContainsFunc(hubs, func(hub *cluster) bool {
			return specs[hub][key] == nil || manifest.Map(specs[hub], key) != nil
		})
		if len(agreeing) == len(hubs) || isReplaced && len(agreeing) > 1 {
			common[key] = specs[agreeing[0]][key]
		}
	}
	var body block
	body.fields(common, "description", "metadata", "sourceRepos", "destinations")
	for _, hub := range hubs {
		maps.DeleteFunc(specs[hub], func(key string, value any) bool { return reflect.DeepEqual(value, common[key]) })
		if len(specs[hub]) > 0 {
			body.add("perHub: " + style.Field(hub.name, specs[hub]))
		}
	}
	return body.String()
}

// widenForUnknownKinds admits in both scopes the kinds that no CRD describes and that name no namespace.
func (d *drafter) widenForUnknownKinds(rights scope.Spec) scope.Spec {
	for _, kind := range rights.ClusterResourceWhitelist {
		if d.isUnknown(kind) && !slices.Contains(rights.NamespaceResourceWhitelist, kind) {
			rights.NamespaceResourceWhitelist = append(rights.NamespaceResourceWhitelist, kind)
		}
	}
	return rights
}

// isUnknown reports whether no CRD in the fleet describes a kind.
func (d *drafter) isUnknown(kind argo.GroupKind) bool {
	return slices.ContainsFunc(d.apisOf(d.used...), func(api string) bool {
		return strings.HasPrefix(api, kind.Group+"/") && strings.HasSuffix(api, "/"+kind.Kind)
	})
}
