package handwritten

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/ruleid"
)

// A file that goes through envsubst often leaves only its repository and revision open, and the rest can be checked.

var (
	variable = regexp.MustCompile(`\$\{[A-Za-z_]\w*(?::?-[^{}"\\]*)?\}`)
	// bareVariable counts only as a whole field, since text for other tools is full of such.
	bareVariable = regexp.MustCompile(`"\$[A-Z][A-Z0-9_]{2,}"`)
)

// fillVariables gives stand-ins to the entries whose only tokens are variables in sources,
// and takes them out of tokens. It returns the scaffolds that are left.
func (r *reader) fillVariables(entries []*entry, tokens map[*entry]token, scaffolds []string) []string {
	var fillable, others []*entry
	for _, each := range entries {
		if _, isTemplate := tokens[each]; !isTemplate {
			continue
		}
		if r.hasOnlyVariables(each) && !hasFilledCopy(each, entries, tokens) {
			fillable = append(fillable, each)
		} else {
			others = append(others, each)
		}
	}
	scaffolds = slices.DeleteFunc(scaffolds, func(folder string) bool {
		holdsOther := slices.ContainsFunc(others, func(each *entry) bool { return dirs.Below(each.name, folder) })
		return !holdsOther && path.Base(folder) != "skeleton"
	})
	for _, each := range fillable {
		if slices.ContainsFunc(scaffolds, func(folder string) bool { return dirs.Below(each.name, folder) }) {
			continue
		}
		each.hasVariables = true
		each.resources = withStandInsForVariables(each.resources)
		r.remarks = append(r.remarks, asideEntry{entry: each, at: tokens[each].at, reason: asideReason{
			rule:      ruleid.NotChecked,
			folder:    path.Dir(each.name),
			predicate: "has a variable in a source, so what rests on that is not checked",
			plural:    "have variables in their sources, so what rests on those is not checked",
			hint:      "to check all of it, lint what the tool that fills it in writes",
		}})
		delete(tokens, each)
	}
	return scaffolds
}

func (r *reader) hasOnlyVariables(e *entry) bool {
	tokens := r.tokensOf(e)
	isOther := func(each token) bool { return !each.isInSource || !strings.HasPrefix(each.text, "$") }
	if len(tokens) == 0 || slices.ContainsFunc(tokens, isOther) {
		return false
	}
	isLeft := func(each model.Resource) bool { return len(tokensIn(each)) > 0 }
	return !slices.ContainsFunc(withStandInsForVariables(e.resources), isLeft)
}

// hasFilledCopy reports whether an entry without tokens has one of a template's objects, and so may be made from it.
func hasFilledCopy(template *entry, entries []*entry, tokens map[*entry]token) bool {
	isInTemplate := func(object model.Resource) bool {
		return slices.ContainsFunc(template.resources, func(own model.Resource) bool {
			return own.Kind == object.Kind && own.Name == object.Name
		})
	}
	return slices.ContainsFunc(entries, func(each *entry) bool {
		_, isTemplate := tokens[each]
		return !isTemplate && slices.ContainsFunc(each.resources, isInTemplate)
	})
}

// withStandInsForVariables leaves Argo CD's own variables as they are.
func withStandInsForVariables(resources []model.Resource) []model.Resource {
	replace := func(text string, pattern *regexp.Regexp, by string) string {
		return pattern.ReplaceAllStringFunc(text, func(found string) string {
			if isMistake(found) {
				return found
			}
			return by
		})
	}
	resources = slices.Clone(resources)
	for i, each := range resources {
		if !argo.IsOwnKind(each.Object) {
			continue
		}
		text := replace(string(each.JSON), variable, standin.Token(0))
		resources[i] = withJSON(each, replace(text, bareVariable, `"`+standin.Token(0)+`"`))
	}
	return resources
}

// doubtVariables treats what a file with variables deploys as a template too, if that has variables itself.
func (t *appTree) doubtVariables(n *node) {
	hasVariable := func(each model.Resource) bool { return variable.Match(each.JSON) }
	if t.hasVariables && slices.ContainsFunc(n.output.Resources, hasVariable) {
		n.isUncertain = true
		n.output.Resources = withStandInsForVariables(n.output.Resources)
	}
}
