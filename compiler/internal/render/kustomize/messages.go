package kustomize

import (
	"errors"
	"regexp"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/source"
)

// explain words an error of the library, whose own text can quote whole objects.
func (g *gatherer) explain(failure error, field string) error {
	if _, worded := errors.AsType[*diag.Finding](failure); worded {
		return failure
	}
	text := failure.Error()
	for _, each := range wordings() {
		pattern := regexp.MustCompile(each.pattern)
		if match := pattern.FindStringSubmatchIndex(text); match != nil {
			message := pattern.ExpandString(nil, each.message, text, match)
			return &diag.Finding{Message: string(message), Hint: each.hint}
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
	wrappers = regexp.MustCompile(
		`(?s)^.*(?:recursed \w+ (?:of|from) path '[^']*'|accumulating \w+(?: from '[^']*')?): `)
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
