package handwritten

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// variantOf names an installation of a chart after its last values file.
func variantOf(root config.Root) string {
	if len(root.ValuesFiles) == 0 {
		return ""
	}
	return strings.TrimPrefix(root.ValuesFiles[len(root.ValuesFiles)-1], root.Chart+"/")
}

// variantsOf tells the installations of one chart apart: by their values files, a value, or else their order.
func variantsOf(roots []config.Root) []string {
	files := map[string]int{}
	for _, root := range roots {
		files[variantOf(root)]++
	}
	key := distinguishingKey(roots)
	var variants []string
	seen := map[string]bool{}
	for i, root := range roots {
		variant := variantOf(root)
		switch {
		case files[variant] > 1 && key != "":
			variant += " " + key + "=" + manifest.String(root.Values.Values, key)
		case seen[variant]:
			variant += " entry " + strconv.Itoa(i+1)
		}
		seen[variant] = true
		variants = append(variants, strings.TrimSpace(variant))
	}
	return variants
}

var shortName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,23}$`)

// distinguishingKey returns a value that is another short name in each installation, or "".
func distinguishingKey(roots []config.Root) string {
	for _, key := range manifest.Keys(roots[0].Values.Values) {
		names := map[string]bool{}
		for _, root := range roots {
			if name := manifest.String(root.Values.Values, key); shortName.MatchString(name) {
				names[name] = true
			}
		}
		if len(names) == len(roots) && !secret.Suspect(key) {
			return key
		}
	}
	return ""
}
