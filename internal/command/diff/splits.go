package diff

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// checkSplits refuses a step that moves some addons of a cluster and leaves others that belong with them.
// The rules have seen the desired cluster, and the published one in its day, but not this mixture of the two.
func (c *composition) checkSplits() {
	if c.compiled.Selects == nil && len(c.holds) == 0 {
		return
	}
	changed := hydrated.ChangedBetween(c.published, c.next)
	for _, cluster := range c.next.Clusters() {
		s := &split{
			composition: c,
			cluster:     cluster,
			reported:    map[[2]string]bool{},
			checked:     map[mixture][]model.Diagnostic{},
		}
		for _, place := range c.placesOf(cluster)[1:] {
			switch {
			case changed.Places[place] && c.moves(place):
				s.moving = append(s.moving, place.Addon)
			case !c.moves(place):
				s.staying = append(s.staying, place.Addon)
			}
		}
		s.checkRelocation()
		if len(s.moving) > 0 && len(s.staying) > 0 {
			s.checkApplications()
			s.checkOwners()
			s.checkNeeds()
			s.checkNamespaces()
			s.checkUnseenKinds()
			s.checkRules()
			s.checkWaves()
		}
	}
}

// split is a cluster on which some addons change while others stay as they are published.
type split struct {
	*composition
	cluster         string
	moving, staying []string
	// reported has each pair of a moving and a staying addon with a finding. One is enough.
	reported map[[2]string]bool
	checked  map[mixture][]model.Diagnostic
}

func (s *split) place(addon string) hydrated.Place {
	return hydrated.Place{Cluster: s.cluster, Addon: addon}
}

func (s *split) refuse(moving, staying, why string) {
	if s.reported[[2]string{moving, staying}] {
		return
	}
	s.reported[[2]string{moving, staying}] = true
	message := fmt.Sprintf("addon %s cannot be published without addon %s: %s", moving, staying, why)
	s.report(ruleid.Dependency, model.Error, s.place(moving), message, s.hint(moving, staying))
}

func (s *split) warn(rule ruleid.ID, moving, staying, why string) {
	message := fmt.Sprintf("addon %s is published without addon %s: %s", moving, staying, why)
	s.report(rule, model.Warning, s.place(moving), message, s.hint(moving, staying))
}

func (s *split) hint(moving, staying string) string {
	if s.isHeld(s.place(staying)) {
		return fmt.Sprintf("%s is held: release it, or hold %s too", staying, moving)
	}
	return "include it, with --addon " + staying
}

// resources returns the objects that some addons have in a tree.
func (s *split) resources(in *hydrated.Tree, addons []string) []*hydrated.File {
	var files []*hydrated.File
	for _, addon := range addons {
		files = append(files, in.Files(tree.Addon(s.cluster, addon))...)
	}
	return slices.DeleteFunc(files, func(file *hydrated.File) bool { return !predict.IsResource(file) })
}

// owners returns the addon, among some, that has each object in a tree.
func (s *split) owners(in *hydrated.Tree, addons []string) map[Identity]string {
	owners := map[Identity]string{}
	for _, file := range s.resources(in, addons) {
		owners[file.Identity] = file.Owner.Addon
	}
	return owners
}

// checkApplications finds an Application that passes from one addon to another, as in a rename.
func (s *split) checkApplications() {
	for _, staying := range s.staying {
		published := s.published.Application(s.place(staying))
		if published == nil {
			continue
		}
		if next := s.next.File(published.Path); next != nil && next.Place != published.Place {
			s.refuse(next.Place.Addon, staying, fmt.Sprintf("%s moves from %s to %s", next, staying, next.Place.Addon))
		}
	}
}

// checkOwners finds the objects that would have two owners, or none for a while.
func (s *split) checkOwners() {
	before := s.owners(s.published, s.moving)
	after := s.owners(s.next, s.moving)
	kept := s.owners(s.published, s.staying)
	wanted := s.owners(s.desired, s.staying)
	for _, file := range s.resources(s.next, s.moving) {
		if staying := kept[file.Identity]; staying != "" && before[file.Identity] == "" {
			s.refuse(file.Owner.Addon, staying, fmt.Sprintf("%s moves from %s to %s", file, staying, file.Owner.Addon))
		}
	}
	for _, file := range s.resources(s.published, s.moving) {
		if staying := wanted[file.Identity]; staying != "" && after[file.Identity] == "" && kept[file.Identity] == "" {
			s.refuse(file.Owner.Addon, staying, fmt.Sprintf("%s moves from %s to %s", file, file.Owner.Addon, staying))
		}
	}
}

func (s *split) checkNeeds() {
	remains := func(addon string) bool { return s.next.Application(s.place(addon)) != nil }
	for _, addon := range s.moving {
		for _, needed := range s.statedNeeds(s.place(addon)) {
			if slices.Contains(s.staying, needed) && !remains(needed) {
				s.refuse(addon, needed, fmt.Sprintf("%s needs %s, which is not published yet", addon, needed))
			}
		}
	}
	for _, addon := range s.staying {
		for _, needed := range slices.Concat(s.statedNeeds(s.place(addon)), s.holds[s.place(addon)].Needs) {
			if slices.Contains(s.moving, needed) && !remains(needed) && remains(addon) {
				s.refuse(needed, addon, fmt.Sprintf("%s needs %s, which would be removed", addon, needed))
			}
		}
	}
}

// checkNamespaces finds a Namespace that is yet to come. One that would be deleted is for the deletion guards.
func (s *split) checkNamespaces() {
	kept := s.owners(s.published, s.staying)
	wanted := s.owners(s.desired, s.staying)
	inUse := map[string]bool{}
	for _, file := range s.resources(s.published, s.published.Addons(s.cluster)) {
		inUse[file.Namespace] = true
	}
	for _, file := range s.resources(s.next, s.moving) {
		namespace := Identity{Kind: "Namespace", Name: file.Namespace}
		if staying := wanted[namespace]; staying != "" && kept[namespace] == "" && !inUse[file.Namespace] {
			why := fmt.Sprintf("%s is in the namespace %s, which %s is yet to create", file, file.Namespace, staying)
			s.refuse(file.Owner.Addon, staying, why)
		}
	}
}

// checkWaves finds an addon that would no longer come after one that it needs. Only a cluster that is built anew,
// or a parent that waits for an unhealthy addon, would feel that.
func (s *split) checkWaves() {
	isInOrder := func(in *hydrated.Tree, addon, needed string) bool {
		later := in.Application(s.place(addon))
		earlier := in.Application(s.place(needed))
		return later == nil || earlier == nil || later.Wave() > earlier.Wave()
	}
	for _, moving := range s.moving {
		for _, staying := range s.staying {
			for _, pair := range [][2]string{{moving, staying}, {staying, moving}} {
				addon, needed := pair[0], pair[1]
				if !slices.Contains(s.statedNeeds(s.place(addon)), needed) || isInOrder(s.next, addon, needed) {
					continue
				}
				if isInOrder(s.published, addon, needed) && isInOrder(s.desired, addon, needed) {
					why := fmt.Sprintf("%s needs %s, but would not be in a later wave", addon, needed)
					s.warn(ruleid.WavesIgnored, moving, staying, why)
				}
			}
		}
	}
}

// checkUnseenKinds is for a held addon with an error. A chart cannot see its kinds, and leaves their objects out.
func (s *split) checkUnseenKinds() {
	providers := map[argo.GroupKind]string{}
	for file := range s.published.OfKind(s.cluster, "apiextensions.k8s.io", "CustomResourceDefinition") {
		if s.hasFailed(file.Owner) {
			crd := s.published.Whole(file.Document)
			kind := argo.GroupKind{Group: crd.Text("spec", "group"), Kind: crd.Text("spec", "names", "kind")}
			providers[kind] = file.Owner.Addon
		}
	}

	remaining := s.owners(s.next, s.moving)
	for _, file := range s.resources(s.published, s.moving) {
		provider := providers[argo.GroupKind{Group: file.Group, Kind: file.Kind}]
		if provider != "" && remaining[file.Identity] == "" {
			why := fmt.Sprintf("%s would go, and may do so only because %s, which provides its kind, has an error",
				file, provider)
			s.refuse(file.Owner.Addon, provider, why)
		}
	}
}

// checkNewHubs refuses to publish a spoke before its hub.
func (c *composition) checkNewHubs() {
	if c.compiled.Commit.IsPreview {
		return
	}
	for _, spoke := range c.next.Clusters() {
		hub := c.next.Hub(spoke)
		if hub != c.published.Hub(spoke) && c.next.Hub(hub) != hub && !c.isHeld(hydrated.Place{Cluster: hub}) {
			c.report(ruleid.Dependency, model.Error, hydrated.Place{Cluster: spoke},
				fmt.Sprintf("%s is not published as a hub yet, and a hub comes before its spokes", hub),
				"publish it first, or include it, with --cluster "+hub)
		}
	}
}
