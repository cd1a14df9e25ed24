package fleet

import (
	"strconv"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/model"
)

// placeAddons decides which addons are on for a cluster, and evaluates those.
func (l *loader) placeAddons(spec *ClusterSpec, definitions []*definition) *Evaluation {
	evaluation := &Evaluation{ClusterSpec: spec}
	// The addons' origins keep this copy alive, so it must not keep the overrides.
	cluster := new(*spec)
	cluster.overrides = unpackOverrides(spec.packedOverrides)
	defer func() { cluster.overrides = nil }()
	for _, d := range definitions {
		placement := l.place(d, cluster)
		var addon *Addon
		end := l.beginField(d.path, cluster.Name)
		if placement.On && !d.broken {
			addon = l.addonFor(d, cluster)
		} else if !d.broken && d.readsCluster && l.syntax.hasDynamicSelector {
			filled := func() cue.Value { return d.fill(cluster, nil) }
			l.keepsSelector(d, filled(), scope{addon: d.declared.Name, cluster: cluster, filled: filled})
		}
		end()
		if addon != nil {
			evaluation.Enabled = append(evaluation.Enabled, addon)
			placement.Orphan = addon.Orphan
			placement.Needs = addon.Needs
			where := addon.where // so that the placement does not keep the addon alive
			placement.UnmatchedOverrides = func() []model.Note { return l.unmatchedOverrides(d, where) }
		} else if placement.On {
			evaluation.Partial = true
		}
		evaluation.Placements = append(evaluation.Placements, placement)
	}
	return evaluation
}

func (l *loader) place(d *definition, cluster *ClusterSpec) model.Placement {
	name := d.declared.Name
	placement := model.Placement{Addon: name, At: func() model.Position { return d.declared.Origin.At("selector") }}
	switch enabled := cluster.overrides[name].Enabled; {
	case enabled != nil:
		placement.On = *enabled
		placement.Reason = "the cluster sets enabled: " + strconv.FormatBool(*enabled)
		placement.At = func() model.Position { return cluster.Origin.At("addons", name, "enabled") }
	case d.broken:
		// It may be on, and saying that it is off would add findings that are untrue.
		placement.On = true
		placement.Reason = "it has a fault"
	case d.selector == nil:
		placement.Reason = "it has no selector, and the cluster does not enable it"
	default:
		placement.On = d.selector.Matches(cluster.Labels)
		placement.Reason = d.selector.reason(cluster.Labels)
		if label, mismatched := d.selector.firstMismatch(cluster.Labels); mismatched {
			placement.At = func() model.Position { return cluster.Origin.At("labels", label) }
		}
	}
	return placement
}
