package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/model"
)

// A setting's value ends where a word or a quotation does, which leaves out calls and expressions in scripts.
var setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w.-]+)["']?(=|: +| += +)["']?(\w[^\s"'()\[\]{};,&]*)(?:["';,&]|\s*$|\s+-)`)
})

// AssignedIn returns the name of a credential that is set inside text, such as a
// .env file, a configuration file or an argument, or "".
func AssignedIn(text string) string {
	if !mentionsSecret(text) {
		return ""
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.IndexAny(line, "#;") == 0 || strings.HasPrefix(line, "//") {
			continue
		}
		for _, match := range setting().FindAllStringSubmatch(line, -1) {
			name, value := match[1], match[3]
			isCode := match[2] != "=" && strings.Contains(value, ".") || slices.Contains([]string{"null", "nil", "none"}, strings.ToLower(value))
			if !isCode && isNamedCredential(model.Path{name}, value) {
				return name
			}
		}
	}
	return ""
}
