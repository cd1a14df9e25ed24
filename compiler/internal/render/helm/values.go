package helm

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
)

// userValues returns a private copy of the release's values, as Helm would read them.
func userValues(release Release) (map[string]any, error) {
	values := copyMap(release.Values)
	for _, parameter := range release.Set {
		parse := strvals.ParseInto
		if parameter.String {
			parse = strvals.ParseIntoString
		}
		if parse(parameter.Name+"="+escapeCommas(parameter.Value), values) != nil {
			return nil, &ValueError{
				Path:    strings.Split(parameter.Name, "."),
				Message: fmt.Sprintf("Helm cannot set the parameter %s", parameter.Name),
				Hint:    `write a name such as a.b[0].c, with \. for a dot in a key, that leads through maps and lists only`,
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

func copyMap(values map[string]any) map[string]any {
	copied := make(map[string]any, len(values))
	for key, value := range values {
		copied[key] = copyValue(value)
	}
	return copied
}

// copyValue makes every number a float64, as in a values file.
func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return copyMap(value)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = copyValue(item)
		}
		return copied
	case int64:
		return float64(value)
	case int:
		return float64(value)
	}
	return value
}
