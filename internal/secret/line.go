package secret

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/suggest"
)

var (
	fieldPattern  = lazyRegexp(`([\w.-]+)\\?["']?[!?]?\s*[:=]`)
	namePattern   = lazyRegexp(`\bname"?:\s*["']?([\w.-]+)`)
	flagPattern   = lazyRegexp(`^[\s"'-]*(-[\w.-]+)["',\s]*$`)
	secretPattern = lazyRegexp(`kind"?:\s+["']?Secret\b|kind":"Secret"|stringData`)
	base64Pattern = lazyRegexp(`[A-Za-z0-9+/]{60,}={0,2}`)
	// Terraform marks the outputs that are secret. In a state file, anything may be.
	terraformPattern = lazyRegexp(`sensitive"?\s*:\s*true|"terraform_version"`)
)

// Line returns line n of a YAML, JSON or CUE file with whatever may be a
// credential hidden. It errs toward hiding, since the file may not even parse.
func Line(lines []string, n int) string {
	line := lines[n]
	if slices.ContainsFunc(lines, terraformPattern().MatchString) || followsFlag(lines, n) || endsPhrase(lines, n) {
		return line[:indentOf(line)] + Hidden
	}
	line = hideBase64(replace(line, InText(line), Hidden))
	if inSecretGenerator(lines, n) {
		return lineOfGenerator(lines, n, line)
	}
	return hideFields(lines, n, line)
}

// followsFlag reports whether a line is the item of a list that comes after a flag such as --password.
func followsFlag(lines []string, n int) bool {
	if n == 0 || flagPattern().MatchString(lines[n]) {
		return false
	}
	flag := flagPattern().FindStringSubmatch(lines[n-1])
	return flag != nil && Suspect(flag[1])
}

// endsPhrase reports whether a line is the item of a list that gives a command such as mysql its password.
func endsPhrase(lines []string, n int) bool {
	const reach = 12 // such a command has few arguments
	var before strings.Builder
	for _, line := range lines[max(n-reach, 0):n] {
		before.WriteString(strings.TrimPrefix(strings.TrimSpace(line), "- ") + " ")
	}
	item, isItem := strings.CutPrefix(strings.TrimSpace(lines[n]), "- ")
	isInItem := func(match Match) bool { return match.start >= before.Len() }
	return len(strings.Fields(item)) == 1 && (isItem || strings.HasPrefix(item, `"`)) &&
		slices.ContainsFunc(findPhrases(before.String()+item), isInItem)
}

// hideFields hides what the lines around one show to be secret. line is what is left of line n so far.
func hideFields(lines []string, n int, line string) string {
	indent := line[:indentOf(line)]
	inSecret := nearSecret(lines, n)
	fields := fieldsIn(line)
	for _, field := range fields {
		isSensitive := Suspect(field.name) ||
			inSecret && isSecretData(field.name) ||
			isValue(field.name) && namesCredential(lines, n)
		hasValue := strings.Trim(strings.TrimSpace(line[field.end:]), "{[|>- ") != ""
		if isSensitive && hasValue {
			return line[:field.end] + " " + Hidden
		}
	}

	parents := parentsOf(lines, n)
	switch {
	case len(fields) == 0 && slices.ContainsFunc(parents, Suspect):
		return indent + Hidden
	case inSecret:
		return lineOfSecret(line, fields, parents)
	}
	return line
}

// lineOfSecret shows a Secret's structure and the keys of its data, and nothing else.
func lineOfSecret(line string, fields []field, parents []string) string {
	indent := line[:indentOf(line)]
	if len(fields) == 0 {
		return indent + Hidden
	}
	first := fields[0]
	if !slices.ContainsFunc(parents, isSecretData) && isStructural(line, first) {
		return line
	}

	// The key may be in quotes.
	startsWithKey := first.start <= len(indent)+1 && line[first.end-1] == ':'
	if startsWithKey && len(parents) > 0 && isSecretData(parents[0]) {
		return line[:first.end] + " " + Hidden
	}
	return indent + Hidden
}

// field is a name in a line. end is just past the ":" or "=" that follows it.
type field struct {
	name       string
	start, end int
}

func fieldsIn(line string) []field {
	var fields []field
	for _, match := range fieldPattern().FindAllStringSubmatchIndex(line, -1) {
		fields = append(fields, field{name: line[match[2]:match[3]], start: match[2], end: match[1]})
	}
	return fields
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isSecretData(name string) bool { return name == "data" || name == "stringData" }

// hideBase64 hides long runs of base64. A run of letters alone, or one in lower case such as a digest, stays.
func hideBase64(line string) string {
	return base64Pattern().ReplaceAllStringFunc(line, func(run string) string {
		if strings.ContainsAny(run, "0123456789+/") && strings.ToLower(run) != run {
			return Hidden
		}
		return run
	})
}

// isStructural reports whether a line's first field belongs to the Secret, and is not text that lost its indentation.
func isStructural(line string, first field) bool {
	topLevel := []string{
		"apiVersion", "kind", "metadata", "type", "data", "stringData", "immutable", "addons", "clusters",
	}
	return strings.ContainsAny(line[:1], " \t{") || slices.Contains(topLevel, first.name)
}

// nearSecret reports whether a line lies in a document, or a CUE declaration, that has a Secret.
func nearSecret(lines []string, n int) bool {
	return slices.ContainsFunc(documentOf(lines, n), secretPattern().MatchString)
}

// documentOf returns the YAML document, or the CUE declaration, that has a line.
func documentOf(lines []string, n int) []string {
	isBoundary := func(line string) bool {
		return strings.HasPrefix(line, "---") || strings.TrimRight(line, "\r") == "}"
	}
	start, end := n, n
	for start > 0 && !isBoundary(lines[start-1]) {
		start--
	}
	for end < len(lines)-1 && !isBoundary(lines[end+1]) {
		end++
	}
	return lines[start : end+1]
}

// parentsOf returns the fields that a line is indented under, nearest first.
func parentsOf(lines []string, n int) []string {
	var parents []string
	depth := indentOf(lines[n])
	for i := n - 1; i >= 0 && depth > 0; i-- {
		if strings.TrimSpace(lines[i]) == "" || indentOf(lines[i]) >= depth {
			continue
		}
		depth = indentOf(lines[i])
		for _, field := range slices.Backward(fieldsIn(lines[i])) {
			parents = append(parents, field.name)
		}
	}
	return parents
}

// namesCredential reports whether a line is in a list item, or a one-line struct, with a name such as DB_PASSWORD.
func namesCredential(lines []string, n int) bool {
	const reach = 4 // such an item has few fields
	startsItem := func(line string) bool { return strings.IndexAny(strings.TrimSpace(line), "-{") == 0 }
	start, end := n, n
	for start > max(n-reach, 0) && !startsItem(lines[start]) {
		start--
	}
	for end < min(n+reach, len(lines)-1) && !startsItem(lines[end+1]) {
		end++
	}

	for _, line := range lines[start : end+1] {
		for _, match := range namePattern().FindAllStringSubmatch(line, -1) {
			if Suspect(match[1]) {
				return true
			}
		}
	}
	return false
}

// isValue also accepts a misspelt "value", since a line with a misspelt key is the most likely to be shown.
func isValue(name string) bool {
	_, near := suggest.Closest(name, []string{"value"})
	return near || name == "value"
}
