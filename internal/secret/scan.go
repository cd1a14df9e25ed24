package secret

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Scan returns all that may be a credential in decoded data, such as an object or Helm values, sorted by path.
func Scan(data any) []Match {
	var s scanner
	s.value(data, nil)
	slices.SortStableFunc(s.matches, func(a, b Match) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.start, b.start))
	})
	return s.matches
}

// Credentials returns the matches of Scan that are worth reporting: the surest one for each value of each field.
func Credentials(data any) []Match { return Reportable(Scan(data)) }

// Reportable drops the matches that are merely possible, and those that repeat another in the same field.
func Reportable(matches []Match) []Match {
	var kept []Match
	for _, match := range matches {
		if match.Confidence < Likely {
			continue
		}
		i := slices.IndexFunc(kept, func(other Match) bool {
			return slices.Equal(other.Path, match.Path) &&
				(strings.Contains(other.Value, match.Value) || strings.Contains(match.Value, other.Value))
		})
		switch {
		case i < 0:
			kept = append(kept, match)
		case match.Confidence > kept[i].Confidence:
			kept[i] = match
		}
	}
	return kept
}

// IsHidden reports whether a field of some data may hold a credential.
func IsHidden(data any, field model.Path) bool {
	return slices.ContainsFunc(Scan(data), func(match Match) bool { return slices.Equal(match.Path, field) })
}

// scanner collects matches while it walks some data.
type scanner struct {
	path    model.Path
	matches []Match
}

func (s *scanner) add(match Match) {
	if match.Confidence > 0 {
		match.Path = slices.Clone(s.path)
		s.matches = append(s.matches, match)
	}
}

func (s *scanner) child(step string, visit func()) {
	s.path = append(s.path, step)
	visit()
	s.path = s.path[:len(s.path)-1]
}

// value looks at a value, which lies in parent.
func (s *scanner) value(value, parent any) {
	switch value := value.(type) {
	case map[string]any:
		s.fields(value)
	case []any:
		for i, item := range value {
			s.child(strconv.Itoa(i), func() { s.value(item, value) })
		}
	case string:
		s.text(value, parent)
		s.named(value, parent, Certain)
	case int64, float64:
		// A smaller number is a count or a duration.
		const shortestPIN = 100_000
		most := Possible
		if number, isWhole := value.(int64); isWhole && number >= shortestPIN {
			most = Certain
		}
		s.named(fmt.Sprint(value), parent, most)
	}
}

func (s *scanner) fields(fields map[string]any) {
	// A CRD's schema is large, and often has a field called "password", but never a secret.
	if fields["kind"] == "CustomResourceDefinition" {
		return
	}
	s.commandLine(fields)
	for key, value := range fields {
		s.child(key, func() {
			s.value(value, fields)
			if fields["kind"] == "Secret" && (key == "data" || key == "stringData") {
				s.secretData(fields, key)
			}
		})
	}
}

// named judges a whole value by its key, by the name beside it, or by the flag before it.
func (s *scanner) named(value string, parent any, most Confidence) {
	if len(s.path) == 0 {
		return
	}
	match := Match{What: whatPassword, Value: value}
	key := s.path[len(s.path)-1]
	names := s.path
	if arguments, isList := parent.([]any); isList {
		index, _ := strconv.Atoi(key)
		match.Name = flagBefore(arguments, index)
		names = []string{match.Name}
		most = min(most, Likely)
	} else if key == "value" {
		match.Name = manifest.String(parent, "name")
		names = append(slices.Clip(s.path), match.Name)
	}
	match.Confidence = min(judge(names, value), most)
	if match.Confidence >= Likely && !isVariable(s.path) && isKeyName(names, value) {
		match.Confidence = Possible
		match.LooksLikeKeyName = true
	}
	if match.Confidence == Possible && isVariable(s.path) && isPassphrase(match.Name, value) {
		match.Confidence = Likely
	}
	// A weak password can be found from its hash.
	if strings.HasPrefix(key, "checksum/") && strings.Contains(strings.ToLower(key), "secret") {
		match.Confidence = Possible
	}
	s.add(match)
}

// isVariable reports whether a path leads to the value of a container's variable, which a program takes as it is.
func isVariable(path model.Path) bool {
	n := len(path)
	return n > 4 && path[n-3] == "env" && strings.HasSuffix(strings.ToLower(path[n-5]), "containers")
}

// flagBefore returns the flag that argument i of a command is the value of, or "".
func flagBefore(arguments []any, i int) string {
	if i == 0 {
		return ""
	}
	flag, _ := arguments[i-1].(string)
	value, _ := arguments[i].(string)
	if !strings.HasPrefix(flag, "-") || strings.ContainsAny(flag, "= ") || strings.HasPrefix(value, "-") {
		return ""
	}
	return flag
}

// text looks inside a string.
func (s *scanner) text(text string, parent any) {
	isCopy := len(s.path) > 0 && strings.HasSuffix(s.path[len(s.path)-1], "last-applied-configuration")
	if isCopy || holdsSecret(text) {
		s.objectsIn(text)
	}
	for _, match := range InText(text) {
		if match.What == whatAWSKey && match.Value == text && refersToSecretKey(parent) {
			match.Confidence = Possible
		}
		s.add(match)
	}
}

// refersToSecretKey recognises fields such as cert-manager's, which take a key's id, but its secret by reference.
func refersToSecretKey(fields any) bool {
	return slices.ContainsFunc(manifest.Keys(fields), func(key string) bool {
		return strings.HasPrefix(key, "secretAccessKey") && strings.HasSuffix(key, "Ref")
	})
}

var secretKind = lazyRegexp(`\bkind["']?: *["']?Secret\b`)

// holdsSecret reports whether a text has a Secret's manifest in it.
func holdsSecret(text string) bool {
	return strings.Contains(text, "Secret") && strings.Contains(text, "kind") && secretKind().MatchString(text)
}

// objectsIn looks at the objects in a text. What it finds may be encoded there, so the whole text is to be hidden.
func (s *scanner) objectsIn(text string) {
	s.add(Match{Confidence: Possible, What: whatSecretData, Value: text})
	for _, document := range manifest.Split([]byte(text)) {
		object, _ := manifest.Decode(document) // what is not YAML is still searched as text
		for _, match := range Credentials(object) {
			match.Name = cmp.Or(match.Name, match.Path.String())
			match.Confidence = Likely
			match.Line, match.start, match.end = "", 0, 0
			s.add(match)
		}
	}
}

// secretData matches each entry under a Secret's data or stringData.
func (s *scanner) secretData(secret map[string]any, field string) {
	entries, isMap := secret[field].(map[string]any)
	if !isMap {
		s.add(Match{Confidence: Possible, What: whatSecretData, Value: manifest.String(secret, field)})
		return
	}
	// Argo CD's Secrets mostly hold settings, and a struct without metadata only describes a Secret.
	holdsCredentials := secret["metadata"] != nil &&
		manifest.Get(secret, "metadata", "labels", "argocd.argoproj.io/secret-type") == nil
	for key := range entries {
		match := Match{Confidence: Possible, What: whatSecretData, Value: manifest.String(entries, key)}
		if decoded, err := base64.StdEncoding.DecodeString(match.Value); err == nil && field == "data" {
			match.Value = string(decoded)
		}
		if holdsCredentials && !isComputed(match.Value) {
			match.Confidence = Likely
		}
		s.child(key, func() { s.add(match) })
	}
}
