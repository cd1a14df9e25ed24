package hub

import (
	"fmt"
	"net/http"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

const contextVariable = "GARBOARD_CONTEXT"

// openKubeconfig never falls back on the current context, which may be any cluster.
func (a Access) openKubeconfig(hub, context, variable string) (*Hub, error) {
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(a.Getenv("KUBECONFIG"))}
	if len(rules.Precedence) == 0 {
		rules.Precedence = []string{clientcmd.RecommendedHomeFile}
	}
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, err
	}
	if context == "" {
		context, err = defaultContext(kubeconfig, hub, variable)
		if err != nil {
			return nil, err
		}
	}
	if kubeconfig.Contexts[context] == nil {
		const message = "the kubeconfig has no context %s; name one in %s, or set %s and %s"
		return nil, fmt.Errorf(message, context, variable, serverVariable, tokenVariable)
	}

	overrides := &clientcmd.ConfigOverrides{}
	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, context, overrides, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	return &Hub{
		route:  "the context " + context,
		client: &http.Client{Transport: transport, CheckRedirect: refuseRedirect},
		listURL: func(namespace string) string {
			return server.JoinPath("apis/argoproj.io/v1alpha1/namespaces", namespace, "applications").String()
		},
	}, nil
}

// defaultContext chooses as the bootstrap script does: the hub's name, or else the context that kind makes.
func defaultContext(kubeconfig *api.Config, hub, variable string) (string, error) {
	serverOf := func(name string) string {
		context := kubeconfig.Contexts[name]
		if context == nil || kubeconfig.Clusters[context.Cluster] == nil {
			return ""
		}
		return kubeconfig.Clusters[context.Cluster].Server
	}
	plain := serverOf(hub)
	inKind := serverOf("kind-" + hub)
	switch {
	case plain == "" && inKind != "":
		return "kind-" + hub, nil
	case inKind == "" || plain == inKind:
		return hub, nil
	}
	return "", fmt.Errorf("the contexts %s and kind-%[1]s are different clusters; choose one in %s", hub, variable)
}
