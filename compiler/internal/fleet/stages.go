package fleet

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/garboard/garboard/compiler/model"
)

type stageSpec struct {
	Name     string   `json:"name"`
	Selector Selector `json:"selector"`
	Soak     string   `json:"soak"`
	Batch    int      `json:"batch"`
}

// readStages returns the stages in order, with a last one for the clusters that none of them may select.
func (l *loader) readStages(specs []stageSpec) (stages []model.Stage, ok bool) {
	ok = true
	hasName := func(name string) bool {
		return slices.ContainsFunc(stages, func(stage model.Stage) bool { return stage.Name == name })
	}
	selectsAll := false
	for i, spec := range specs {
		path := model.Path{"fleet", "stages", strconv.Itoa(i)}
		if hasName(spec.Name) {
			ok = l.reject(scope{}, extend(path, "name"), "give each its own name", "two stages are named %s", spec.Name)
		}
		soak, err := time.ParseDuration(spec.Soak)
		if err != nil && spec.Soak != "" {
			ok = l.reject(scope{}, extend(path, "soak"), "", "the soak of stage %s is too long", spec.Name)
		}
		stage := model.Stage{Name: spec.Name, Soak: soak, Batch: spec.Batch, Selects: spec.Selector.Matches}
		stages = append(stages, stage)
		selectsAll = selectsAll || len(spec.Selector) == 0
	}

	if len(stages) > 0 && !selectsAll {
		name := "rest"
		for hasName(name) {
			name = "last-" + name
		}
		stages = append(stages, model.Stage{Name: name, Selects: Selector{}.Matches})
	}
	return stages, ok
}

// readHolds returns the holds, sorted by cluster and addon. Of a cluster with a fault it reads only its own hold.
func (l *loader) readHolds(fleet *Fleet) []model.Hold {
	var holds []model.Hold
	add := func(cluster, addon, reason string, path ...string) {
		if reason != "" {
			holds = append(holds, model.Hold{Cluster: cluster, Addon: addon, Reason: reason, At: l.locate(path...)})
		}
	}
	for _, cluster := range fleet.Clusters {
		name := cluster.Name
		add(name, "", cluster.hold, "clusters", name, "hold")
		for _, addon := range slices.Sorted(maps.Keys(cluster.addonEntries)) {
			add(name, addon, cluster.addonEntries[addon].hold, "clusters", name, "addons", addon, "hold")
		}
	}
	for _, cluster := range fleet.Faulty {
		if !slices.Contains(l.unreadClusters, cluster.Name) {
			reason, _ := export(l.valueAt("clusters", cluster.Name, "hold"), 1).(string)
			add(cluster.Name, "", reason, "clusters", cluster.Name, "hold")
		}
	}
	slices.SortStableFunc(holds, func(a, b model.Hold) int { return strings.Compare(a.Cluster, b.Cluster) })
	return holds
}
