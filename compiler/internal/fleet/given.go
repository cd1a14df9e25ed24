package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/format"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// This file explains the faults in what an addon is given: its cluster and its params.

type missingKey struct{ addon, fact string }

// missingUse is a var or label that an addon requires or reads, with the clusters that lack it.
type missingUse struct {
	fact     model.Path
	at       model.Position
	clusters map[string]*ClusterSpec
}

// reportAddonErrors reports the errors of an addon that has met a cluster, and
// returns whether there were none.
func (l *loader) reportAddonErrors(err error, d *definition, where scope) bool {
	var others []*complaint
	explained := false
	for _, c := range complaints(err) {
		if l.explainGiven(c, d, where) {
			explained = true
		} else {
			others = append(others, c)
		}
	}
	for _, c := range others {
		// What is built on a missing value has none either.
		if !explained || !c.isUnset() && (!c.isAbsentField() || !c.has("required")) {
			l.report(where.label(l.explain(c, where), c.path))
		}
	}
	return err == nil
}

func (l *loader) explainGiven(c *complaint, d *definition, where scope) bool {
	if _, shadowed := l.explainShadow(c, where); shadowed {
		return false
	}
	inside := c.path[min(len(d.path), len(c.path)):]
	switch {
	case c.isAbsentField():
		reference := l.referenceOf(c)
		start := slices.IndexFunc(reference, func(step string) bool { return step == "vars" || step == "labels" || step == "server" })
		if start < 0 || slices.Contains([]string{"clusters", "params", "addons"}, reference[0]) || len(c.places) == 0 ||
			manifest.Get(where.cluster.facts, reference[start:]...) != nil {
			return false
		}
		l.noteMissing(d, where, reference[start:], position(c.places[0]))
	case len(inside) < 2 || inside[0] != "cluster" && inside[0] != "params":
		return false
	case inside[0] == "cluster" && c.isUnset():
		l.noteMissing(d, where, inside[1:], l.locateIn(where, c.path))
	case inside[0] == "cluster":
		given := manifest.Get(where.cluster.facts, inside[1:]...)
		if given == nil {
			return false
		}
		l.reportRefused(d, where, inside, given, where.cluster.locateFact(inside[1:]))
	case c.isUnset():
		l.report(where.label(diag.Finding{
			At:      l.locateIn(where, c.path),
			Message: fmt.Sprintf("%s has no default for %s, and nothing sets it", where.addon, inside),
			Hint:    fmt.Sprintf("set clusters.<name>.%s, or mark a default with *", extend(d.path, inside...)),
		}, nil))
	default:
		for _, layer := range slices.Backward(where.params) {
			if given := manifest.Get(layer.Values, inside[1:]...); given != nil {
				l.reportRefused(d, where, inside, given, layer.Origin.At(inside[1:]...))
				return true
			}
		}
		return false
	}
	return true
}

// reportRefused reports a var or param that fails the addon's constraint, at the line that sets it.
func (l *loader) reportRefused(d *definition, where scope, inside model.Path, given any, at model.Position) {
	declared := d.value
	for _, step := range inside {
		declared = declaredField(declared, step)
	}
	name, constraint := strings.TrimPrefix(inside.String(), "cluster."), "another value"
	if text, err := format.Node(declared.Syntax()); err == nil && declared.Exists() && !strings.Contains(string(text), "\n") && !isSensitive(inside) {
		constraint = shorten(string(text))
	}
	finding := diag.Finding{
		At:      at,
		Message: fmt.Sprintf("%s is %s, but %s needs %s", name, describe(given, inside), where.addon, constraint),
		Notes:   []model.Note{{Message: "required here", Position: l.locateIn(where, extend(d.path, inside...))}},
	}
	switch kind := kindOf(given); {
	case declared.IncompleteKind() == cue.StringKind && kind&(cue.NumberKind|cue.BoolKind) != 0 && !isSensitive(inside):
		finding.Hint = fmt.Sprintf(`put it in quotes: "%v"`, given)
	case inside[0] == "params" && declared.IsConcrete() && declared.Kind() == kind:
		finding.Hint = fmt.Sprintf("a param that may be overridden is declared with a default, as in `%s | *%s`", declared.Kind(), constraint)
	}
	l.report(where.label(finding, nil))
}

func (l *loader) noteMissing(d *definition, where scope, fact model.Path, at model.Position) {
	if !l.collector.Covers(where.cluster.Name, where.addon) {
		return
	}
	// The line that requires it says more than one that reads it.
	declared := child(d.value, "cluster")
	for _, step := range fact {
		declared = declaredField(declared, step)
	}
	if required := l.choose(declared, l.syntax.written[pathKey(slices.Concat(d.path, []string{"cluster"}, fact))], fact[len(fact)-1]); required.IsValid() {
		at = position(required)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	key := missingKey{where.addon, fact.String()}
	use := l.missing[key]
	if use == nil {
		use = &missingUse{fact: fact, at: at, clusters: map[string]*ClusterSpec{}}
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
			Rule:    ruleid.MissingKey,
			At:      use.at,
			Message: fmt.Sprintf("%s needs %s, which %s", key.addon, key.fact, who),
			Hint:    use.hint(names),
			Subject: diag.Subject{Addon: key.addon, Clusters: names, NamesClusters: true},
		})
	}
}

func (use *missingUse) hint(clusters []string) string {
	parent, name := use.fact[:len(use.fact)-1], use.fact[len(use.fact)-1]
	for _, each := range clusters {
		cluster := use.clusters[each]
		for _, layer := range cluster.varLayers {
			if len(use.fact) > 1 && use.fact[0] == "vars" && slices.Contains(layer.sensitive, use.fact[1]) {
				return fmt.Sprintf("%s marks %q as sensitive, and sensitive outputs are never loaded", layer.Name, use.fact[1])
			}
		}
		if near, ok := suggest.Closest(name, manifest.Keys(cluster.facts, parent...)); ok && len(parent) > 0 {
			at := cluster.locateFact(extend(parent, near))
			return fmt.Sprintf("%s:%d sets %q; did you mean %q?", at.File, at.Line, near, name)
		}
	}
	steps := make([]string, len(use.fact))
	for i, step := range use.fact {
		steps[i] = model.Path{step}.String()
	}
	at := use.clusters[clusters[0]].Origin.At()
	return fmt.Sprintf("add to the cluster at %s:%d  %s: ...", at.File, at.Line, strings.Join(steps, ": "))
}
