package handwritten

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// The marks that other tools replace before a file is applied.
const (
	scriptToken = `<<?[A-Za-z][\w -]+>>?|__[A-Za-z][\w.]*__|@@?[A-Z][A-Z0-9_]+@@?|@@\w+@@|\(\([\w.-]+\)\)|` +
		`\[\[ *\.[\w.]+ *\]\]|\B\{[A-Z][A-Z0-9_]{2,}\}|\b(?:CHANGE|REPLACE)_?ME\b|` +
		`%%?[A-Z][A-Z0-9_]{2,}%%?|#\{\w+\}#?|\$\{[A-Za-z_][^{}]*\}|\$\(?[A-Z][A-Z0-9_]{2,}\)?|<%=.*?%>`
	// engineToken is an action that no ApplicationSet has.
	engineToken = `\$\{\{.*?\}\}|\{\{-?\s*(?:cookiecutter|\.Values|\.Release)\..*?\}\}`
	// identityLine is the start of a line that sets one of identityFields, in a file that does not parse.
	identityLine = `(?m)^ {0,6}(?:- )?(?:name|namespace|project|server|repoURL|path|chart|targetRevision): .*?`
)

var (
	foreignToken = regexp.MustCompile(scriptToken + "|" + engineToken)
	anyToken     = regexp.MustCompile(scriptToken + "|" + engineToken + `|\{\{.*?\}\}`)
	// These find, in text that does not parse, the token that may be why.
	foreignLine = regexp.MustCompile(`(?:` + identityLine + `|(?m)^\s*)(` + foreignToken.String() + `)`)
	actionLine  = regexp.MustCompile(identityLine + `(\{\{.*?\}\})`)
	// mayBeLiteral matches the tokens that mean something else in other files: a shell's
	// variable, an ApplicationSet's action, an HTML tag, a label of Prometheus, a weak password.
	mayBeLiteral = regexp.MustCompile(`^(\$|\{|<[a-z]+>|__[a-z_]+__|CHANGE|REPLACE)`)
)

// identityFields are those in which a token cannot be meant literally, as it can in Helm values or annotations.
var identityFields = []string{
	"metadata.name", "metadata.namespace", "spec.project", "spec.destination.*",
	"spec.source.repoURL", "spec.source.path", "spec.source.chart", "spec.source.targetRevision",
	"spec.sources.*.repoURL", "spec.sources.*.path", "spec.sources.*.chart", "spec.sources.*.targetRevision",
	"spec.sourceRepos.*", "spec.destinations.*.*", "spec.generators.*.git.repoURL", "spec.generators.*.git.revision",
}

// token is a mark of another tool, and where it stands.
type token struct {
	text string
	at   model.Position
	// isInSource is set in a field that says where a source is.
	isInSource bool
}

// withoutTemplates sets aside the entries that another tool fills in, and the rest of a folder that is mostly such.
func (r *reader) withoutTemplates(entries []*entry) []*entry {
	tokens := r.findTokens(entries)
	scaffolds := scaffoldFolders(entries, tokens)
	scaffolds = r.fillVariables(entries, tokens, scaffolds)
	return slices.DeleteFunc(entries, func(each *entry) bool {
		found, isTemplate := tokens[each]
		i := slices.IndexFunc(scaffolds, func(folder string) bool { return dirs.Below(each.name, folder) })
		if !isTemplate && i < 0 {
			return false
		}
		reason := asideReason{
			rule:      ruleid.NotChecked,
			folder:    path.Dir(each.name),
			predicate: "is a template for another tool, so it is not checked",
			plural:    "are templates for another tool, so they are not checked",
			hint:      "lint what that tool writes; to hear no more, exclude the templates in .garboard.yaml",
		}
		if i >= 0 {
			reason.folder = scaffolds[i]
		}
		r.neverApplied = append(r.neverApplied, asideEntry{entry: each, reason: reason, at: found.at})
		return true
	})
}

// findTokens returns a token of each entry that is a template.
func (r *reader) findTokens(entries []*entry) map[*entry]token {
	tokens := map[*entry]token{}
	known := map[string]bool{}
	for _, each := range entries {
		for _, found := range r.tokensOf(each) {
			tokens[each] = cmp.Or(tokens[each], found)
			known[found.text] = !mayBeLiteral.MatchString(found.text)
		}
	}
	if len(tokens) == 0 {
		return nil
	}
	isKnown := func(text string) bool { return known[text] }
	// A token that is surely one in some file is one wherever it stands.
	for _, each := range entries {
		if _, isTemplate := tokens[each]; isTemplate || each.tool != model.Directory {
			continue
		}
		for i, line := range r.Collector.Lines(each.name) {
			line, _, _ = strings.Cut(line, "#")
			if slices.ContainsFunc(foreignToken.FindAllString(line, -1), isKnown) {
				tokens[each] = cmp.Or(tokens[each], token{at: model.Position{File: each.name, Line: i + 1}})
			}
		}
	}
	return tokens
}

func (r *reader) tokensOf(e *entry) (tokens []token) {
	if text := anyToken.FindString(e.name); text != "" && r.isBelowPath(e.name) {
		return []token{{text: text}}
	}
	if e.tool == model.Helm {
		return nil
	}
	if e.tool == model.Directory && e.err != nil {
		return r.tokensInText(e)
	}
	withTokens := 0
	for _, resource := range e.resources {
		found := tokensIn(resource)
		tokens = append(tokens, found...)
		withTokens += min(len(found), 1)
	}
	// One token among the many objects of a kustomization is rather one that somebody forgot.
	if e.tool == model.Kustomize && 2*withTokens < len(e.resources) {
		return nil
	}
	return tokens
}

// tokensInText looks at a file that does not parse.
func (r *reader) tokensInText(e *entry) []token {
	lines := r.Collector.Lines(e.name)
	// In an ApplicationSet, an action without quotes is a mistake.
	isSet := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "ApplicationSet") })
	for i, line := range lines {
		match := foreignLine.FindStringSubmatch(line)
		if match == nil && !isSet {
			match = actionLine.FindStringSubmatch(line)
		}
		at := model.Position{File: e.name, Line: i + 1}
		if match != nil && !isMistake(match[1]) {
			return []token{{text: match[1], at: at}}
		}
	}
	if fault := diag.All(e.err)[0]; fault.Cause == "" && fault.Rule == ruleid.NotChecked && fault.At.Line > 0 {
		return []token{{at: fault.At}} // readFile has found a loop or a condition
	}
	return nil
}

func tokensIn(resource model.Resource) (tokens []token) {
	search := func(prefix string, pattern *regexp.Regexp) {
		for _, field := range identityFields {
			for at, value := range manifest.Matches(resource.Body(), prefix+field) {
				text := manifest.String(value)
				if resource.Kind == "ApplicationSet" {
					text = withoutOwnActions(text)
				}
				if found := pattern.FindString(text); found != "" && !isMistake(found) {
					isInSource := strings.HasPrefix(field, "spec.source") || strings.Contains(field, ".git.")
					tokens = append(tokens, token{found, resource.Origin.At(at...), isInSource})
				}
			}
		}
	}
	search("", anyToken)
	search("spec.template.", foreignToken)
	slices.SortStableFunc(tokens, func(a, b token) int { return cmp.Compare(a.at.Line, b.at.Line) })
	return tokens
}

var action = regexp.MustCompile(`\$?\{\{.*?\}\}`)

// withoutOwnActions drops an ApplicationSet's actions, whose variables look like a shell's.
func withoutOwnActions(text string) string {
	return action.ReplaceAllStringFunc(text, func(each string) string {
		if foreignToken.FindString(each) == each {
			return each
		}
		return ""
	})
}

// isMistake recognises what only looks like a token: one of Argo CD's own
// variables where it does not fill them in, or what a template prints for a value that it lacks.
func isMistake(text string) bool {
	return strings.Contains(text, "ARGOCD_APP_") || slices.Contains([]string{"<nil>", "<no value>", "<none>"}, text)
}

// scaffoldFolders returns, outermost first, the folders that are templates through and through.
// Their few files without a token are copied along with the others.
func scaffoldFolders(entries []*entry, tokens map[*entry]token) []string {
	type census struct {
		entries, templates int
		// children says of each file or folder in it whether that has a template.
		children map[string]bool
	}
	folders := map[string]*census{}
	var scaffolds []string
	for _, each := range entries {
		_, isTemplate := tokens[each]
		for child := each.name; child != path.Dir(child); child = path.Dir(child) {
			folder := path.Dir(child)
			count := cmp.Or(folders[folder], &census{children: map[string]bool{}})
			folders[folder] = count
			count.entries++
			count.children[child] = count.children[child] || isTemplate
			if isTemplate {
				count.templates++
			}
			if isTemplate && (path.Base(folder) == "skeleton" || anyToken.MatchString(path.Base(folder))) {
				scaffolds = append(scaffolds, folder)
			}
		}
	}
	const fewestTemplates, fewestChildren = 8, 3
	for folder, count := range folders {
		children := 0
		for _, hasTemplate := range count.children {
			if hasTemplate {
				children++
			}
		}
		isThroughout := children >= fewestChildren && isMost(children, len(count.children))
		isMostly := count.templates >= fewestTemplates && isMost(count.templates, count.entries) && isThroughout
		if isMostly || count.templates == count.entries && children > 1 {
			scaffolds = append(scaffolds, folder)
		}
	}
	slices.SortFunc(scaffolds, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return slices.Compact(scaffolds)
}

// isMost reports whether a part is three quarters of the whole, or more.
func isMost(part, whole int) bool { return 4*part >= 3*whole }
