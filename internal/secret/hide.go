package secret

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Conceal puts a mark in place of whatever may be a secret inside a text, such as a configuration file or an argument.
func Conceal(text, mark string) string {
	if holdsSecret(text) {
		return mark
	}
	return replace(text, InText(text), mark)
}

// Mask hides the tokens, keys, logins and generated passwords in a message, and leaves its words alone.
func Mask(text string) string {
	var matches []Match
	for _, match := range InText(text) {
		isCredential := match.Confidence >= Likely
		if match.Name != "" {
			// A setting is hidden to the end of its line, but a message goes on after the value.
			match.start += max(strings.Index(text[match.start:match.end], match.Value), 0)
			match.end = match.start + len(match.Value)
			isCredential = isCredential && looksGenerated(match.Value)
		}
		if isCredential || match.What == whatLogin {
			matches = append(matches, match)
		}
	}
	return replace(text, matches, Hidden)
}

// replace puts a mark in place of some parts of a text, which are sorted and may overlap.
func replace(text string, matches []Match, mark string) string {
	if len(matches) == 0 {
		return text
	}
	var shown strings.Builder
	done := 0
	for i, match := range matches {
		if i == 0 || match.start > done {
			shown.WriteString(text[done:match.start] + mark)
		}
		done = max(done, match.end)
	}
	return shown.String() + text[done:]
}

// Hide returns data without what may be a credential. Each such value is replaced with the result
// of stand, which gets the value and what may be shown of it. The rest is shared with data.
func Hide(data any, mark string, stand func(actual any, shown string) any) any {
	hidden := data
	for matches := Scan(data); len(matches) > 0; {
		path := matches[0].Path
		count := 1
		for count < len(matches) && slices.Equal(matches[count].Path, path) {
			count++
		}
		actual := manifest.Get(data, path...)
		shown := mark
		if !slices.ContainsFunc(matches[:count], func(match Match) bool { return match.end == 0 }) {
			shown = replace(manifest.String(actual), matches[:count], mark)
		}
		hidden = with(hidden, path, stand(actual, shown))
		matches = matches[count:]
	}
	return hidden
}

// with returns data with a value at a path, unless something above that is already hidden.
func with(data any, path model.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	switch data := data.(type) {
	case map[string]any:
		copied := maps.Clone(data)
		copied[path[0]] = with(data[path[0]], path[1:], value)
		return copied
	case []any:
		copied := slices.Clone(data)
		i, _ := strconv.Atoi(path[0])
		copied[i] = with(data[i], path[1:], value)
		return copied
	}
	return data
}

// secretSection is wider than the names of credentials, as a chart's message is seldom worse for a hidden value.
var secretSection = lazyRegexp(`(?i)passw|secret|token|credential|private|auth|key$|dsn`)

// HideQuoted hides the secrets of Helm values in a message that a chart has made from them.
// given are the user's values, and all includes the chart's defaults.
func HideQuoted(message string, given, all map[string]any, mark string) string {
	var secrets []string
	for _, match := range slices.Concat(Scan(given), Credentials(all)) {
		secrets = append(secrets, match.Value)
	}
	manifest.EachLeaf(given, nil, func(path model.Path, leaf any) {
		if slices.ContainsFunc(path, secretSection().MatchString) {
			secrets = append(secrets, manifest.String(leaf))
		}
	})

	// The longest go first, since one secret may contain another.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for _, each := range secrets {
		// Hiding anything shorter would garble ordinary words.
		if len(each) >= 4 {
			message = strings.ReplaceAll(message, each, mark)
		}
	}
	return replace(message, findLogins(message), mark)
}
