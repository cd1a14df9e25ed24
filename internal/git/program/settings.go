package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/substring"
)

// Setting is one line of git's configuration. In Key, the section and the name are in lower case.
type Setting struct{ Key, Value string }

// Is reports whether a setting is section.name or section.<subsection>.name, and returns the subsection.
func (s Setting) Is(section, name string) (subsection string, ok bool) {
	rest, inSection := strings.CutPrefix(s.Key, section+".")
	subsection, hasName := strings.CutSuffix("."+rest, "."+name)
	return strings.TrimPrefix(subsection, "."), inSection && hasName
}

// Settings are in git's order: of two with one key, the later wins or adds to a list.
type Settings []Setting

func parseSettings(listing string) Settings {
	var settings Settings
	for entry := range strings.SplitSeq(listing, "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		if strings.Contains(key, ".") {
			settings = append(settings, Setting{key, value})
		}
	}
	return settings
}

// Get returns the last value of a key.
func (s Settings) Get(key string) string {
	for _, setting := range slices.Backward(s) {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// Rewrites reports whether insteadOf or pushInsteadOf applies to a URL.
func (s Settings) Rewrites(url string) bool {
	return slices.ContainsFunc(s, func(setting Setting) bool {
		_, forAll := setting.Is("url", "insteadof")
		_, forPush := setting.Is("url", "pushinsteadof")
		return (forAll || forPush) && strings.HasPrefix(url, setting.Value)
	})
}

// ofTheClone are the keys that describe the user's repository, or that are resolved already.
var ofTheClone = []string{
	"core.bare", "core.worktree", "core.repositoryformatversion", "extensions.",
	"remote.", "remotes.", "branch.", "fetch.", "include.", "includeif.",
}

// ForScratch returns the settings that hold for any repository.
func (s Settings) ForScratch() Settings {
	return slices.DeleteFunc(slices.Clone(s), func(each Setting) bool {
		return substring.HasAnyPrefix(each.Key, ofTheClone...)
	})
}

// variables puts settings in the environment, where other users cannot read them and a kill leaves nothing behind.
func (s Settings) variables() []string {
	variables := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(s))}
	for i, setting := range s {
		variables = append(variables,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting.Key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting.Value))
	}
	return variables
}
