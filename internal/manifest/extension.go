package manifest

import (
	"path"
	"slices"
	"strings"
)

// HasMistypedExtension tells a slip for .yaml or .json from an extension that sets a file aside, such as .bak.
func HasMistypedExtension(name string) bool {
	slips := []string{"", ".txt", ".ymal", ".yam", ".yalm", ".jsn", ".jsonc"}
	return slices.Contains(slips, strings.ToLower(path.Ext(name)))
}
