package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/internal/suggest"
)

type linePatterns struct {
	field, name, flag, secretObject, base64, sensitiveOutput *regexp.Regexp
}

var inLines = sync.OnceValue(func() linePatterns {
	return linePatterns{
		field:           regexp.MustCompile(`([\w.-]+)\\?["']?[!?]?\s*[:=]`),
		name:            regexp.MustCompile(`\bname"?:\s*["']?([\w.-]+)`),
		flag:            regexp.MustCompile(`(--[\w-]*(?:token|password|secret|key))["']?[, ]+`),
		secretObject:    regexp.MustCompile(`kind"?:\s+["']?Secret\b|kind":"Secret"|stringData`),
		base64:          regexp.MustCompile(`[A-Za-z0-9+/]{60,}={0,2}`),
		sensitiveOutput: regexp.MustCompile(`sensitive"?\s*:\s*true`),
	}
})

// Line returns line n of a YAML, JSON or CUE file with whatever may be a
// credential hidden. It errs toward hiding, since the file may not even parse.
func Line(lines []string, n int) string {
	line, p := Mask(lines[n]), inLines()
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if slices.ContainsFunc(lines, p.sensitiveOutput.MatchString) {
		return indent + Hidden
	}
	line = p.base64.ReplaceAllStringFunc(line, func(run string) string {
		if strings.ContainsAny(run, "0123456789+/") && strings.ToLower(run) != run {
			return Hidden
		}
		return run
	})
	if flag := p.flag.FindStringSubmatchIndex(line); flag != nil && Suspect(line[flag[2]:flag[3]]) {
		return line[:flag[1]] + Hidden
	}
	inSecret := nearSecret(lines, n)
	fields := p.field.FindAllStringSubmatchIndex(line, -1)
	for _, field := range fields {
		name, rest := line[field[2]:field[3]], strings.TrimSpace(line[field[1]:])
		isData := inSecret && (name == "data" || name == "stringData")
		if (Suspect(name) || isData || isValue(name) && namesCredential(lines, n)) && strings.Trim(rest, "{[|>- ") != "" {
			return line[:field[1]] + " " + Hidden
		}
	}
	switch parents := parentsOf(lines, n); {
	case slices.ContainsFunc(parents, Suspect) && len(fields) == 0:
		return indent + Hidden
	case !inSecret || !slices.Contains(parents, "data") && !slices.Contains(parents, "stringData") && isStructural(line, fields):
		return line
	case len(fields) > 0 && fields[0][2] <= len(indent)+1 && line[fields[0][1]-1] == ':' && len(parents) > 0 && (parents[0] == "data" || parents[0] == "stringData"):
		return line[:fields[0][1]] + " " + Hidden
	}
	return indent + Hidden
}

// isStructural reports whether a line of a Secret starts with a field, as those of its metadata do.
func isStructural(line string, fields [][]int) bool {
	return len(fields) > 0 && (line[0] == ' ' || line[0] == '\t' || line[0] == '{' ||
		slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "data", "stringData", "immutable", "addons", "clusters"}, line[fields[0][2]:fields[0][3]]))
}

// nearSecret reports whether a line lies in a document, or a CUE declaration, that has a Secret.
func nearSecret(lines []string, n int) bool {
	isBoundary := func(line string) bool { return strings.HasPrefix(line, "---") || strings.TrimRight(line, "\r") == "}" }
	start, end := n, n
	for start > 0 && !isBoundary(lines[start-1]) {
		start--
	}
	for end < len(lines)-1 && !isBoundary(lines[end+1]) {
		end++
	}
	return slices.ContainsFunc(lines[start:end+1], inLines().secretObject.MatchString)
}

// parentsOf returns the fields that a line is indented under, nearest first.
func parentsOf(lines []string, n int) []string {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	var parents []string
	for limit, i := depth(lines[n]), n-1; i >= 0 && limit > 0; i-- {
		if strings.TrimSpace(lines[i]) == "" || depth(lines[i]) >= limit {
			continue
		}
		limit = depth(lines[i])
		for _, field := range slices.Backward(inLines().field.FindAllStringSubmatch(lines[i], -1)) {
			parents = append(parents, field[1])
		}
	}
	return parents
}

// namesCredential reports whether a line is in a list item, or is a struct on one line, that has a name such as DB_PASSWORD.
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
	return slices.ContainsFunc(lines[start:end+1], func(line string) bool {
		return slices.ContainsFunc(inLines().name.FindAllStringSubmatch(line, -1), func(match []string) bool { return Suspect(match[1]) })
	})
}

// isValue also takes in a misspelt key, which is when a line is most likely to be shown.
func isValue(name string) bool {
	_, near := suggest.Closest(name, []string{"value"})
	return near || name == "value"
}
