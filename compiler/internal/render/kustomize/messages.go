package kustomize

import (
	"errors"
	"regexp"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/source"
)

// wording is plain words for one of the library's errors. message and hint may use the pattern's groups.
type wording struct{ pattern, message, hint string }

// objectID matches Kind.version.group/name.namespace, and captures the kind and the name.
const objectID = `(\w+)\.[^/\s]+/([^\s"\\]+)\.[^\s.;:"\\]+`

func wordings() []wording {
	return []wording{
		{`already registered id: ` + objectID, "$1/$2 is included twice", "remove one, or turn the second into a patch"},
		{`(?:no resource matches strategic merge patch \\*"|no matches for Id )` + objectID, "the patch is for $1/$2, which is not among the resources", "its apiVersion, kind, name and namespace must all match"},
		{`multiple matches for Id ` + objectID, "several objects are $1/$2", "give the patch a namespace or a target"},
		{`namespace transformation produces ID conflict`, "two objects of one kind and name end up in the same namespace", ""},
		{`Kind:\\*"(\w+)\\*".*?Name:\\*"([^"\\]+)\\*".* does not exist; cannot merge or replace`, "there is no $1/$2 to merge with or replace", "its name and namespace must match those in the base; else remove behavior"},
		{`Kind:\\*"(\w+)\\*".*?Name:\\*"([^"\\]+)\\*".* exists; .*behavior must be merge or replace`, "$1/$2 exists already", "add `behavior: merge` or `behavior: replace`"},
		{`unable to parse SM or JSON patch`, "the patch is neither a strategic merge patch nor a list of JSON patch operations", "check its YAML; a strategic merge patch needs kind and metadata.name"},
		{`must specify a target for JSON patch`, "a JSON patch needs a target", ""},
		{`must specify one of patch and path|patch and path can't be set at the same time`, "a patch needs either patch or path", ""},
		{`Multiple Strategic-Merge Patches in one`, "a patch with a target must be a single document", ""},
		{`(\w+) operation does not apply: doc is missing (?:from |destination )?(?:path|key): \\*"?([^\s:"\\]+)`, "the patch cannot $1 $2: there is no such path", ""},
		{`error in (\w+) for path: '([^']*)'`, "the patch cannot $1 $2: there is no such path", ""},
		{`testing value (\S+) failed`, "the patch's test of $1 fails", ""},
		{`resource with name (\S+) does not match a config with the following GVK`, "replicas names $1, but no workload has that name", ""},
		{`nothing selected by ` + objectID, "the replacement's source, $1/$2, is not among the resources", ""},
		{"fieldPath `([^`]*)` is missing for replacement source", "the replacement's source has no field $1", ""},
		{`unable to find field \\*"([^"\\]*)\\*" in replacement target`, "the replacement's target has no field $1", "to add it, set `options: {create: true}`"},
		{`options.index (\d+) is out of bounds`, "the replacement's value has no part with index $1", ""},
		{`invalid literal source`, "a literal is not written as key=value", ""},
		{`illegally repeats the key .([\w.-]+)`, "the generator has the key $1 twice", ""},
		{`invalid utf8 bytes`, "an env file is not UTF-8 text", ""},
		{`mapping key \\*"([^"\\]*)\\*" already defined`, "an object has the key $1 twice, which kustomize refuses", ""},
		{`empty item at (\S*)`, "an object has an empty list item at $1, which kustomize refuses", ""},
		{`missing metadata.name`, "an object has no metadata.name, which kustomize needs", ""},
		{`missing kind in object|missing Resource metadata`, "a document has no kind or no metadata", ""},
		{`MalformedYAMLError|yaml: line \d+`, "the YAML is not valid", ""},
		{`wrong node kind|wrong Node Kind|expected sequence or mapping node`, "a field is a map, a list or a scalar where another of these is needed", ""},
		{`unable to load builtin (\w+)`, "kustomize has no built-in plugin $1", ""},
	}
}

// explain words an error of the library, whose own text can quote whole objects.
func (g *gatherer) explain(failure error, field string) error {
	if _, worded := errors.AsType[*diag.Finding](failure); worded {
		return failure
	}
	text := failure.Error()
	for _, each := range wordings() {
		pattern := regexp.MustCompile(each.pattern)
		if match := pattern.FindStringSubmatchIndex(text); match != nil {
			return &diag.Finding{Message: string(pattern.ExpandString(nil, each.message, text, match)), Hint: each.hint}
		}
	}
	if field == "secretGenerator" {
		return errors.New("kustomize cannot generate this Secret")
	}
	return errors.New("kustomize fails here: " + partName.ReplaceAllStringFunc(gist(text), func(name string) string {
		found, _ := g.lastPart(name)
		return source.Redact(found.written)
	}))
}

var (
	wrappers = regexp.MustCompile(`(?s)^.*(?:recursed \w+ (?:of|from) path '[^']*'|accumulating \w+(?: from '[^']*')?): `)
	// Data comes after one of these, if at all.
	quotation = regexp.MustCompile("(?s)[\\s:]*(?:[\n{`\"]|\\\\n|map\\[|\\[patch|literal source| value ).*")
)

// gist returns the innermost part of an error, up to where it might quote data.
func gist(text string) string {
	return strings.TrimSpace(quotation.ReplaceAllString(wrappers.ReplaceAllString(text, ""), ""))
}

func mergeProblem(failure error) string {
	text := failure.Error()
	switch {
	case strings.Contains(strings.ToLower(text), "wrong node kind"):
		return "it has a map, a list or a scalar where the object has another of these"
	case strings.Contains(text, "unknown patch strategy"):
		return "$patch must be merge, replace or delete"
	}
	return gist(text)
}
