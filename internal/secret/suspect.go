package secret

import (
	"regexp"
	"strings"
	"sync"
)

// What is too doubtful for a rule to report is still hidden in everything that garboard prints.

const suspectWord = `(?:passw(?:or)?d|passphrase|token|(?:client|webhook|shared|api|app|jwt|session|cookie)[-_.]?secret|_secret|(?:api|private|secret|secret[-_]?access|license)[-_]?key)`

var (
	suspectName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + suspectWord + `$|^secret$`) })
	suspectText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)(PRIVATE KEY[A-Z ]*-----).*?(?:-----END [A-Z ]*-----|$)|(Bearer |hooks\.slack\.com/services/)[\w./+=-]{12,}`)
	})
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(` + suspectWord + `["']?[ \t]*[:=][ \t]*)(?:[|>][-+]?(?:\r?\n[ \t]+.*)+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\S.*)`)
	})
	embeddedSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bkind["']?: *["']?Secret\b`) })
)

// Suspect reports whether a field's name says that its value may be a credential.
func Suspect(name string) bool {
	return mentionsSecret(name) && (suspectName().MatchString(name) || Key(name))
}

// mentionsSecret spares most text the regular expressions.
func mentionsSecret(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "pass") || strings.Contains(text, "token") || strings.Contains(text, "secret") || strings.Contains(text, "key")
}

// Conceal puts a mark in place of whatever may be a secret inside a value, such as a configuration file or an argument.
func Conceal(text, mark string) string {
	if strings.Contains(text, "Secret") && embeddedSecret().MatchString(text) {
		return mark
	}
	if strings.Contains(text, "PRIVATE KEY") || strings.Contains(text, "Bearer ") || strings.Contains(text, "hooks.slack.com") {
		text = suspectText().ReplaceAllString(text, "${1}${2}"+mark)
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
	return strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && Suspect(flag) && !strings.HasPrefix(value, "-")
}
