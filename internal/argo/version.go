package argo

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Version is a release of Argo CD. The zero value is an unknown one.
type Version struct{ Major, Minor int }

// These are the first releases with what garboard relies on.
var (
	// AnnotationTrackingSince tracks objects by an annotation unless it is told otherwise, and no longer by a label.
	AnnotationTrackingSince = Version{3, 0}
	// StockExclusionsSince comes with an argocd-cm that excludes some kinds.
	StockExclusionsSince = Version{3, 0}
	// ComparesPreserveUnknownFieldsSince no longer ignores that field of a CRD.
	ComparesPreserveUnknownFieldsSince = Version{3, 0}
	// RetryRefreshSince has syncPolicy.retry.refresh.
	RetryRefreshSince = Version{3, 2}
	// PreDeleteSince runs PreDelete hooks, and removes their finalizers.
	PreDeleteSince = Version{3, 3}
	// KeepOptionsSince heeds the sync options Prune and Delete on a whole Application.
	KeepOptionsSince = Version{3, 4}
	// LateCommitSince syncs a commit that arrived during a sync which then failed,
	// even if the Application has manifest-generate-paths. 3.4 does from its patch 5.
	LateCommitSince = Version{3, 5}
	// Helm4Since renders every chart with Helm 4, whatever an Application's helm.version says.
	Helm4Since = Version{3, 5}
)

// ParseVersion reads a version such as "3.4" or "v3.5.1". Anything else, such as "latest", is unknown.
func ParseVersion(text string) Version {
	parsed, err := semver.NewVersion(text)
	if err != nil || !strings.Contains(text, ".") {
		return Version{}
	}
	return Version{int(parsed.Major()), int(parsed.Minor())}
}

// ControllerVersion returns the version in the image tag of an application controller.
// It is unknown for any other object.
func ControllerVersion(object *model.Object) Version {
	if !IsController(object) {
		return Version{}
	}
	image := manifest.String(object.Body(), "spec", "template", "spec", "containers", "0", "image")
	image, _, _ = strings.Cut(image, "@")
	return ParseVersion(image[strings.LastIndex(image, ":")+1:])
}

// InstalledVersion returns the version of the Argo CD that an object installs:
// an application controller, or the operator's ArgoCD. It is unknown for any other.
func InstalledVersion(object *model.Object) Version {
	if object.Kind == "ArgoCD" && object.Group() == Group {
		return ParseVersion(manifest.String(object.Body(), "spec", "version"))
	}
	return ControllerVersion(object)
}

// IsKnown reports whether the version is not the zero value.
func (v Version) IsKnown() bool { return v != Version{} }

// IsBefore reports whether the version is known, and older than another.
func (v Version) IsBefore(other Version) bool {
	return v.IsKnown() && cmp.Or(v.Major-other.Major, v.Minor-other.Minor) < 0
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }
