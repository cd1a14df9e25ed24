// Package argo knows what Argo CD does with what it is given: how it reads an
// Application, matches a project, and treats hooks, sync options and finalizers.
package argo

import "github.com/garboard/garboard/compiler/model"

const (
	// Group is the API group of Argo CD's own kinds.
	Group = "argoproj.io"
	// APIVersion is the only version in which Argo CD serves them.
	APIVersion = Group + "/v1alpha1"
	// InClusterServer is the URL at which Argo CD reaches its own cluster.
	InClusterServer = "https://kubernetes.default.svc"
	// InClusterName is that cluster's name, unless a Secret gives it another.
	InClusterName = "in-cluster"
	// DefaultNamespace is where Argo CD is taken to be when nothing names its namespace.
	DefaultNamespace = "argocd"
)

// IsOwnKind reports whether an object is an Application, ApplicationSet or AppProject.
func IsOwnKind(object *model.Object) bool {
	switch object.Kind {
	case "Application", "ApplicationSet", "AppProject":
		return object.Group() == Group
	}
	return false
}
