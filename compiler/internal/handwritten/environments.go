package handwritten

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/handwritten/config"
)

const environmentFolders = `(?:values|values\.d|envs?|environments?|stages|clusters|overrides)`

var (
	// environmentFile matches a path within a chart, and captures the environment's name.
	environmentFile = regexp.MustCompile(`^(?:values[-._]([^/]+)|([^/]+)[-._]values|` +
		environmentFolders + `/(?:values[-._])?([^/]+)|` +
		`(?:` + environmentFolders + `/)?([^/]+(?:/[^/]+)?)/values)\.ya?ml$`)
	// notEnvironment matches the names of values that nobody installs, or that are encrypted.
	notEnvironment = regexp.MustCompile(`(?i)^(ci|tests)\b|(^|[-._/])(unit-?tests?|lint|kubeconform|examples?|` +
		`samples?|schema|template|tmpl|tpl|dist|secrets?|enc|sops)($|[-._/])`)
	// sharedValues matches the names of values that every environment has.
	sharedValues = regexp.MustCompile(`(?i)^(common|globals?|shared|defaults?|all|values)$`)
)

// environmentsOf returns an installation for each of a chart's values files that is for one environment.
func (r *reader) environmentsOf(chart string) []config.Root {
	var shared, own []string
	folder := location{r.Space, chart}
	_ = r.Space.Walk(chart, func(name string, isDir bool) error { // the chart's render reports what cannot be read
		inside := folder.below(name)
		isPart := slices.Contains([]string{"templates", "charts", "crds"}, inside) || strings.HasPrefix(inside, ".")
		if isDir && (isPart || folder.join(inside).join(chartFile).exists()) {
			return fs.SkipDir
		}
		match := environmentFile.FindStringSubmatch(inside)
		if isDir || match == nil || r.Config.Excludes(name) {
			return nil
		}
		switch environment := strings.Join(match[1:], ""); {
		case notEnvironment.MatchString(environment):
		case sharedValues.MatchString(path.Base(environment)):
			shared = append(shared, name)
		default:
			own = append(own, name)
		}
		return nil
	})
	slices.Sort(shared)
	slices.Sort(own)

	var roots []config.Root
	for _, name := range own {
		roots = append(roots, config.Root{Chart: chart, ValuesFiles: append(slices.Clip(shared), name)})
	}
	if len(roots) == 0 && len(shared) > 0 {
		roots = append(roots, config.Root{Chart: chart, ValuesFiles: shared})
	}
	return roots
}
