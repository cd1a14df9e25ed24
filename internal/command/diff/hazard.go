package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/words"
)

// hazard is a danger on one cluster.
type hazard struct {
	place
	kind, message, hint string
	object              string
	at                  model.Position
	note                string
	// pattern is the glob that would permit a deletion.
	pattern   string
	permitted bool
}

// changeHazards finds the dangers among the objects that stay.
func (c *comparison) changeHazards() []hazard {
	var hazards []hazard
	checked := map[[2]*document][]rejection{}
	for _, p := range c.pairs {
		if p.after != nil && p.after.is("argoproj.io", "AppProject") && len(c.published) > 0 {
			if gains := gainedRights(p.before, p.after); len(gains) > 0 {
				message := fmt.Sprintf("project %s %s", p.after.Name, strings.Join(gains, "; "))
				hazards = append(hazards, hazard{place: p.place, kind: ProjectRights, message: fields.Mask(message)})
			}
		}
		if p.action() != fields.Changed || p.level != inAddon {
			continue
		}
		versions := [2]*document{p.before, p.after}
		if _, ok := checked[versions]; !ok {
			checked[versions] = rejections(p.before, p.after)
		}
		for _, r := range checked[versions] {
			at, _ := c.decision(p.place)
			hazards = append(hazards, hazard{
				place: p.place, kind: ImmutableChange, object: p.after.String(), at: at,
				message: fmt.Sprintf("%s of %s %s", p.after, p.addon, r.message), hint: r.hint,
			})
		}
	}
	return hazards
}

// decision returns the line that turns an addon on or off for a cluster and, if
// it is off, the reason. For what the fleet no longer has, it is the nearest line.
func (c *comparison) decision(where place) (at model.Position, whyOff string) {
	at = c.compiled.Fleet.Origin.At()
	for _, cluster := range c.compiled.Clusters {
		if cluster.Name != where.cluster {
			continue
		}
		if where.addon == "" {
			return cluster.Origin.At().Or(at), ""
		}
		for _, placement := range cluster.Addons {
			if placement.Addon != where.addon {
				continue
			}
			if at = cluster.Origin.At().Or(at); placement.At != nil {
				at = placement.At().Or(at)
			}
			if !placement.On {
				whyOff = placement.Reason
			}
			return at, whyOff
		}
		return at, "the fleet no longer has an addon of that name"
	}
	return at, ""
}

func dangers(hazards []hazard) []Danger {
	type key struct {
		kind, message string
		permitted     bool
	}
	var found tally[key]
	for _, h := range hazards {
		found.add(key{h.kind, h.message, h.permitted}, h.cluster)
	}
	list := []Danger{}
	for k, clusters := range found.all {
		list = append(list, Danger{k.kind, k.message, k.permitted, clusters})
	}
	slices.SortStableFunc(list, func(a, b Danger) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Message, b.Message)) })
	return list
}

// diagnostics reports a hazard that recurs on many clusters once.
func diagnostics(hazards []hazard) []model.Diagnostic {
	type key struct{ kind, message string }
	var found tally[key]
	groups := map[key][]hazard{}
	for _, h := range hazards {
		if h.kind != ProjectRights && !h.permitted {
			k := key{h.kind, h.message}
			found.add(k, h.cluster)
			groups[k] = append(groups[k], h)
		}
	}
	var list []model.Diagnostic
	for k, clusters := range found.all {
		first := groups[k][0]
		diagnostic := model.Diagnostic{
			Rule: k.kind, Severity: model.Warning, Message: k.message, Hint: first.hint,
			Position: first.at, Clusters: clusters, Addon: first.addon, Object: first.object,
		}
		if k.kind == Deletion {
			diagnostic.Severity, diagnostic.Hint, diagnostic.Notes = model.Error, permissionHint(groups[k]), reasons(groups[k])
		}
		list = append(list, diagnostic)
	}
	return list
}

func permissionHint(hazards []hazard) string {
	var patterns []string
	for _, h := range hazards {
		patterns = append(patterns, strconv.Quote(h.pattern))
	}
	return "if that is intended, add " + strings.Join(sortedSet(patterns), ", ") + " to the list fleet.allowDelete"
}

// reasons says why an addon is off, once for each reason.
func reasons(hazards []hazard) []model.Note {
	type key struct {
		note string
		at   model.Position
	}
	var found tally[key]
	for _, h := range hazards {
		if h.note != "" {
			found.add(key{h.note, h.at}, h.cluster)
		}
	}
	var notes []model.Note
	for k, clusters := range found.all {
		note := model.Note{Message: fmt.Sprintf("it is off on %s: %s", words.List(clusters), k.note)}
		if k.at != hazards[0].at {
			note.Position = k.at
		}
		notes = append(notes, note)
	}
	return notes
}
