// Package deployment is the one model that the rules read. Both front ends
// produce it: the pipeline from a fleet, and handwritten from Argo CD files.
//
// It states facts, such as whether a cluster's kinds are all known, so that a
// rule need not ask which front end an Application came from.
package deployment

import (
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
)

// Cluster is what is known of a cluster that Applications deploy to.
type Cluster struct {
	// Name is empty when the cluster is known only by its server.
	Name   string
	Labels map[string]string
	// Address is how its hub knows it. Either of Server and Name may be unknown.
	Address model.Destination
	// Origin locates the fields of the entry that gives it that address, or is nil.
	Origin *model.Origin
	// IsHub is set for the cluster on which the Argo CD in question runs.
	IsHub bool

	// HasSecret says whether its cluster Secret is known. If so, Project is the
	// project that the Secret scopes it to, and Namespaces, if there are any, are
	// the only ones that Argo CD manages.
	HasSecret  bool
	Project    string
	Namespaces []string

	Kinds *kinds.Table
	// Described is set when the input means to say all there is about the cluster.
	// What it leaves out, such as a server or a CRD, is then absent and not just unknown.
	Described bool
	// Complete is set when it is described and everything for it could be rendered.
	Complete bool
}
