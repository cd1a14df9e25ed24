package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// Explanation says why an addon is as it is on one cluster.
type Explanation struct {
	Cluster string `json:"cluster"`
	Addon   string `json:"addon"`
	On      bool   `json:"on"`
	Reason  string `json:"reason"`
	// Position is the line that turns it on or off.
	model.Position
	Wave  int                `json:"wave"`
	After []model.Dependency `json:"after,omitempty"`
	// Manual is set when the addon has no automated sync.
	Manual bool   `json:"manual,omitempty"`
	Chart  string `json:"chart,omitempty"`
	// HelmVersion is set if the chart is not rendered with the default, Helm 3.
	HelmVersion model.HelmVersion `json:"helmVersion,omitempty"`
	Values      []Value           `json:"values,omitempty"`
	// UnmatchedOverrides are the addon's overrides that do not select the cluster.
	UnmatchedOverrides []model.Note `json:"unmatchedOverrides,omitempty"`
	// Transforms is what the fleet's transforms have changed. It is left out when one value is asked for.
	Transforms []TransformChange `json:"transforms,omitempty"`
}

// FindCluster returns a cluster by name, or an error that suggests one.
func FindCluster(clusters []model.Cluster, name string) (model.Cluster, error) {
	var names []string
	for _, cluster := range clusters {
		if cluster.Name == name {
			return cluster, nil
		}
		names = append(names, cluster.Name)
	}
	return model.Cluster{}, suggest.Unknown("cluster", name, names, words.FleetHas(names))
}

// Explain explains an addon on a cluster. A key that is not empty narrows it to one Helm value, or those under it.
func Explain(result *compiler.Result, clusterName, addon, key string) (Explanation, error) {
	cluster, err := FindCluster(result.Clusters, clusterName)
	if err != nil {
		return Explanation{}, err
	}
	var names []string
	for _, placement := range cluster.Addons {
		names = append(names, placement.Addon)
	}
	i := slices.Index(names, addon)
	if i < 0 {
		return Explanation{}, suggest.Unknown("addon", addon, names, words.FleetHas(names))
	}
	placement := cluster.Addons[i]

	e := Explanation{
		Cluster:  clusterName,
		Addon:    addon,
		On:       placement.On,
		Reason:   placement.Reason,
		Position: placement.At(),
	}
	if placement.UnmatchedOverrides != nil {
		e.UnmatchedOverrides = placement.UnmatchedOverrides()
	}
	for _, application := range addonsOf(result)[clusterName] {
		if application.Addon != addon {
			continue
		}
		e.Wave = application.Wave
		e.After = application.After
		e.Manual = !argo.Automated(application.Body())
		chart := chartOf(application)
		e.Chart = strings.TrimSpace(chart.Chart + " " + chart.Version)
		if chart.HelmVersion != model.Helm3 {
			e.HelmVersion = chart.HelmVersion
		}
		if key == "" {
			e.Transforms = transformChanges(application.Transformations)
		}
		e.Values, err = traceValues(application, result.ChartDefaults(clusterName, addon), key)
	}
	return e, err
}

func (e Explanation) String() string {
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(report.Printable(fmt.Sprintf(format, args...)) + "\n")
	}
	state := "off"
	if e.On {
		state = "on"
	}
	line("%s is %s for %s: %s (%s)", e.Addon, state, e.Cluster, e.Reason, shortPlace(e.Position))
	if !e.On {
		return out.String()
	}

	e.printWave(line)
	e.printUnmatchedOverrides(line)
	e.printTransforms(line)
	if e.Chart != "" {
		e.printValues(line)
	}
	return out.String()
}

// linePrinter formats one line of an explanation.
type linePrinter func(format string, args ...any)

func (e Explanation) printWave(line linePrinter) {
	line("")
	line("wave %d", e.Wave)
	if len(e.After) == 0 && !e.Manual {
		line("  it waits for no other addon")
	}
	for _, first := range e.After {
		line("  after %s: %s", first.Addon, first.Reason)
	}
	if e.Manual {
		line("  it has no automated sync, so it goes last unless another addon waits for it")
	}
}

func (e Explanation) printUnmatchedOverrides(line linePrinter) {
	if len(e.UnmatchedOverrides) > 0 {
		line("")
		line("overrides that do not match")
	}
	for _, override := range e.UnmatchedOverrides {
		line("  %s (%s)", override.Message, shortPlace(override.Position))
	}
}

func (e Explanation) printTransforms(line linePrinter) {
	heading := ""
	for _, change := range e.Transforms {
		if change.heading() != heading {
			heading = change.heading()
			line("")
			line("%s", heading)
		}
		line("  %s", change.Object)
		for _, text := range change.lines() {
			line("    %s", text)
		}
	}
}

func (e Explanation) printValues(line linePrinter) {
	line("")
	if e.HelmVersion != 0 {
		line("values of %s, in Helm %d", e.Chart, e.HelmVersion)
	} else {
		line("values of %s", e.Chart)
	}
	if len(e.Values) == 0 {
		line("  none is set; the chart's defaults apply")
	}
	for _, value := range e.Values {
		line("  %s: %s", value.Key, value.Value)
		line("    set by %s", value.source())
		for _, input := range value.Inputs {
			line("    from %s (%s)", input.Name, shortPlace(input.Position))
		}
		for _, overridden := range value.Overrode {
			line("    overrides %s from %s", overridden.Value, overridden.source())
		}
	}
}

func shortPlace(at model.Position) string {
	at.Column = 0
	return at.String()
}
