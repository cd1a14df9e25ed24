package rules

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var clusterAdmin = rule{
	id:       ruleid.ClusterAdmin,
	severity: model.Warning,
	summary:  "A binding to `cluster-admin`",
	doc: "Whoever takes over that subject owns the cluster, or with a RoleBinding the namespace. " +
		"Bind a role with the rights that it needs, or ignore the finding with the reason.",
	object: checkClusterAdmin,
}

func checkClusterAdmin(object *model.Object) []finding {
	isBinding := object.Kind == "ClusterRoleBinding" || object.Kind == "RoleBinding"
	if !isBinding || object.Group() != "rbac.authorization.k8s.io" {
		return nil
	}
	role := manifest.StringMap(object.Body(), "roleRef")
	if role["kind"] != "ClusterRole" || role["name"] != "cluster-admin" {
		return nil
	}
	return []finding{{
		path:    model.Path{"roleRef", "name"},
		message: sayf("%s grants cluster-admin", object),
		hint:    "bind a role with only the rights that its subjects need",
	}}
}
