package helm

import (
	"errors"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

var errSubchartValues = errors.New("the values of a subchart are not a map")

// coalesce4 is coalesce for Helm 4, which takes a null among a chart's defaults for no default at all.
func coalesce4(instance *chart.Chart, given map[string]any) (map[string]any, error) {
	values := plain.Copy(given).(map[string]any)
	return values, fillIn(instance, values)
}

// fillIn completes values with the defaults of a chart and its subcharts, from the top down.
func fillIn(instance *chart.Chart, values map[string]any) error {
	for key, fallback := range instance.Values {
		value, isGiven := values[key]
		table, isTable := value.(map[string]any)
		switch {
		case !isGiven && fallback != nil:
			values[key] = withoutNulls(fallback)
		case isGiven && value == nil:
			delete(values, key)
		case isTable && subchartNamed(instance, key) != nil:
			// Nulls stay for now, as they are meant for the subchart's own defaults.
			chartutil.MergeTables(table, manifest.Map(plain.Copy(fallback)))
		case isTable:
			chartutil.CoalesceTables(table, manifest.Map(withoutNulls(fallback)))
		}
	}

	for _, subchart := range instance.Dependencies() {
		below, isTable := tableAt(values, subchart.Name())
		if !isTable {
			return errSubchartValues
		}
		values[subchart.Name()] = below
		passGlobals(values, below)
		if err := fillIn(subchart, below); err != nil {
			return err
		}
	}
	return nil
}

// passGlobals lays a parent's globals over a subchart's. As in Helm, maps below the first level end up shared.
func passGlobals(parent, subchart map[string]any) {
	inherited, inheritedIsTable := tableAt(parent, chartutil.GlobalKey)
	own, ownIsTable := tableAt(subchart, chartutil.GlobalKey)
	if !inheritedIsTable || !ownIsTable {
		return
	}
	subchart[chartutil.GlobalKey] = own
	for key, value := range inherited {
		_, isSet := own[key]
		upper, upperIsTable := value.(map[string]any)
		lower, lowerIsTable := own[key].(map[string]any)
		switch {
		case isSet && upperIsTable != lowerIsTable:
			// Helm warns of the clash, and keeps the subchart's.
		case upperIsTable:
			own[key] = chartutil.MergeTables(maps.Clone(upper), lower)
		default:
			own[key] = value
		}
	}
}

// tableAt returns the map under a key, or a new one if the key is absent.
func tableAt(values map[string]any, key string) (table map[string]any, isTable bool) {
	value, isSet := values[key]
	if !isSet {
		return map[string]any{}, true
	}
	table, isTable = value.(map[string]any)
	return table, isTable
}

// withoutNulls copies a value, less the nulls in its maps. Those inside a list stay.
func withoutNulls(value any) any {
	table, isTable := value.(map[string]any)
	if !isTable {
		return plain.Copy(value)
	}
	kept := make(map[string]any, len(table))
	for key, item := range table {
		if item != nil {
			kept[key] = withoutNulls(item)
		}
	}
	return kept
}

func subchartNamed(instance *chart.Chart, name string) *chart.Chart {
	for _, subchart := range instance.Dependencies() {
		if subchart.Name() == name {
			return subchart
		}
	}
	return nil
}

// dropsDefault reports whether the defaults say null at a path, where Helm 4 leaves no trace of it.
func (j *job) dropsDefault(path model.Path) bool {
	if j.version != model.Helm4 {
		return false
	}
	// A global may be declared by any chart on the way down.
	var global model.Path
	if i := slices.Index(path, chartutil.GlobalKey); i >= 0 {
		global = path[i:]
	}
	for instance := j.instance; instance != nil && len(path) > 0; path = path[1:] {
		if isNullAt(instance.Values, path) || isNullAt(instance.Values, global) {
			return true
		}
		instance = subchartNamed(instance, path[0])
	}
	return false
}
