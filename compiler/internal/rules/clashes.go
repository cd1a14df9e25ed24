package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// This file holds the part of duplicate-object about different objects that take what only one can have.

// reservation is something of which a cluster has one, such as a node port.
type reservation struct {
	// what names it, alike for all who take it.
	what string
	path model.Path
	// outcome says what happens when two do.
	outcome string
}

// reservers lists the kinds that take such things. To support another, add its line.
var reservers = map[kube.GroupKind]func(*model.Object) []reservation{
	{Kind: "Service"}:                                      serviceReservations,
	{Group: "apps", Kind: "DaemonSet"}:                     hostPorts,
	{Group: "cert-manager.io", Kind: "Certificate"}:        certificateSecret,
	{Group: "external-secrets.io", Kind: "ExternalSecret"}: externalSecretTarget,
	{Group: "networking.k8s.io", Kind: "Ingress"}:          nginxRoutes,
}

func checkClashes(p clusterPass) {
	holders := map[string]deployment.Item{}
	for _, item := range p.Items {
		reserve := reservers[kube.KindOf(item.Object)]
		if reserve == nil || !item.IsTracked() {
			continue
		}
		for _, each := range p.checker.reservations.Get(item.Digest, func() []reservation { return reserve(item.Object) }) {
			holder, isTaken := holders[each.what]
			if !isTaken {
				holders[each.what] = item
				continue
			}
			if holder.Kind == item.Kind && holder.Namespace == item.Namespace && holder.Name == item.Name {
				continue
			}
			p.report(item, finding{
				severity: model.Warning,
				path:     each.path,
				message: sayf("%s and %s of %s both take %s, so %s",
					item, holder, holder.Application, each.what, each.outcome),
				hint:  "change it in one of them",
				notes: noteAt(holder, "the other one"),
			})
			break
		}
	}
}

func serviceReservations(service *model.Object) []reservation {
	const outcome = "the API server refuses the second"
	var all []reservation
	for _, pattern := range []string{"spec.ports.*.nodePort", "spec.healthCheckNodePort"} {
		for path, value := range manifest.Matches(service.Body(), pattern) {
			if port, _ := value.(int64); port > 0 {
				all = append(all, reservation{fmt.Sprintf("node port %d", port), path, outcome})
			}
		}
	}
	if address := manifest.String(service.Body(), "spec", "clusterIP"); address != "" && address != "None" {
		all = append(all, reservation{"the cluster IP " + address, model.Path{"spec", "clusterIP"}, outcome})
	}
	return all
}

// hostPorts returns those of a DaemonSet that runs on every Linux node.
func hostPorts(daemonSet *model.Object) []reservation {
	if !bytes.Contains(daemonSet.JSON, []byte(`"host`)) {
		return nil
	}
	var all []reservation
	for _, pod := range kube.PodTemplates(daemonSet) {
		if pod.Spec.NodeSelector["kubernetes.io/os"] == "linux" {
			delete(pod.Spec.NodeSelector, "kubernetes.io/os")
		}
		if len(pod.Spec.NodeSelector) > 0 || pod.Spec.Affinity != nil && pod.Spec.Affinity.NodeAffinity != nil {
			continue
		}
		for _, container := range containersOf(pod) {
			for i, port := range container.Ports {
				if pod.Spec.HostNetwork {
					port.HostPort = port.ContainerPort
				}
				if port.HostPort != 0 && port.HostIP == "" && !container.isInit {
					what := fmt.Sprintf("host port %d/%s", port.HostPort, cmp.Or(port.Protocol, "TCP"))
					path := container.field("ports", strconv.Itoa(i))
					all = append(all, reservation{what, path, "the pods of one stay Pending"})
				}
			}
		}
	}
	return all
}

// nginxRoutes returns the hosts and paths of an Ingress for NGINX. Other controllers merge or rank them.
func nginxRoutes(ingress *model.Object) []reservation {
	body := ingress.Body()
	class := cmp.Or(manifest.String(body, "spec", "ingressClassName"), ingress.Annotations["kubernetes.io/ingress.class"])
	isCanary := ingress.Annotations["nginx.ingress.kubernetes.io/canary"] == "true"
	if !strings.Contains(class, "nginx") || isCanary || ingress.Annotations["nginx.org/mergeable-ingress-type"] != "" {
		return nil
	}
	var all []reservation
	for path, route := range manifest.Matches(body, "spec.rules.*.http.paths.*") {
		address := manifest.String(manifest.Get(body, path[:3]...), "host") + cmp.Or(manifest.String(route, "path"), "/")
		if manifest.String(route, "pathType") == "Exact" {
			address = "exactly " + address
		}
		all = append(all, reservation{address + " in class " + class, path, "NGINX serves only one of them"})
	}
	return all
}

func certificateSecret(certificate *model.Object) []reservation {
	path := model.Path{"spec", "secretName"}
	return writtenSecret(certificate, manifest.String(certificate.Body(), path...), path)
}

func externalSecretTarget(external *model.Object) []reservation {
	target := manifest.Map(external.Body(), "spec", "target")
	if cmp.Or(manifest.String(target, "creationPolicy"), "Owner") != "Owner" {
		return nil
	}
	name := cmp.Or(manifest.String(target, "name"), external.Name)
	return writtenSecret(external, name, model.Path{"spec", "target", "name"})
}

func writtenSecret(writer *model.Object, name string, path model.Path) []reservation {
	if name == "" || writer.Namespace == "" {
		return nil
	}
	return []reservation{{"the Secret " + writer.Namespace + "/" + name, path, "only one of them can keep it"}}
}
