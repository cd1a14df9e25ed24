package fleet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

// describe names a value in a message, unless it may be a secret.
func describe(plain any, path model.Path) string {
	switch kind := kindOf(plain); {
	case isSensitive(path) || kind&(cue.StructKind|cue.ListKind|cue.NullKind) != 0:
		return kindWords(kind)
	case kind == cue.StringKind:
		return shorten(strconv.Quote(plain.(string)))
	case kind == cue.BoolKind:
		return fmt.Sprint(plain)
	}
	return fmt.Sprintf("the number %v", plain)
}

func kindOf(plain any) cue.Kind {
	switch plain := plain.(type) {
	case map[string]any:
		return cue.StructKind
	case []any:
		return cue.ListKind
	case string:
		return cue.StringKind
	case bool:
		return cue.BoolKind
	case json.Number:
		if strings.ContainsAny(string(plain), ".eE") {
			return cue.FloatKind
		}
		return cue.IntKind
	}
	return cue.NullKind
}

func kindWords(kinds cue.Kind) string {
	var names []string
	for _, each := range []struct {
		kind cue.Kind
		name string
	}{
		{cue.StringKind, "a string"},
		{cue.BoolKind, "true or false"},
		{cue.NumberKind, "a number"},
		{cue.ListKind, "a list"},
		{cue.StructKind, "a struct"},
		{cue.NullKind, "null"},
	} {
		if kinds&each.kind != 0 {
			names = append(names, each.name)
		}
	}
	if len(names) < 2 {
		return words.List(names)
	}
	return words.List(names[:len(names)-1]) + " or " + names[len(names)-1]
}

// variableOrArgument matches the paths that lack the name of their value, which is beside it or in the flag before it.
var variableOrArgument = regexp.MustCompile(`(?i)env\w*\.\d+\.value$|args\.[1-9]\d*$`)

// isSensitive reports whether the value at a path may be a secret, which no message may quote.
func isSensitive(path model.Path) bool {
	return variableOrArgument.MatchString(strings.Join(path, ".")) || slices.ContainsFunc(path, func(step string) bool {
		namesSecret := strings.Contains(strings.ToLower(step), "secret") && step != "external-secrets"
		isSecretData := step == "stringData" || step == "data" && slices.Contains(path, "resources")
		return secret.Suspect(step) || namesSecret || isSecretData
	})
}

func shorten(text string) string {
	const maxLength = 80
	if runes := []rune(secret.Mask(text)); len(runes) > maxLength {
		return string(runes[:maxLength]) + "..."
	}
	return text
}
