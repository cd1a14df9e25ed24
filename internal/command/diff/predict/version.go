package predict

import (
	"strings"

	"github.com/Masterminds/semver/v3"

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
	return version != nil && (version.Major() > 3 || version.Major() == 3 && version.Minor() >= 4)
}

func (m *simulation) whyIgnored(s *spec) Reason {
	if m.versionOf(s.hub) == nil {
		return OptionUncertain
	}
	return OptionIgnored
}

// versionOf returns the version of Argo CD that a hub states, or else the one that is published to it, or nil.
func (m *simulation) versionOf(hub string) *semver.Version {
	if _, known := m.hubVersions[hub]; !known {
		text := m.Versions[hub]
		if text == "" {
			text = m.controllerTag(hub)
		}
		m.hubVersions[hub], _ = semver.NewVersion(text)
	}
	return m.hubVersions[hub]
}

// controllerTag returns the tag of the image that runs a hub's application controller, or "".
func (m *simulation) controllerTag(hub string) string {
	for _, kind := range []string{"StatefulSet", "Deployment"} {
		for file := range m.Published.OfKind(hub, "apps", kind) {
			workload, err := manifest.New(file.Body)
			if err != nil || !argo.IsController(workload) {
				continue
			}
			image := file.Text("spec", "template", "spec", "containers", "0", "image")
			image, _, _ = strings.Cut(image, "@")
			return image[strings.LastIndex(image, ":")+1:]
		}
	}
	return ""
}
