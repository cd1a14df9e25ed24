package helm

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// Missing is a dependency that could not be had, in a chart that was loaded with Ref.Partial.
type Missing struct {
	// Keys are its name and its aliases, under which its values are.
	Keys  []string
	Fault error
}

// Missing returns the dependencies, at any depth, for which an empty chart stands in.
func (c *Chart) Missing() []Missing { return c.bundle.missing }

// AnyKey is among the Keys of a dependency whose values are imported, and so may be anywhere. Every text holds it.
const AnyKey = ""

// UndefinedTemplate starts the failure of a chart that includes a template which it lacks.
const UndefinedTemplate = "no template is defined"

func keysOf(name string, dependencies []*chart.Dependency) (keys []string) {
	for _, each := range dependencies {
		if each.Name != name {
			continue
		}
		keys = append(keys, cmp.Or(each.Alias, name))
		if len(each.ImportValues) > 0 {
			keys = append(keys, AnyKey)
		}
	}
	return keys
}

// readsEverything prints nothing, and keeps every value from being reported as unknown.
const readsEverything = `{{ if .Values.garboardPrintsValues }}{{ toYaml .Values }}{{ end }}`

// emptyChart returns a chart with no objects that Helm takes for a dependency.
func emptyChart(ref Ref) *bundle {
	metadata := fmt.Sprintf("apiVersion: v2\nname: %q\nversion: %q\n", ref.Name, versionIn(ref.Version))
	return &bundle{location: location{label: ref.Name}, name: ref.Name, files: []*loader.BufferedFile{
		{Name: "Chart.yaml", Data: []byte(metadata)},
		{Name: "templates/missing.yaml", Data: []byte(readsEverything)},
	}}
}

var versionNumbers = regexp.MustCompile(`(\d+)(?:\.(\d+))?(?:\.(\d+)(-[\w.-]+)?)?`)

// versionIn returns the first version that a range names. Helm applies an alias only to a chart within the range.
func versionIn(versions string) string {
	match := versionNumbers.FindStringSubmatch(versions)
	if match == nil {
		return "0.0.0"
	}
	return strings.Join([]string{match[1], cmp.Or(match[2], "0"), cmp.Or(match[3], "0")}, ".") + match[4]
}
