package rules

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

var clusterAdmin = rule{
	id: "cluster-admin", severity: model.Warning,
	summary: "A binding to `cluster-admin`",
	doc:     "Whoever takes over that subject owns the cluster, or with a RoleBinding the namespace. Bind a role with the rights that it needs, or ignore the finding with the reason.",
	run: func(p *Pass) {
		p.eachObject(func(object *model.Object) []finding {
			if object.Kind != "ClusterRoleBinding" && object.Kind != "RoleBinding" || object.Group() != "rbac.authorization.k8s.io" {
				return nil
			}
			if role := manifest.StringMap(object.Body(), "roleRef"); role["kind"] != "ClusterRole" || role["name"] != "cluster-admin" {
				return nil
			}
			return []finding{{path: model.Path{"roleRef", "name"}, message: object.String() + " grants cluster-admin", hint: "bind a role with only the rights that its subjects need"}}
		})
	},
}
