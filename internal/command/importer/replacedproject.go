package importer

import (
	"fmt"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// checkReplacedProject says why a project that the fleet does not keep, such as default, refuses a placement.
// The one that replaces it gets every right in use, and so would start what never ran.
func (c *conversion) checkReplacedProject(p *placement) (problem string) {
	project, isInInput := c.projectOn(p.cluster.argoCD, p.Project)
	if !isInInput || c.mayKeep(p.Project) || project.Rights == nil {
		return ""
	}
	withRights, err := manifest.New(manifest.With(project.Body(), project.Rights, "spec"))
	if err != nil {
		return ""
	}
	policy, _ := argo.ReadPolicy(withRights) // the rights come from a policy
	refused := firstRefusal(policy, p)
	if refused == "" {
		return ""
	}
	return fmt.Sprintf("project %s does not let %s %s; %s", p.Project, p.Name, refused, c.adviceOnRefusal(p))
}

// firstRefusal names something that a placement does, and that a policy surely forbids.
func firstRefusal(policy *argo.Policy, p *placement) string {
	for _, at := range argo.SourcePaths(p.Body()) {
		url := manifest.String(manifest.Get(p.Body(), at...), "repoURL")
		if !policy.PermitsSource(url, "oci://"+url) {
			return "use its source"
		}
	}
	for _, namespace := range p.namespaces() {
		if !mayHavePermitted(policy, p.Destination, namespace) {
			return fmt.Sprintf("deploy to the namespace %q", namespace)
		}
	}
	for _, resource := range p.Resources {
		kind := argo.GroupKind{Group: resource.Group(), Kind: resource.Kind, Name: resource.Name}
		isNamespaced, isKnown := kube.Builtin(kind.Group, kind.Kind)
		isRefused := !policy.PermitsResource(kind, isNamespaced)
		if !isKnown {
			isRefused = isRefused && !policy.PermitsResource(kind, true)
		}
		if isRefused {
			return "deploy " + resource.String()
		}
	}
	return ""
}
