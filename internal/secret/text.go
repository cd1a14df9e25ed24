package secret

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// A setting's value ends where a word or a quotation does, which leaves out calls and expressions in scripts.
var setting = lazyRegexp(`([\w.-]+)["']?(=|: +| += +)["']?(\w[^\s"'()\[\]{};,&]*)(?:["';,&]|\s*$|\s+-)`)

// AssignedIn returns the name of a credential that is set inside text, such as a
// .env file, a configuration file or an argument, or "".
func AssignedIn(text string) string {
	if !mentionsSecret(text) {
		return ""
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if hasAnyPrefix(line, "#", ";", "//") {
			continue
		}
		for _, match := range setting().FindAllStringSubmatch(line, -1) {
			name := match[1]
			operator := match[2]
			value := match[3]
			// As in `token = args.token`.
			isReference := operator != "=" && strings.Contains(value, ".")
			isNull := slices.Contains([]string{"null", "nil", "none"}, strings.ToLower(value))
			if !isReference && !isNull && isNamedCredential(model.Path{name}, value) {
				return name
			}
		}
	}
	return ""
}
