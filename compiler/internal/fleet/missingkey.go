package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

type missingKey struct{ addon, field string }

// missingUse is a var or label that an addon requires or reads, with the clusters that lack it.
type missingUse struct {
	field    model.Path
	at       model.Position
	clusters map[string]*ClusterSpec
}

// noteMissing records that a cluster lacks a field which an addon needs, for reportMissing.
func (l *loader) noteMissing(d *definition, where scope, field model.Path, at model.Position) {
	if !l.collector.Covers(where.cluster.Name, where.addon) {
		return
	}
	// Prefer the line that requires the field to one that reads it.
	declared := child(d.value, "cluster")
	for _, step := range field {
		declared = declaredField(declared, step)
	}
	written := l.syntax.written[pathKey(slices.Concat(d.path, []string{"cluster"}, field))]
	if required := l.definingPosition(declared, written, field[len(field)-1]); required.IsValid() {
		at = position(required)
	}

	l.mutex.Lock()
	defer l.mutex.Unlock()
	key := missingKey{where.addon, field.String()}
	use := l.missing[key]
	if use == nil {
		use = &missingUse{field: field, at: at, clusters: map[string]*ClusterSpec{}}
		l.missing[key] = use
	}
	if cmp.Or(cmp.Compare(at.File, use.at.File), at.Line-use.at.Line, at.Column-use.at.Column) < 0 {
		use.at = at
	}
	use.clusters[where.cluster.Name] = where.cluster
}

// reportMissing reports each missing var once, with all the clusters that lack it.
func (l *loader) reportMissing() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for key, use := range l.missing {
		names := slices.Sorted(maps.Keys(use.clusters))
		who := fmt.Sprintf("cluster %s does not set", names[0])
		if len(names) > 1 {
			who = fmt.Sprintf("%d clusters do not set (%s)", len(names), words.List(names))
		}
		l.report(diag.Finding{
			Rule:     ruleid.MissingKey,
			At:       use.at,
			Message:  fmt.Sprintf("%s needs %s, which %s", key.addon, key.field, who),
			Hint:     use.hint(names),
			Rewrites: use.renames(names),
			Subject:  diag.Subject{Addon: key.addon, Clusters: names, NamesClusters: true},
		})
	}
}

// renames gives the key its right name in each cluster that misspells it. JSON is left alone: Terraform writes it.
func (use *missingUse) renames(clusters []string) []diag.Rewrite {
	parent := use.field[:len(use.field)-1]
	name := use.field[len(use.field)-1]
	var rewrites []diag.Rewrite
	for _, each := range clusters {
		cluster := use.clusters[each]
		near, isNear := suggest.Closest(name, manifest.Keys(cluster.input, parent...))
		if !isNear || len(parent) == 0 {
			continue
		}
		if at := cluster.locateInput(extend(parent, near)); !strings.HasSuffix(at.File, ".json") {
			rewrites = append(rewrites, diag.Rewrite{Action: diag.Rename, From: near, To: name, At: at})
		}
	}
	return rewrites
}

func (use *missingUse) hint(clusters []string) string {
	parent := use.field[:len(use.field)-1]
	name := use.field[len(use.field)-1]
	for _, each := range clusters {
		cluster := use.clusters[each]
		for _, layer := range cluster.varLayers {
			isOutput := func(output string) bool { return use.field[0] == "vars" && slices.Contains(use.field, output) }
			if i := slices.IndexFunc(layer.sensitive, isOutput); i >= 0 {
				const format = "%s marks %q as sensitive, and sensitive outputs are never loaded"
				return fmt.Sprintf(format, layer.Name, layer.sensitive[i])
			}
		}
		if near, ok := suggest.Closest(name, manifest.Keys(cluster.input, parent...)); ok && len(parent) > 0 {
			at := cluster.locateInput(extend(parent, near))
			return fmt.Sprintf("%s:%d sets %q; did you mean %q?", at.File, at.Line, near, name)
		}
	}
	steps := make([]string, len(use.field))
	for i, step := range use.field {
		steps[i] = model.Path{step}.String()
	}
	at := use.clusters[clusters[0]].Origin.At()
	return fmt.Sprintf("add to the cluster at %s:%d  %s: ...", at.File, at.Line, strings.Join(steps, ": "))
}
