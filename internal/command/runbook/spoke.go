package runbook

import (
	"cmp"
	"encoding/json"
	"maps"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/shell"
)

const accountNamespace = "kube-system"

// login is how a hub proves itself to a spoke.
type login int

const (
	// tokenInSecret is a service account's token, in a Secret that the script writes on the hub.
	tokenInSecret login = iota
	// tokenInStore is the same token, which an ExternalSecret brings to the hub.
	tokenInStore
	// identity is the hub's own, from AWS or an exec plugin.
	identity
)

func loginOf(spoke model.Cluster) login {
	switch {
	case spoke.Registration == nil:
		return tokenInSecret
	case spoke.Registration.Kind == "ExternalSecret":
		return tokenInStore
	}
	return identity
}

// accountName names the hub's service account on a spoke, and its role, binding, token and group.
func (p *planner) accountName(spoke model.Cluster) string {
	return "argocd-" + p.result.Fleet.Name + "-" + spoke.Name
}

// access returns the objects that let the hub into a spoke.
func (p *planner) access(spoke model.Cluster) []*model.Object {
	name := p.accountName(spoke)
	var deployed []*model.Application
	for _, application := range p.result.Applications {
		if application.Cluster == spoke.Name {
			deployed = append(deployed, application)
		}
	}

	subjects := []map[string]string{{"kind": "ServiceAccount", "name": name, "namespace": accountNamespace}}
	if loginOf(spoke) == identity {
		subjects = append(subjects, map[string]string{"apiGroup": rbacGroup, "kind": "Group", "name": name})
	}
	role := map[string]any{"rules": rules(deployed, p.respectsRBAC(spoke.Hub))}
	binding := map[string]any{
		"roleRef":  map[string]string{"apiGroup": rbacGroup, "kind": "ClusterRole", "name": name},
		"subjects": subjects,
	}
	objects := []*model.Object{
		p.newObject("v1", "ServiceAccount", metadata{Name: name, Namespace: accountNamespace}, nil),
		p.newObject(rbacGroup+"/v1", "ClusterRole", metadata{Name: name}, role),
		p.newObject(rbacGroup+"/v1", "ClusterRoleBinding", metadata{Name: name}, binding),
	}
	if loginOf(spoke) == identity {
		return objects
	}

	tokenMetadata := metadata{
		Name:        name,
		Namespace:   accountNamespace,
		Annotations: map[string]string{"kubernetes.io/service-account.name": name},
	}
	token := p.newObject("v1", "Secret", tokenMetadata, map[string]any{"type": "kubernetes.io/service-account-token"})
	return append(objects, token)
}

func (p *planner) respectsRBAC(hub string) bool {
	for _, settings := range lists.Filter(objectsOf(p.addonsOf(hub)...), isArgoSettings) {
		mode := manifest.String(settings.Body(), "data", "resource.respectRBAC")
		if mode == "normal" || mode == "strict" {
			return true
		}
	}
	return false
}

func (p *planner) bootstrapSpoke() {
	spoke := p.cluster
	p.describe("Opens the spoke %s to its hub, %s. It can be run from any folder.", spoke.Name, spoke.Hub)
	p.describe("Print and run it again when the spoke's addons gain a kind or bind another role.")
	p.describeSettings()
	p.requireAnswer(spoke.Name)

	p.step("The hub's account on %s", spoke.Name)
	p.comment("The role can write only the kinds that the fleet deploys here.")
	if !p.respectsRBAC(spoke.Hub) {
		p.comment("It can read every kind, as Argo CD must unless argocd-cm sets resource.respectRBAC.")
	}
	p.sendText("apply", spoke.Name, p.access(spoke))

	p.step("Registration with %s", spoke.Hub)
	switch loginOf(spoke) {
	case tokenInSecret:
		p.registerToken()
	case tokenInStore:
		p.explainStore()
	case identity:
		p.explainIdentity()
	}
	p.invalidateCache()
}

// invalidateCache has Argo CD connect to the spoke again, with the rights that the role has now.
func (p *planner) invalidateCache() {
	spoke := p.cluster
	p.step("The kinds that %s watches", spoke.Hub)
	p.code("if answers %s 2>/dev/null; then", contextOf(spoke.Hub))
	p.indented(func() {
		secret := registrationMetadata(spoke)
		p.call("watch_anew", contextOf(spoke.Hub), secret.Namespace, secret.Name)
	})
	p.code("else")
	p.indented(func() {
		p.say("%s does not answer. If the role has gained a kind, invalidate the cache of %s in Argo CD.",
			spoke.Hub, spoke.Name)
	})
	p.code("fi")
}

func registrationMetadata(spoke model.Cluster) metadata {
	labels := map[string]string{}
	maps.Copy(labels, spoke.Labels)
	labels[argo.SecretTypeLabel] = "cluster"
	return metadata{Name: "cluster-" + spoke.Name, Namespace: spoke.ArgoNamespace, Labels: labels}
}

func (p *planner) registerToken() {
	spoke := p.cluster
	context := contextOf(spoke.Name)

	p.comment("The fleet does not register %s, so this writes its cluster Secret. The token is never printed.",
		spoke.Name)
	p.requireAnswer(spoke.Hub)
	p.call("ensure_namespace", contextOf(spoke.Hub), spoke.ArgoNamespace)
	p.call("log_in", context, accountNamespace, p.accountName(spoke))

	server := quoteJSON(spoke.Server)
	if spoke.Server == "" {
		server = `"\"$server\""`
		p.code("server=$(server_of %s)", context)
		p.code(`say "The hub will use the address in your kubeconfig. `+
			`If it cannot reach that, set clusters.%s.server."`, spoke.Name)
	}
	secretMetadata := quoteJSON(registrationMetadata(spoke))
	p.code("write_registration %s %s %s %s", contextOf(spoke.Hub), secretMetadata, quoteJSON(spoke.Name), server)
	p.say("%s is registered with %s.", spoke.Name, spoke.Hub)
}

func quoteJSON(value any) string {
	text, _ := json.Marshal(value)
	return shell.Quote(string(text))
}

func (p *planner) explainStore() {
	spec := manifest.Map(p.cluster.Registration.Body(), "spec")
	p.say("One step is left. The hub reads its token from the key %q of the store %q.",
		manifest.String(spec, "data", "0", "remoteRef", "key"), manifest.String(spec, "secretStoreRef", "name"))
	p.say("Pipe the output of this command into that key:")
	const output = "--output=go-template='{{base64decode .data.token}}'"
	p.code(`say "  kubectl --context '$%s' --namespace %s get secret/%s %s"`,
		contextVariable(p.cluster.Name), accountNamespace, p.accountName(p.cluster), output)
}

func (p *planner) explainIdentity() {
	var config struct {
		AWS *struct{ ClusterName, RoleARN string } `json:"awsAuthConfig"`
	}
	_ = json.Unmarshal([]byte(manifest.String(p.cluster.Registration.Body(), "stringData", "config")), &config)
	group := p.accountName(p.cluster)
	p.say("The hub syncs the cluster Secret from the branch. One step is left, unless it is done:")
	if config.AWS == nil {
		p.say("put the identity that register.exec logs in as into the group %s.", group)
		return
	}
	role := cmp.Or(config.AWS.RoleARN, "ARN_OF_THE_ROLE_OF_ARGO_CD")
	p.say("  aws eks create-access-entry --cluster-name %s --principal-arn %s --kubernetes-groups %s",
		shell.Quote(config.AWS.ClusterName), shell.Quote(role), group)
}
