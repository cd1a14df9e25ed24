package diff

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// checkRelocation refuses to part an addon's Application from the hub, parent or cluster Secret that it was made for.
// One that is made for the cluster as its own hub would otherwise deploy to the old hub.
func (s *split) checkRelocation() {
	cluster := s.place("")
	if s.moves(cluster) && len(s.staying) == 0 || !s.moves(cluster) && len(s.moving) == 0 {
		return
	}
	published := s.published.Application(cluster)
	desired := s.desired.Application(cluster)
	if published == nil || desired == nil {
		return
	}
	changesHub := published.Owner != desired.Owner
	changesSecret := !slices.Equal(registration(s.published, s.cluster), registration(s.desired, s.cluster))

	why := "its cluster Secret gets another address"
	if changesHub {
		why = fmt.Sprintf("it moves from hub %s to %s", published.Owner.Cluster, desired.Owner.Cluster)
	}
	if !s.moves(cluster) {
		for _, addon := range s.moving {
			isNew := s.published.Application(s.place(addon)) == nil
			isReaddressed := s.isUnknownTo(s.published, s.next.Application(s.place(addon)))
			if changesHub && isNew || (changesHub || changesSecret) && isReaddressed {
				s.refuseWithoutCluster(addon, why)
			}
		}
		return
	}

	isRenamed := published.Identity != desired.Identity
	if isRenamed && !changesHub {
		why = "its own Application is renamed"
	}
	for _, addon := range s.staying {
		application := s.published.Application(s.place(addon))
		if application != nil && (changesHub || isRenamed || changesSecret && s.isUnknownTo(s.desired, application)) {
			s.refuseWithoutAddon(addon, why)
		}
	}
}

// registration returns the blobs of what a cluster's own Application syncs besides the addons' Applications.
func registration(in *hydrated.Tree, cluster string) []string {
	var blobs []string
	for _, file := range in.Files(tree.Apps(cluster)) {
		if !file.Generated {
			blobs = append(blobs, file.Blob.String())
		}
	}
	return blobs
}

func addressOf(application *hydrated.File) model.Destination {
	address := argo.ReadDestination(application.Body)
	address.Namespace = ""
	return address
}

// isUnknownTo reports whether an Application, which may be nil, has an address that no addon has in another tree.
func (s *split) isUnknownTo(other *hydrated.Tree, application *hydrated.File) bool {
	return application != nil && !other.Any(tree.Apps(s.cluster), func(file *hydrated.File) bool {
		return file.Generated && addressOf(file) == addressOf(application)
	})
}

func (s *split) refuseWithoutCluster(addon, why string) {
	s.report(ruleid.Dependency, model.Error, s.place(addon),
		fmt.Sprintf("addon %s cannot be published without cluster %s itself: %s", addon, s.cluster, why),
		fmt.Sprintf("publish all of it, with --cluster %s and no --addon", s.cluster))
}

func (s *split) refuseWithoutAddon(addon, why string) {
	s.report(ruleid.Dependency, model.Error, s.place(""),
		fmt.Sprintf("cluster %s cannot be published without addon %s: %s", s.cluster, addon, why),
		fmt.Sprintf("%s is held: release it, or hold all of %s", addon, s.cluster))
}
