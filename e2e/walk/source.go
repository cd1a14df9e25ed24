package walk

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A short backoff keeps the steps quick in which one Application has to wait for another.
const sourceHeader = `package fleet

fleet: {repo: %q, out: null}
fleet: application: spec: syncPolicy: retry: backoff: {duration: "2s", maxDuration: "10s"}
projects: wide: {
	destinations: [{name: "*", namespace: "*"}]
	clusterResourceWhitelist: [{group: "*", kind: "*"}]
}
`

// kind is one of those that the walk deploys.
type kind struct {
	group string
	// body is CUE for all but the metadata. It can read _name and _generation.
	body string
}

const podTemplate = `
		selector: matchLabels: {app: _name, generation: "\(_generation)"}
		template: metadata: labels: selector.matchLabels
		template: spec: containers: [{name: "main", image: "registry.example.com/app:1"}]`

var kinds = map[string]kind{
	"ConfigMap":   {"", `immutable: true, data: generation: "\(_generation)"`},
	"Namespace":   {"", ``},
	"Service":     {"", `spec: ports: [{port: 80}]`},
	"Deployment":  {"apps", `spec: {` + podTemplate + `}`},
	"StatefulSet": {"apps", `spec: {` + podTemplate + `}`},
	// A claim that did not name its volume would fail every sync under Replace=true. TestChanges has that case.
	"PersistentVolumeClaim": {"", `spec: {
		volumeName: _name
		accessModes: ["ReadWriteOnce"]
		storageClassName: "class-\(_generation)"
		resources: requests: storage: "1Gi"}`},
	"PriorityClass": {"scheduling.k8s.io", `value: 1000 + _generation`},
	"RoleBinding": {"rbac.authorization.k8s.io", `
		roleRef: {apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "role-\(_generation)"}
		subjects: [{apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: "team"}]`},
}

// Source returns the text of fleet.cue.
func (f Fleet) Source(repo string) string {
	var text strings.Builder
	fmt.Fprintf(&text, sourceHeader, repo)
	for _, hub := range Hubs {
		fmt.Fprintf(&text, "clusters: %s: kubernetes: \"1.34\"\n", hub)
	}
	for _, name := range slices.Sorted(maps.Keys(f.spokes)) {
		fmt.Fprintf(&text, "clusters: %s: {kubernetes: \"1.34\", hub: %q}\n", name, f.spokes[name].hub)
		if f.spokes[name].orphan {
			fmt.Fprintf(&text, "clusters: %s: onRemove: \"orphan\"\n", name)
		}
	}

	written := map[string]bool{wideProject: true}
	for _, a := range f.addons {
		a.write(&text)
		if !written[a.project] {
			f.rightsOf(a.project).write(&text, a.project)
			written[a.project] = true
		}
	}
	return text.String()
}

func (r rights) write(text *strings.Builder, project string) {
	var destinations, namespaced, clusterScoped string
	for _, namespace := range r.namespaces {
		destinations += fmt.Sprintf(`{name: "*", namespace: %q},`, namespace)
	}
	for _, name := range r.kinds {
		entry := fmt.Sprintf(`{group: %q, kind: %q},`, kinds[name].group, name)
		if (object{kind: name}).isNamespaced() {
			namespaced += entry
		} else {
			clusterScoped += entry
		}
	}
	fmt.Fprintf(text, "projects: %q: destinations: [%s]\n", project, destinations)
	fmt.Fprintf(text, "projects: %q: namespaceResourceWhitelist: [%s]\n", project, namespaced)
	fmt.Fprintf(text, "projects: %q: clusterResourceWhitelist: [%s]\n", project, clusterScoped)
}

func (a addon) write(text *strings.Builder) {
	for _, cluster := range a.clusters {
		placement := fmt.Sprintf("clusters: %s: addons: %q", cluster, a.name)
		fmt.Fprintf(text, "%s: enabled: true\n", placement)
		if a.application != a.name {
			fmt.Fprintf(text, "%s: application: metadata: name: \"%s-%s\"\n", placement, cluster, a.application)
		}
	}

	fmt.Fprintf(text, "addons: %q: {\n", a.name)
	fmt.Fprintf(text, "\tproject: %q, namespace: %q, resources: {}\n", a.project, a.namespace)
	if a.orphan {
		text.WriteString("\tonRemove: \"orphan\"\n")
	}
	if a.syncOption != "" {
		fmt.Fprintf(text, "\tapplication: spec: syncPolicy: syncOptions: [%q]\n", a.syncOption)
	}
	if a.noPrune {
		text.WriteString("\tapplication: spec: syncPolicy: automated: prune: false\n")
	}
	for _, o := range a.objects {
		o.write(text)
	}
	text.WriteString("}\n")
}

func (o object) write(text *strings.Builder) {
	apiVersion := strings.TrimPrefix(kinds[o.kind].group+"/v1", "/")
	fmt.Fprintf(text, "\tresources: %q: {\n\t\t_name: %[1]q, _generation: %d\n", o.name, o.generation)
	fmt.Fprintf(text, "\t\tapiVersion: %q, kind: %q\n", apiVersion, o.kind)
	fmt.Fprintf(text, "\t\tmetadata: {name: _name, labels: revision: \"%d\"}\n", o.revision)
	if o.namespace != "" {
		fmt.Fprintf(text, "\t\tmetadata: namespace: %q\n", o.namespace)
	}
	if o.syncOptions != "" {
		fmt.Fprintf(text, "\t\tmetadata: annotations: \"argocd.argoproj.io/sync-options\": %q\n", o.syncOptions)
	}
	fmt.Fprintf(text, "\t\t%s\n\t}\n", kinds[o.kind].body)
}
