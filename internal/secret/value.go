package secret

import (
	"slices"
	"strings"
)

// IsCredential reports whether the text at a path of keys is a password or token, going by its name.
func IsCredential(path []string, value string) bool {
	// Under these, a value names a Secret or one of its keys.
	refers := func(step string) bool {
		step = strings.ToLower(step)
		return strings.Contains(step, "existing") || strings.HasSuffix(step, "keys") || strings.HasSuffix(step, "ref") ||
			strings.HasSuffix(step, "refs") || strings.HasSuffix(step, "annotations") || strings.HasSuffix(step, "labels")
	}
	name := path[len(path)-1]
	return Key(name) && !IsPlaceholder(value) && !slices.ContainsFunc(path, refers) &&
		!slices.Contains([]string{"true", "false"}, value) && !strings.HasPrefix(value, "/")
}

// IsPlaceholder reports whether a value is empty, or stands for one that is filled in later.
func IsPlaceholder(value string) bool {
	value = strings.TrimSpace(value)
	isVariable := strings.HasPrefix(value, "$") && !strings.HasPrefix(value, "$2") && !strings.HasPrefix(value, "$apr1$") // not a password's hash
	return value == "" || isVariable || strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">") ||
		slices.ContainsFunc([]string{"{{", "ENC[", "ref+", "vault:"}, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}
