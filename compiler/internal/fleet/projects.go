package fleet

import (
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

func (l *loader) readProjects(names, clusters []string, fleet *Fleet) []Project {
	var hubs, spokes []string
	for _, cluster := range fleet.Clusters {
		if cluster.IsHub() {
			hubs = append(hubs, cluster.Name)
		} else {
			spokes = append(spokes, cluster.Name)
		}
	}
	var projects []Project
	for _, name := range names {
		origin := l.origin(scope{}, "projects", name)
		project := Project{Name: name, Hubs: hubs, Origin: manifestOrigin(origin)}
		_, ok := l.read(shapes().project, &project.Spec, "projects", name)
		if _, listed := project.Spec["hubs"]; listed {
			project.Hubs = manifest.Strings(project.Spec, "hubs")
			for i, hub := range project.Hubs {
				if at := origin.At("hubs", strconv.Itoa(i)); !slices.Contains(clusters, hub) {
					l.report(unknownName(at, "hub", hub, hubs))
					ok = false
				} else if slices.Contains(spokes, hub) {
					l.fail(at, "name the hub that deploys to it", "%s is not a hub", hub)
					ok = false
				}
			}
		}
		project.PerHub = manifest.Map(project.Spec, "perHub")
		for _, hub := range manifest.Keys(project.PerHub) {
			isFaulty := slices.ContainsFunc(fleet.Faulty, func(each model.Cluster) bool { return each.Name == hub })
			if !slices.Contains(project.Hubs, hub) && !isFaulty {
				l.report(unknownName(origin.At("perHub", hub), "hub", hub, project.Hubs))
				ok = false
			}
		}
		if name == fleet.Settings.Name {
			const hint = "rename the project, or set fleet.name"
			l.fail(origin.At(), hint, "%s is the name of the project that garboard generates", name)
			ok = false
		}
		project.Broken = !ok
		project.Metadata = manifest.Map(project.Spec, "metadata")
		delete(project.Spec, "metadata")
		delete(project.Spec, "hubs")
		delete(project.Spec, "perHub")
		projects = append(projects, project)
	}
	return projects
}

// On returns the project as a hub has it.
func (p Project) On(hub string) Project {
	own := manifest.Map(p.PerHub, hub)
	if own == nil {
		return p
	}
	p.Metadata = manifest.Merge(p.Metadata, manifest.Map(own, "metadata"))
	p.Spec = manifest.Merge(p.Spec, own)
	delete(p.Spec, "metadata")

	common := p.Origin
	p.Origin = model.Origin{Locate: func(path model.Path) model.Position {
		if len(path) > 1 && path[0] == "spec" && own[path[1]] != nil {
			return common.At(slices.Concat(model.Path{"perHub", hub}, path[1:])...)
		}
		return common.At(path...)
	}}
	return p
}

// manifestOrigin locates the fields of an AppProject manifest in a project, which has no `spec` level.
func manifestOrigin(project model.Origin) model.Origin {
	return model.Origin{Locate: func(path model.Path) model.Position {
		if len(path) > 0 && path[0] == "spec" {
			path = path[1:]
		}
		return project.At(path...)
	}}
}
