package secret

import (
	"slices"
	"strings"
)

var (
	generatorKind = lazyRegexp(`kind"?: *["']?SecretGenerator\b`)
	leadingKey    = lazyRegexp(`^[\s{-]*"?(\w+)"?:(?:\s|$)`)
)

// inSecretGenerator reports whether line n of a kustomization, or of a plugin's configuration, generates a Secret.
func inSecretGenerator(lines []string, n int) bool {
	if slices.ContainsFunc(documentOf(lines, n), generatorKind().MatchString) {
		return true
	}
	for _, line := range slices.Backward(lines[:n+1]) {
		if strings.Contains(strings.ToLower(line), "secretgenerator") {
			return true
		}
		startsSection := indentOf(line) == 0 && !strings.HasPrefix(line, "-") && leadingKey().MatchString(line)
		if startsSection || strings.Contains(line, "configMapGenerator") {
			return false
		}
	}
	return false
}

// lineOfGenerator shows only the fields that cannot hold data, since a malformed literal can look like anything.
func lineOfGenerator(lines []string, n int, line string) string {
	harmless := []string{
		"secretGenerator", "apiVersion", "kind", "name", "namespace", "type", "behavior", "env", "envs", "files",
	}
	for _, above := range slices.Backward(lines[:n+1]) {
		if key := leadingKey().FindStringSubmatch(above); key != nil {
			if slices.Contains(harmless, key[1]) && !strings.Contains(above+line, "literal") {
				return line
			}
			break
		}
	}
	key := leadingKey().FindString(line)
	switch key {
	case line:
		return line
	case "":
		return line[:indentOf(line)] + Hidden
	}
	return key + Hidden
}
