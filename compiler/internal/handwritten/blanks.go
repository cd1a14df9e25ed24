package handwritten

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// maxBlanks bounds the renders that it takes to tell a chart's blanks apart.
const maxBlanks = 40

// blank is a value of a root chart that is empty, and that its installer may give.
type blank struct {
	path model.Path
	// mayBeMap is set for a null that is not known to be printed.
	mayBeMap bool
}

// filling holds text for some blanks, by the token of each.
type filling struct {
	paths map[string]model.Path
	guess standin.Guess
}

func fillingOf(blanks []blank) filling {
	f := filling{paths: map[string]model.Path{}}
	for i, each := range blanks[:min(len(blanks), maxBlanks)] {
		f.paths[standin.Token(i)] = each.path
	}
	return f
}

func (f filling) tokens() []string { return slices.Sorted(maps.Keys(f.paths)) }

// in returns an installation with the blanks filled: by their guesses, or else by their tokens.
func (f filling) in(root config.Root) config.Root {
	for token, at := range f.paths {
		root.Values.Values = manifest.With(root.Values.Values, f.guess.Apply(token), at...)
	}
	return root
}

// blanksIn returns the values that are empty or null in every one of a chart's installations.
func (r *reader) blanksIn(roots ...config.Root) []blank {
	defaults, _ := r.readValues(location{r.Space, path.Join(roots[0].Chart, "values.yaml")})
	defaults = slices.Concat([]model.Layer{r.requiredBy(roots[0].Chart)}, defaults)
	var blanks []blank
	for i, root := range roots {
		layers, _ := r.valuesOf(root) // the render reports a file that cannot be read
		var values map[string]any
		for _, layer := range slices.Concat(defaults, layers) {
			values = manifest.Merge(values, layer.Values)
		}
		if i == 0 {
			blanks = blanksUnder(values, nil)
		}
		blanks = slices.DeleteFunc(blanks, func(each blank) bool {
			value := manifest.Get(values, each.path...)
			return value != nil && value != ""
		})
	}
	return blanks
}

func blanksUnder(values map[string]any, at model.Path) (blanks []blank) {
	for _, key := range manifest.Keys(values) {
		below := append(slices.Clip(at), key)
		if value := values[key]; value == nil || value == "" {
			blanks = append(blanks, blank{path: below, mayBeMap: value == nil})
		}
		blanks = append(blanks, blanksUnder(manifest.Map(values, key), below)...)
	}
	return blanks
}

// requiredValue matches a value that a template requires, and captures its path.
var requiredValue = regexp.MustCompile(`required +"[^"]*" +\$?\.Values\.([\w.]+)|` +
	`\.Values\.([\w.]+) *\| *required\b`)

// requiredBy returns a blank for each value that a chart requires, since values.yaml need not list those.
func (r *reader) requiredBy(chart string) (blanks model.Layer) {
	for _, match := range requiredValue.FindAllStringSubmatch(r.templatesOf(chart), -1) {
		blanks.Values = manifest.With(blanks.Values, "", strings.Split(match[1]+match[2], ".")...)
	}
	return blanks
}

// templatesOf returns the text of all of a chart's own templates.
func (r *reader) templatesOf(chart string) string {
	return r.templates.Get(chart, func() string {
		var text strings.Builder
		_ = r.Space.Walk(path.Join(chart, "templates"), func(name string, _ bool) error {
			data, _ := r.Space.ReadFile(name) // the render reports what cannot be read
			text.Write(data)
			return nil
		})
		return text.String()
	})
}

func isInList(at model.Path) bool {
	return slices.ContainsFunc(at, func(step string) bool {
		_, err := strconv.Atoi(step)
		return err == nil
	})
}

// withUnset puts first the values that a render has printed although they are not set.
func withUnset(blanks []blank, plain renderedRoot) []blank {
	var all []blank
	add := func(added blank) {
		if !slices.ContainsFunc(all, func(each blank) bool { return slices.Equal(each.path, added.path) }) {
			all = append(all, added)
		}
	}
	for _, unset := range plain.unset {
		if len(unset.Path) > 0 && !isInList(unset.Path) {
			add(blank{path: unset.Path})
		}
	}
	for _, each := range blanks {
		add(each)
	}
	return all
}

// neededBlanks returns the blanks that a chart requires, or prints into Argo CD's objects as they are.
// The others have a default in the template, or turn something off, and are blank on purpose.
func (r *reader) neededBlanks(ctx context.Context, root config.Root, blanks []blank, plainFails bool) filling {
	if len(blanks) == 0 {
		return filling{}
	}
	all := fillingOf(blanks)
	filled := r.renderRoot(ctx, all.in(root))
	if isFailure(filled.err) {
		all = fillingOf(slices.DeleteFunc(slices.Clone(blanks), func(each blank) bool { return each.mayBeMap }))
		filled = r.renderRoot(ctx, all.in(root))
	}
	if isFailure(filled.err) {
		return filling{}
	}
	text := textOf(filled.resources)
	needed := filling{paths: map[string]model.Path{}}
	for token, at := range all.paths {
		isPrinted := strings.Contains(text, token)
		if !isPrinted && !plainFails {
			continue
		}
		all.guess = standin.Guess{token: ""}
		without := r.renderRoot(ctx, all.in(root))
		isAsItIs := emptyMarks.Replace(all.guess.Apply(text)) == emptyMarks.Replace(textOf(without.resources))
		if isFailure(without.err) || isPrinted && isAsItIs {
			needed.paths[token] = at
		}
	}
	return needed
}

// renderFilled renders with the blanks filled. That may turn on templates which print more
// values that are not set, so it adds those to the filling.
func (r *reader) renderFilled(ctx context.Context, root config.Root, f filling) renderedRoot {
	filled := r.renderRoot(ctx, f.in(root))
	for next := maxBlanks; next < standin.MaxTokens && !isFailure(filled.err); {
		more := filling{paths: maps.Clone(f.paths)}
		for _, each := range withUnset(nil, filled) {
			if next < standin.MaxTokens {
				more.paths[standin.Token(next)] = each.path
				next++
			}
		}
		if len(more.paths) == len(f.paths) {
			break
		}
		fuller := r.renderRoot(ctx, more.in(root))
		if isFailure(fuller.err) {
			break
		}
		maps.Copy(f.paths, more.paths)
		filled = fuller
	}
	return filled
}

// emptyMarks removes the ways in which JSON and YAML write an empty value.
var emptyMarks = strings.NewReplacer(`"`, "", `'`, "", `\`, "", " ", "", "null", "")

func textOf(resources []model.Resource) string {
	var text strings.Builder
	for _, each := range resources {
		text.Write(each.JSON)
	}
	return text.String()
}

// cannotBeBlank reports whether an Application or set, rendered with tokens, would be unusable without them.
func (r *reader) cannotBeBlank(resource model.Resource, f filling) bool {
	empty := standin.Guess{}
	for token := range f.paths {
		empty[token] = ""
	}
	isOnlyTokens := func(text string) bool { return text != "" && empty.Apply(text) == "" }
	application := asApplication(resource)
	to := argo.ReadDestination(application.Body())
	name := empty.Apply(resource.Name)
	if name == "" || name != strings.Trim(name, "-.") || isOnlyTokens(to.Server+to.Name) ||
		isOnlyTokens(manifest.String(application.Body(), "spec", "project")) {
		return true
	}
	for _, spec := range sourcesOf(application) {
		if isOnlyTokens(spec.RepoURL) || spec.Ref == "" && isOnlyTokens(spec.Path+spec.Chart) {
			return true
		}
	}
	return slices.ContainsFunc(r.ownPaths(application), func(each ownPath) bool {
		return standin.In(each.name) && !each.repository.has(empty.Apply(each.name))
	})
}
