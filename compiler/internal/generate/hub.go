package generate

import (
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// Hub is a cluster that runs Argo CD, with what that Argo CD supports.
type Hub struct {
	name  string
	retry retry
}

// NewHub describes a hub that has the kinds in table.
func NewHub(name string, table *kinds.Table) Hub {
	hub := Hub{name: name}
	hub.retry = retry{Limit: -1, Refresh: true, Backoff: backoff{Duration: "10s", Factor: 2, MaxDuration: "3m"}}
	// Argo CD before 3.2 has no retry.refresh. The API server refuses the field, and
	// without it an endless retry would never pick up the commit that fixes the sync.
	if lacksRetryRefresh(table) {
		hub.retry.Limit = 5
		hub.retry.Refresh = false
	}
	return hub
}

func lacksRetryRefresh(table *kinds.Table) bool {
	custom, _ := table.Lookup(argo.Group, "Application")
	if custom.CRD == nil {
		return false
	}
	schema := manifest.Map(custom.CRD.Object.Body(), "spec", "versions", "0", "schema", "openAPIV3Schema")
	fields := manifest.Map(schema, "properties", "spec", "properties", "syncPolicy", "properties", "retry", "properties")
	return fields != nil && fields["refresh"] == nil
}
