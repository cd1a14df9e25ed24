package handwritten

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/configfile"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

// readGuessed reads an installation that is only guessed. Whoever installs
// the chart may give more values, so a lack of them is no error.
func (r *reader) readGuessed(ctx context.Context, root config.Root, blanks []blank) []*entry {
	plain := r.renderRoot(ctx, root)
	blanks = withUnset(blanks, plain)
	plainFails := isFailure(plain.err)
	if needed := r.neededBlanks(ctx, root, blanks, plainFails); len(needed.paths) > 0 {
		filled := r.renderFilled(ctx, root, needed)
		isUnusable := func(each model.Resource) bool {
			return isApplicationOrSet(each.Object) && r.cannotBeBlank(each, needed)
		}
		lacksValues := plainFails || len(plain.unset) > 0 || slices.ContainsFunc(filled.resources, isUnusable)
		if lacksValues && !isFailure(filled.err) {
			return r.readFilled(ctx, root, needed, filled)
		}
		read := r.guessedEntry(root, plain)
		for _, token := range needed.tokens() {
			read.blanks = append(read.blanks, needed.paths[token][len(needed.paths[token])-1])
		}
		return []*entry{read}
	}
	return []*entry{r.guessedEntry(root, plain)}
}

var allValues = regexp.MustCompile(`to(Yaml|Json) +(\(omit +)?\$?\.Values[ }]|\.Values *\| *to(Yaml|Json)`)

// excuseHandedOn leaves out what a root's Application prints from values that only the root's installer can give.
func (r *reader) excuseHandedOn(t *appTree, n *node) {
	if !t.handsOnValues || n.parent != nil || n.holdsStandIn() {
		return
	}
	mayBeGiven := func(unset helm.Unset) bool { return len(unset.Path) > 0 && !isInList(unset.Path) }
	for _, use := range n.output.Charts {
		if i := slices.IndexFunc(use.Unset, mayBeGiven); i >= 0 {
			const format = "%s is not set, but the installer of %s may give it, so what prints it is not checked"
			n.err = errors.Join(n.err, &diag.Finding{
				Rule:    ruleid.NotChecked,
				At:      use.Unset[i].At,
				Message: fmt.Sprintf(format, use.Unset[i].Expression, t.name),
				Hint:    r.rootsHint(config.Root{Chart: t.name}, manifest.With(nil, "...", use.Unset[i].Path...)),
			})
		}
	}
	n.output = withoutUnset(n.output, mayBeGiven)
}

// guessedEntry makes an entry of a render. Of its faults, only those that no value can mend stay errors.
func (r *reader) guessedEntry(root config.Root, rendered renderedRoot) *entry {
	read := &entry{name: root.Chart, tool: model.Helm, resources: rendered.resources}
	read.variant = variantOf(root)
	read.objects = rendered.objects
	read.handsOnValues = allValues.MatchString(r.templatesOf(root.Chart))
	notChecked := func(at model.Position, reason string, values map[string]any) error {
		given := "its own values alone"
		if read.variant != "" {
			given = read.variant
		}
		return &diag.Finding{
			Rule:    ruleid.NotChecked,
			At:      at,
			Message: "no Application in the input deploys this chart, and with " + given + " " + reason,
			Hint:    r.rootsHint(root, values),
		}
	}
	isInChart := func(fault diag.Finding) bool {
		isCertain := fault.IsSyntax && !slices.ContainsFunc(r.Collector.Lines(fault.At.File), otherEngine.MatchString)
		return !isHidden(fault) && !isCertain && !slices.Contains(root.ValuesFiles, fault.At.File)
	}
	read.err = withoutFaults(rendered.err, isInChart)
	faults := diag.All(rendered.err)
	if i := slices.IndexFunc(faults, isInChart); i >= 0 {
		read.err = errors.Join(read.err, notChecked(faults[i].At, "it fails: "+faults[i].Message, nil))
	} else if len(rendered.unset) > 0 {
		first := rendered.unset[0]
		var values map[string]any
		if len(first.Path) > 0 && !isInList(first.Path) {
			// An installer seldom gives part of a list, but any other value may be its own.
			read.resources = nil
			values = manifest.With(nil, "...", first.Path...)
		}
		read.err = errors.Join(read.err, notChecked(first.At, first.Expression+" is not set", values))
	} else if rendered.err == nil && len(rendered.resources) == 0 && r.isChartOfApplications(root.Chart) {
		read.isIdle = true
	}
	return read
}

// otherEngine matches the actions of the tools that write charts.
var otherEngine = regexp.MustCompile(`\$\{\{ *(values|parameters)\.|\{%|cookiecutter\.`)

// withoutIdleCharts drops the charts that make no Application. It remarks on those that make none in any installation.
func (r *reader) withoutIdleCharts(entries []*entry) []*entry {
	isKnown := map[string]bool{}
	for _, each := range entries {
		isKnown[each.name] = isKnown[each.name] || !each.isIdle
	}
	return slices.DeleteFunc(entries, func(each *entry) bool {
		if !isKnown[each.name] {
			isKnown[each.name] = true
			at := model.Position{File: path.Join(each.name, chartFile), Line: 1}
			r.remarks = append(r.remarks, asideEntry{entry: each, at: at, reason: asideReason{
				rule:      ruleid.NotChecked,
				folder:    each.name,
				predicate: "has templates of Applications, but nothing deploys it and its own values turn none on",
				hint:      r.rootsHint(config.Root{Chart: each.name}, nil),
			}})
		}
		return each.isIdle
	})
}

func (r *reader) isChartOfApplications(chart string) bool {
	templates := r.templatesOf(chart)
	// Other groups have a kind of that name too.
	return applicationKind.MatchString(templates) && strings.Contains(templates, argo.APIVersion)
}

// readFilled returns an entry for each way to fill the blanks that names files which exist, or else one with tokens.
func (r *reader) readFilled(ctx context.Context, root config.Root, needed filling, filled renderedRoot) []*entry {
	var paths []ownPath
	for _, each := range r.withoutConfigured(filled.resources) {
		if isApplicationOrSet(each.Object) {
			paths = append(paths, r.ownPaths(asApplication(each))...)
		}
	}
	guesses := r.guessPaths(paths)
	note := r.blanksNote(root, needed, guesses)
	var entries []*entry
	for _, guess := range guesses {
		needed.guess = guess
		read := r.guessedEntry(root, r.renderRoot(ctx, needed.in(root)))
		read.resources = r.withoutConfigured(read.resources)
		read.variant = strings.TrimSpace(read.variant + " " + needed.describeGuess())
		read.err = errors.Join(read.err, note)
		entries = append(entries, read)
	}
	return entries
}

// withoutConfigured drops the Applications that lead to a chart in roots, whose entries know better than a guess.
func (r *reader) withoutConfigured(resources []model.Resource) []model.Resource {
	isConfigured := func(each ownPath) bool {
		root, err := each.repository.find(each.name)
		return err == nil && len(r.configuredRoots(root.join(each.name).name)) > 0
	}
	return slices.DeleteFunc(slices.Clone(resources), func(each model.Resource) bool {
		return each.Kind == "Application" && slices.ContainsFunc(r.ownPaths(each), isConfigured)
	})
}

func (f filling) describeGuess() string {
	var settings []string
	for _, token := range f.tokens() {
		if value, isGuessed := f.guess[token]; isGuessed {
			settings = append(settings, f.paths[token].String()+"="+value)
		}
	}
	return strings.Join(settings, ",")
}

// blanksNote says which values had to be made up.
func (r *reader) blanksNote(root config.Root, needed filling, guesses []standin.Guess) error {
	var names []string
	var values map[string]any
	for _, token := range needed.tokens() {
		names = append(names, needed.paths[token].String())
		value, isGuessed := guesses[0][token]
		if !isGuessed {
			value = "..."
		}
		values = manifest.With(values, value, needed.paths[token]...)
	}
	finding := &diag.Finding{
		Rule:  ruleid.NotChecked,
		Cause: standin.Cause,
		At:    model.Position{File: path.Join(root.Chart, chartFile), Line: 1},
		Message: "no Application in the input deploys this chart, and it leaves " + words.List(names) +
			" to its installer, so what rests on that is not checked",
		Hint: r.rootsHint(root, values),
	}
	if len(guesses[0]) > 0 {
		var tried []string
		for _, needed.guess = range guesses {
			tried = append(tried, needed.describeGuess())
		}
		note := "going by the files that exist, it is checked with " + words.List(tried)
		finding.Notes = []model.Note{{Message: note}}
	}
	return finding
}

// rootsHint gives the lines of .garboard.yaml for an installation. values are those that it is known to lack.
func (r *reader) rootsHint(root config.Root, values map[string]any) string {
	top := location{r.Space, r.all[0].top}
	if r.Config.Origin.File != "" {
		top.name = path.Dir(r.Config.Origin.File)
	}
	fields := []string{"chart: " + strconv.Quote(top.pathTo(root.Chart))}
	var files []string
	for _, name := range root.ValuesFiles {
		files = append(files, strconv.Quote(top.pathTo(name)))
	}
	if len(files) == 0 && len(values) == 0 {
		files = []string{`"..."`}
	}
	if len(files) > 0 {
		fields = append(fields, "valuesFiles: ["+strings.Join(files, ", ")+"]")
	}
	if len(values) > 0 {
		fields = append(fields, "values: "+flowMap(values))
	}
	const format = "add to %s, with an entry for each Argo CD:  roots: [{%s}]"
	return fmt.Sprintf(format, configfile.Name, strings.Join(fields, ", "))
}

// flowMap writes nested strings as YAML on one line.
func flowMap(values map[string]any) string {
	var fields []string
	for _, key := range manifest.Keys(values) {
		text := strconv.Quote(manifest.String(values, key))
		if inner := manifest.Map(values, key); inner != nil {
			text = flowMap(inner)
		}
		fields = append(fields, key+": "+text)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
