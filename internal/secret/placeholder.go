package secret

import "strings"

// The forms in which tools leave a value to be filled in later.
const (
	shellVariable  = `\$\{[\w.:/#@-]+\}|\$\([\w.-]+\)|\$[A-Z_][A-Z0-9_]*`
	argoReference  = `\$[a-z][a-z0-9]*(?:[-_][a-z][A-Za-z0-9]*|[.:][A-Za-z][\w-]*)+`
	grafanaLookup  = `\$__\w+\{[^{}]+\}`
	templateAction = `\$?\{\{(?s:.+?)\}\}`
	pluginPath     = `<(?:path|secret|vault):[^<>]+>`
	describedValue = `<[A-Za-z][\w .'/|-]*>`
	cipherText     = `ENC\[\w+,[^\[\]]+\]`
	storeReference = `ref\+\w+://\S+|vault:(?:v\d+:\S+|login|[^\s#]+#\S+)`

	anyPlaceholder = shellVariable + "|" + argoReference + "|" + grafanaLookup + "|" + templateAction + "|" +
		pluginPath + "|" + describedValue + "|" + cipherText + "|" + storeReference
)

var (
	placeholders = lazyRegexp(`^(?:(?:` + anyPlaceholder + `)[\s:/@,;.-]*)+$`)
	action       = lazyRegexp(templateAction)
	bareName     = lazyRegexp(`^(?:\$([a-z][\w.-]*)|<([\w.-]+)>|\$[{(](\w+)[})]|\{\{(\w+)\}\})$`)
	// As in <s3cr3t> and <hunter2>, but not <base64> or <password1>.
	wordWithDigits = lazyRegexp(`^<[A-Za-z]+\d[A-Za-z\d]*>$`)
	description    = lazyRegexp(`(?i)base64|b64|sha\d|password|secret|token|key|user|name|value|host|ipv|id>|bucket`)
	// As in ${PASSWORD:-hunter2}.
	defaultValue = lazyRegexp(`\$\{\w+:[-=][^}]`)
)

// IsPlaceholder reports whether a value is empty, or is nothing but what stands for values that are filled in later.
func IsPlaceholder(value string) bool {
	value = strings.TrimSpace(value)
	if value == "" {
		return true
	}
	if !ResemblesPlaceholder(value) || defaultValue().MatchString(value) {
		return false
	}
	// A password may happen to be spelt like a name.
	if name := bareName().FindStringSubmatch(value); name != nil && looksGenerated(strings.Join(name[1:], "")) {
		return false
	}
	if wordWithDigits().MatchString(value) && !description().MatchString(value) {
		return false
	}
	// Each action is matched alone, so that text between two cannot pass for a part of one.
	return placeholders().MatchString(action().ReplaceAllLiteralString(value, "${_}"))
}

var placeholderStart = lazyRegexp(`^(?:\$[{(]|\$__|\$[A-Z_]+[:/@]\$|\$[A-Za-z_][\w.:-]*$|` +
	`\{\{|<(?s:.*)>$|ENC\[|ref\+|vault:)`)

// ResemblesPlaceholder reports whether a value begins as a placeholder does.
// It may still be one, of a tool that IsPlaceholder does not know.
func ResemblesPlaceholder(value string) bool {
	return placeholderStart().MatchString(strings.TrimSpace(value))
}

var expression = lazyRegexp(`\$[{(]|\$[A-Z_]{3,}\b|\$__\w+\{|\{\{.*\}\}|\{%|%[{(]|^%s$|^\{\w*\}$|^%\w+%$|^__\w+__$|` +
	`^@\w+@$|^@[\w.]+\(.*\)$|^\(\(.*\)\)$|^ENC\(|^![a-z_]+ |^(?:env|file|os\.environ)[:/]|` + pluginPath)

// isComputed reports whether a program makes a value out of others: a shell, a template, or the one that reads it.
func isComputed(value string) bool {
	// A generated password may hold an opener by chance, or be a variable's default.
	isUnclosed := strings.ContainsAny(value, "{(") && !strings.ContainsAny(value, "})")
	_, fallback, _ := strings.Cut(value, ":-")
	if isUnclosed && hasRandomRun(value) || !strings.Contains(fallback, "$") && hasRandomRun(fallback) {
		return false
	}
	name, isVariable := strings.CutPrefix(value, "$")
	return IsPlaceholder(value) || isVariable && Key(name) || expression().MatchString(value)
}

var dummy = lazyRegexp(`(?i)^(?:` +
	`(?:dummy|placeholder|redacted|unused|not[-_ ]?(?:used|needed|set))` +
	`(?:[-_ ]?(?:api|access|client|secret|key|value|id))*|` +
	`(?:replace|fill)[-_ ]?(?:me|this|in)|(?:set[-_])?from[-_]secret|x{3,}|todo|tbd|n/a)$|` +
	`^(?-i:__[A-Z][A-Z_]*__|@@[A-Z][A-Z_]*@@)$`)

// IsDummy reports whether a value says of itself that it is not the real one.
// A weak password such as "changeme" is none, since it works.
func IsDummy(value string) bool { return dummy().MatchString(strings.TrimSpace(value)) }
