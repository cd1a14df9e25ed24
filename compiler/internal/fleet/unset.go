package fleet

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// unset takes keys out of the layers so far. path leads to the override that names them.
func (b *addonBuilder) unset(keys []string, path model.Path) {
	chart := b.addon.Helm
	if chart == nil {
		if keys != nil {
			const hint = "change its objects with params, resources or patches"
			b.failAt(b.originOf(path, "unset").At(), hint, "%s has no Helm chart, so unset has no effect", b.addon.Name)
		}
		return
	}
	for i, key := range keys {
		wasSet := false
		for j, layer := range chart.Values {
			if rest, found := withoutKey(layer.Values, nil, key); found {
				chart.Values[j].Values = rest
				wasSet = true
			}
		}
		if wasSet {
			b.unsetKeys = append(b.unsetKeys, key)
		} else {
			b.warnOfIdleUnset(key, extend(path, "unset", strconv.Itoa(i)))
		}
	}
}

// withoutKey returns values without a key, and without the maps that held nothing else.
// values lies at parent. It is shared between clusters, so it is copied and not changed.
func withoutKey(values map[string]any, parent model.Path, key string) (rest map[string]any, found bool) {
	rest = maps.Clone(values)
	for name, value := range values {
		path := extend(parent, name)
		// A name that holds a dot may be written with quotes or without.
		if key == path.String() || key == strings.Join(path, ".") {
			delete(rest, name)
			found = true
		} else if below, isBelow := withoutKey(manifest.Map(value), path, key); isBelow {
			rest[name] = below
			if len(below) == 0 {
				delete(rest, name)
			}
			found = true
		}
	}
	return rest, found
}

func (b *addonBuilder) warnOfIdleUnset(key string, path model.Path) {
	for _, earlier := range b.unsetKeys {
		if key == earlier || strings.HasPrefix(key, earlier+".") || strings.HasPrefix(earlier, key+".") {
			return
		}
	}
	var known []string
	for _, layer := range b.addon.Helm.Values {
		manifest.EachLeaf(layer.Values, nil, func(leaf model.Path, _ any) {
			for n := range leaf {
				known = append(known, leaf[:n+1].String())
			}
		})
	}
	finding := diag.Finding{
		Rule:       ruleid.UnusedEntry,
		At:         b.locateIn(b.where, path),
		Message:    fmt.Sprintf("unset names %s, which no earlier layer of %s sets", key, b.addon.Name),
		Correction: suggest.CorrectSlip(key, known),
	}
	if finding.Correction.Meant == "" {
		if b.skippedOverride && path[0] == "addons" {
			return // that override may set the key on other clusters
		}
		finding.Hint = "to delete a default of the chart, set it to null in values; a list is unset whole"
	}
	b.warn(b.where.annotate(finding, path))
}
