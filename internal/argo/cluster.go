package argo

import "github.com/garboard/garboard/compiler/model"

// ClusterSecret is what a cluster's Secret tells Argo CD, less the credentials.
type ClusterSecret struct {
	Name   string
	Server string
	// Project is the project that the cluster is scoped to, if any.
	Project string
	// Namespaces, if there are any, are the only ones that Argo CD manages there.
	Namespaces  []string
	Labels      map[string]string
	Annotations map[string]string
	Origin      model.Origin
}
