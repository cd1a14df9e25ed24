package secret

import "strings"

// The ways in which a configuration file can write a value.
const (
	blockScalar  = `[|>][-+]?(?:\r?\n[ \t]+.*)+`
	doubleQuoted = `"(?:[^"\\\n]|\\.)*"`
	singleQuoted = `'[^'\n]*'`
	restOfLine   = `\S.*`
)

var (
	keyOrToken = lazyRegexp(`(?s)(PRIVATE KEY[A-Z ]*-----).*?(?:-----END [A-Z ]*-----|$)` +
		`|(Bearer |hooks\.slack\.com/services/)[\w./+=-]{12,}`)
	assignment = lazyRegexp(`(?i)(` + anyEnding() + `["']?[ \t]*[:=][ \t]*)` +
		`(?:` + blockScalar + `|` + doubleQuoted + `|` + singleQuoted + `|` + restOfLine + `)`)
	embeddedSecret = lazyRegexp(`\bkind["']?: *["']?Secret\b`)
)

// Conceal puts a mark in place of whatever may be a secret inside a value, such as a configuration file or an argument.
func Conceal(text, mark string) string {
	if strings.Contains(text, "Secret") && embeddedSecret().MatchString(text) {
		return mark
	}
	if containsAny(text, "PRIVATE KEY", "Bearer ", "hooks.slack.com") {
		text = keyOrToken().ReplaceAllString(text, "${1}${2}"+mark)
	}
	if mentionsSecret(text) {
		text = assignment().ReplaceAllString(text, "${1}"+mark)
	}
	return Mask(text)
}

// FollowsFlag reports whether argument i of a command is the value of a flag such as --password.
func FollowsFlag(arguments []any, i int) bool {
	if i == 0 {
		return false
	}
	flag, _ := arguments[i-1].(string)
	value, _ := arguments[i].(string)
	awaitsValue := strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=")
	return awaitsValue && Suspect(flag) && !strings.HasPrefix(value, "-")
}
