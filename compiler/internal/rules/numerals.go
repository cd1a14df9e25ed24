package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// This file holds the part of value-type that compares a number with the digits that were written for it.

func asNumber(value any) (float64, bool) {
	if whole, isWhole := value.(int64); isWhole {
		return float64(whole), true
	}
	number, isNumber := value.(float64)
	return number, isNumber
}

func digitsOf(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// nameOf returns what a value is called: the name of its variable, or else of its field or list.
func nameOf(body any, path model.Path) string {
	for i, step := range slices.Backward(path) {
		parent := manifest.Get(body, path[:i]...)
		if variable := manifest.String(parent, "name"); step == "value" && variable != "" {
			return variable
		}
		if manifest.List(parent) == nil {
			return step
		}
	}
	return ""
}

var textName = regexp.MustCompile(
	`(?:^|[_.-])(?i:tag|version|ver|release|revision|build|branch|ref|commit|sha|hash|id|account|zip)[sS]?$` +
		`|[a-z](?:Tag|Version|Release|Revision|Build|Branch|Ref|Commit|Sha|SHA|Hash|Id|ID|Account)s?$`)

// namesText reports whether a value's name says that it is text, even if it has only digits.
func namesText(body any, path model.Path) bool { return textName.MatchString(nameOf(body, path)) }

func mayBeSecret(body any, path model.Path) bool {
	return secret.Suspect(nameOf(body, path)) || slices.ContainsFunc(path, secret.Suspect)
}

// numeralPlace is a number in one of the user's documents.
type numeralPlace struct {
	document model.Position
	path     string
	number   float64
}

// numeral matches a number from its field's name on, in YAML, JSON and CUE alike.
var numeral = regexp.MustCompile(`^\s*(?:[^\s:]+\s*:\s*)?([-+]?[0-9.][\w.+-]*)\s*(?:[,}\]#]|//|$)`)

// numeralAt returns the digits that stand where a number is set. It has no text if something else stands there.
func (p pass) numeralAt(origin model.Origin, path model.Path, number float64) model.Numeral {
	read := func() model.Numeral {
		at := origin.At(path...)
		line := []rune(p.checker.collector.Line(at))
		match := numeral.FindStringSubmatch(string(line[min(max(at.Column-1, 0), len(line)):]))
		if match == nil {
			return model.Numeral{}
		}
		decoded, _ := manifest.Decode(manifest.Document{Text: []byte(match[1])})
		if found, isNumber := asNumber(decoded); !isNumber || found != number {
			return model.Numeral{}
		}
		return model.Numeral{Text: match[1], Origin: model.Origin{Position: at}}
	}
	if origin.File == "" {
		return read()
	}
	// Locating a field parses its file, which many clusters may share.
	return p.checker.numerals.Get(numeralPlace{origin.Position, path.String(), number}, read)
}

// respelt returns the finding for a number that does not print as it was written.
func respelt(subject message, written model.Numeral, number float64, isSecret bool) (finding, bool) {
	if written.Text == "" || written.Text == digitsOf(number) {
		return finding{}, false
	}
	f := finding{
		at:       written.Origin.At(),
		message:  sayf("%s is a number, so it does not stay as it is written", subject),
		hint:     "put it in quotes",
		rewrites: diag.Quote.Rewrites(),
	}
	if !isSecret {
		f.message = sayf("%s is a number, so %s becomes %s", subject, written.Text, digitsOf(number))
		f.hint = fmt.Sprintf("put it in quotes: %q", written.Text)
	}
	return f, true
}

// checkNumerals looks at a custom resource, whose schema may admit a number where text is meant.
func checkNumerals(p clusterPass, item deployment.Item) {
	_, isBuiltin := kube.Builtin(item.Group(), item.Kind)
	// An Application's numbers are among its Helm values, or else fail its schema.
	if isBuiltin || item.Generated || item.Origin.Via != "" || item.Kind == "Application" {
		return
	}
	paths := p.checker.numbersForText.Get(item.Digest, func() []model.Path { return numbersForText(item) })
	for _, path := range paths {
		number, _ := asNumber(manifest.Get(item.Body(), path...))
		written := p.numeralAt(item.Origin, path, number)
		// An object keeps all the digits of a whole number.
		if written.Text == fmt.Sprint(manifest.Get(item.Body(), path...)) {
			continue
		}
		isSecret := mayBeSecret(item.Body(), path) || strings.Contains(item.Kind, "Secret")
		if f, isRespelt := respelt(sayf("%s: %s", item, path), written, number, isSecret); isRespelt {
			p.report(item, f)
		}
	}
}

func numbersForText(item deployment.Item) []model.Path {
	var paths []model.Path
	manifest.EachLeaf(item.Body(), nil, func(path model.Path, leaf any) {
		if _, isNumber := asNumber(leaf); isNumber && namesText(item.Body(), path) {
			paths = append(paths, path)
		}
	})
	return paths
}
