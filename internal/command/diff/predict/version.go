package predict

import (
	"cmp"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// honours reports whether an Application's Argo CD is known to heed Prune=false or Delete=false.
// On an object they have always counted. On a whole Application they count from 3.4.
func (m *simulation) honours(s *spec, onApplication bool) bool {
	if !onApplication {
		return true
	}
	version := m.versionOf(s.hub)
	return version.IsKnown() && !version.IsBefore(argo.KeepOptionsSince)
}

func (m *simulation) whyIgnored(s *spec) Reason {
	if !m.versionOf(s.hub).IsKnown() {
		return OptionUncertain
	}
	return OptionIgnored
}

// versionOf returns the version of Argo CD that a hub states, or else the one that is published to it.
func (m *simulation) versionOf(hub string) argo.Version {
	if _, isRead := m.hubVersions[hub]; !isRead {
		m.hubVersions[hub] = cmp.Or(argo.ParseVersion(m.Versions[hub]), m.publishedVersion(hub))
	}
	return m.hubVersions[hub]
}

func (m *simulation) publishedVersion(hub string) argo.Version {
	for _, kind := range []string{"StatefulSet", "Deployment"} {
		for file := range m.Published.OfKind(hub, "apps", kind) {
			if workload, err := manifest.New(file.Body); err == nil && argo.IsController(workload) {
				return argo.ControllerVersion(workload)
			}
		}
	}
	return argo.Version{}
}
