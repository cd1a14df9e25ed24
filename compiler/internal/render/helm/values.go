package helm

import (
	"fmt"
	"maps"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
)

// userValues returns a private copy of the release's values, as Helm would read them.
func userValues(release Release) (map[string]any, error) {
	values := map[string]any{}
	maps.Copy(values, asInFile(release.Values).(map[string]any))
	for _, parameter := range release.Set {
		parse := strvals.ParseInto
		if parameter.String {
			parse = strvals.ParseIntoString
		}
		if parse(parameter.Name+"="+escapeCommas(parameter.Value), values) != nil {
			return nil, &ValueError{
				Path:    strings.Split(parameter.Name, "."),
				Message: fmt.Sprintf("Helm cannot set the parameter %s", parameter.Name),
				Hint: `write a name such as a.b[0].c, with \. for a dot in a key, ` +
					`that leads through maps and lists only`,
			}
		}
	}
	return values, nil
}

// escapeCommas keeps a value in one piece, as Argo CD does, unless it is a {list}.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value)
}

// coalesce lays the given values over the chart's defaults. The result may share parts with the chart.
func coalesce(instance *chart.Chart, given map[string]any) (map[string]any, error) {
	if len(instance.Dependencies()) > 0 {
		return chartutil.CoalesceValues(instance, given)
	}
	// Helm copies all defaults by reflection, which can cost more than the
	// templates. Those under a key that is not given come through unchanged.
	values := map[string]any{}
	overridden := *instance
	overridden.Values = map[string]any{}
	for key, value := range instance.Values {
		if _, isGiven := given[key]; isGiven {
			overridden.Values[key] = value
		} else {
			values[key] = value
		}
	}
	merged, err := chartutil.CoalesceValues(&overridden, given)
	maps.Copy(values, merged)
	return values, err
}

// asInFile copies a value with every number as a float64, as in a values file.
func asInFile(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case int:
		return float64(value)
	}
	return plain.CopyWith(value, asInFile)
}

// WithParameter returns a copy of some values with a parameter set in them.
func WithParameter(values map[string]any, parameter Parameter) (map[string]any, error) {
	return userValues(Release{Values: values, Set: []Parameter{parameter}})
}
