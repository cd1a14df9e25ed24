package generate

import (
	"github.com/Masterminds/semver/v3"

	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// Hub is a cluster that runs Argo CD, with what that Argo CD supports.
type Hub struct {
	name  string
	retry retry
}

// NewHub describes a hub that has the kinds in table. version is the one that it states for Argo CD, or empty.
func NewHub(name, version string, table *kinds.Table) Hub {
	hub := Hub{name: name}
	hub.retry = retry{Limit: -1, Refresh: true, Backoff: backoff{Duration: "10s", Factor: 2, MaxDuration: "3m"}}
	// Argo CD before 3.2 has no retry.refresh. The API server refuses the field, and
	// without it an endless retry would never pick up the commit that fixes the sync.
	if lacksRetryRefresh(version, table) {
		hub.retry.Limit = 5
		hub.retry.Refresh = false
	}
	return hub
}

func lacksRetryRefresh(version string, table *kinds.Table) bool {
	if stated, err := semver.NewVersion(version); err == nil {
		return stated.LessThan(semver.New(3, 2, 0, "", ""))
	}
	custom, _ := table.Lookup(argo.Group, "Application")
	if custom.CRD == nil {
		return false
	}
	schema := manifest.Map(custom.CRD.Object.Body(), "spec", "versions", "0", "schema", "openAPIV3Schema")
	syncPolicy := manifest.Map(schema, "properties", "spec", "properties", "syncPolicy")
	fields := manifest.Map(syncPolicy, "properties", "retry", "properties")
	return fields != nil && fields["refresh"] == nil
}
