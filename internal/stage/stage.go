// Package stage decides when each cluster of a fleet gets a change.
package stage

import (
	"slices"

	"github.com/garboard/garboard/compiler/model"
)

// Index returns the position of the stage with a name, or -1.
func Index(stages []model.Stage, name string) int {
	return slices.IndexFunc(stages, func(stage model.Stage) bool { return stage.Name == name })
}

// Names returns the names of the stages, in their order.
func Names(stages []model.Stage) []string {
	var names []string
	for _, each := range stages {
		names = append(names, each.Name)
	}
	return names
}

func firstSelecting(stages []model.Stage, labels map[string]string) int {
	return slices.IndexFunc(stages, func(stage model.Stage) bool { return stage.Selects(labels) })
}

// Of returns the name of the first stage that selects some labels, or "" if there are no stages.
func Of(stages []model.Stage, labels map[string]string) string {
	if i := firstSelecting(stages, labels); i >= 0 {
		return stages[i].Name
	}
	return ""
}

// Later returns the later of two stages. A name that no stage has counts as the earlier.
func Later(stages []model.Stage, a, b string) string {
	if Index(stages, b) > Index(stages, a) {
		return b
	}
	return a
}

// Published returns the stage that the branch has a cluster in, or "" if it does not say.
// The published labels stand in for a stage that the fleet no longer has.
func Published(stages []model.Stage, cluster model.PublishedCluster) string {
	switch {
	case Index(stages, cluster.Stage) >= 0:
		return cluster.Stage
	case cluster.Labels != nil:
		return Of(stages, cluster.Labels)
	}
	return ""
}

// Assign returns the stage of each cluster that the fleet or the branch has. That is the later of its
// published and its desired stage, so that an edit to a label cannot send production first.
func Assign(stages []model.Stage, desired []model.Cluster, published []model.PublishedCluster) map[string]string {
	assigned := map[string]string{}
	if len(stages) == 0 {
		return assigned
	}
	publishedHubs := map[string]string{}
	for _, cluster := range published {
		assigned[cluster.Name] = Published(stages, cluster)
		publishedHubs[cluster.Name] = cluster.Hub
	}
	inFleet := map[string]bool{}
	for _, cluster := range desired {
		assigned[cluster.Name] = Later(stages, Of(stages, cluster.Labels), assigned[cluster.Name])
		inFleet[cluster.Name] = true
	}
	for name, stage := range assigned {
		if stage == "" {
			// It is removed, and nothing says how much it matters.
			assigned[name] = stages[len(stages)-1].Name
		}
	}

	for _, spoke := range desired {
		hubStage, hasHub := assigned[spoke.Hub]
		hubsHub, isPublished := publishedHubs[spoke.Hub]
		switch {
		case !hasHub || hubsHub == spoke.Hub:
		case isPublished:
			// A running cluster that becomes a hub keeps its turn, and its spokes wait for that.
			assigned[spoke.Name] = Later(stages, assigned[spoke.Name], hubStage)
		case Later(stages, assigned[spoke.Name], hubStage) == hubStage:
			// Nothing runs on a new hub yet, so it can go with its first spoke.
			assigned[spoke.Hub] = assigned[spoke.Name]
		}
	}
	// A hub that is removed outlasts its spokes.
	for _, spoke := range published {
		if hubStage, hasHub := assigned[spoke.Hub]; hasHub && !inFleet[spoke.Hub] {
			assigned[spoke.Hub] = Later(stages, hubStage, assigned[spoke.Name])
		}
	}
	return assigned
}
