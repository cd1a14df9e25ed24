package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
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
	// isNamespaced is set when each namespace has one.
	isNamespaced bool
}

// reservers lists the kinds that take such things. To support another, add its line.
var reservers = map[kube.GroupKind]func(*model.Object) []reservation{
	{Kind: "Service"}:                                      serviceReservations,
	{Group: "apps", Kind: "DaemonSet"}:                     hostPorts,
	{Group: "cert-manager.io", Kind: "Certificate"}:        certificateSecret,
	{Group: "external-secrets.io", Kind: "ExternalSecret"}: externalSecretTarget,
	{Group: "networking.k8s.io", Kind: "Ingress"}:          nginxRoutes,

	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}: scaledWorkload,
	{Group: "bitnami.com", Kind: "SealedSecret"}:            sealedSecretTarget,
	{Group: "keda.sh", Kind: "ScaledObject"}:                scaledWorkload,

	{Kind: "PersistentVolumeClaim"}:                     namedVolume,
	{Group: "networking.k8s.io", Kind: "IngressClass"}:  defaultClass("ingressclass.kubernetes.io/is-default-class"),
	{Group: "scheduling.k8s.io", Kind: "PriorityClass"}: defaultPriority,
	{Group: "storage.k8s.io", Kind: "StorageClass"}:     defaultClass(defaultStorageAnnotation),
}

const defaultStorageAnnotation = "storageclass.kubernetes.io/is-default-class"

func checkClashes(p clusterPass) {
	type key struct{ namespace, what string }
	type holding struct {
		item deployment.Item
		path model.Path
	}
	holders := map[key]holding{}
	for i, item := range p.Items {
		reserve := reservers[kube.KindOf(item.Object)]
		if reserve == nil || !item.IsTracked() {
			continue
		}
		if _, isCopy := p.EarlierCopy(i); isCopy {
			continue
		}
		reservations := p.checker.reservations.Get(item.Digest, func() []reservation { return reserve(item.Object) })
		for _, each := range reservations {
			taken := key{what: each.what}
			if each.isNamespaced {
				taken.namespace = item.LiveNamespace()
			}
			holder, isTaken := holders[taken]
			if !isTaken || holder.item.Object == item.Object && holder.item.Application == item.Application {
				holders[taken] = holding{item, each.path}
				continue
			}
			p.report(item, finding{
				severity: model.Warning,
				path:     each.path,
				message:  sayf("%s and %s both take %s, so %s", holder.item, item, each.what, each.outcome),
				hint:     "change it in one of them",
				notes:    noteAt(holder.item, "the other one", holder.path...),
			})
			break
		}
	}
}

const secondIsRefused = "the API server refuses the second"

func serviceReservations(service *model.Object) []reservation {
	var all []reservation
	for _, pattern := range []string{"spec.ports.*.nodePort", "spec.healthCheckNodePort"} {
		for path, value := range manifest.Matches(service.Body(), pattern) {
			if port, _ := value.(int64); port > 0 {
				all = append(all, reservation{fmt.Sprintf("node port %d", port), path, secondIsRefused, false})
			}
		}
	}
	if address := manifest.String(service.Body(), "spec", "clusterIP"); address != "" && address != "None" {
		path := model.Path{"spec", "clusterIP"}
		all = append(all, reservation{"the cluster IP " + address, path, secondIsRefused, false})
	}
	return append(all, balancedPorts(service)...)
}

// balancedPorts returns the ports of a fixed address. Some load balancers let Services share the address itself.
func balancedPorts(service *model.Object) []reservation {
	path := model.Path{"spec", "loadBalancerIP"}
	address := manifest.String(service.Body(), path...)
	ip := net.ParseIP(address)
	// With 0.0.0.0, kube-vip asks DHCP for an address.
	if ip == nil || ip.IsUnspecified() || manifest.String(service.Body(), "spec", "type") != "LoadBalancer" {
		return nil
	}
	var all []reservation
	for _, port := range manifest.List(service.Body(), "spec", "ports") {
		protocol := cmp.Or(manifest.String(port, "protocol"), "TCP")
		what := fmt.Sprintf("port %v/%s of %s", manifest.Get(port, "port"), protocol, address)
		all = append(all, reservation{what, path, "one of them gets no address", false})
	}
	return all
}

func scaledWorkload(object *model.Object) []reservation {
	autoscaler, _ := kube.ReadAutoscaler(object)
	if autoscaler.TargetName == "" || object.Annotations["scaledobject.keda.sh/transfer-hpa-ownership"] == "true" {
		return nil
	}
	what := "control of " + autoscaler.TargetKind.Kind + "/" + autoscaler.TargetName
	return []reservation{{what, model.Path{"spec", "scaleTargetRef"}, "its scaling stops or goes to and fro", true}}
}

func sealedSecretTarget(sealed *model.Object) []reservation {
	if bytes.Contains(sealed.JSON, []byte("sealedsecrets.bitnami.com/patch")) {
		return nil
	}
	return writtenSecret(sealed.Name, model.Path{"metadata", "name"})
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
					all = append(all, reservation{what, path, "the pods of one stay Pending", false})
				}
			}
		}
	}
	return all
}

// nginxRoutes returns the hosts and paths of an Ingress for NGINX. Other controllers merge or rank them.
func nginxRoutes(ingress *model.Object) []reservation {
	body := ingress.Body()
	class := manifest.String(body, "spec", "ingressClassName")
	class = cmp.Or(class, ingress.Annotations["kubernetes.io/ingress.class"])
	isCanary := ingress.Annotations["nginx.ingress.kubernetes.io/canary"] == "true"
	if !strings.Contains(class, "nginx") || isCanary || ingress.Annotations["nginx.org/mergeable-ingress-type"] != "" {
		return nil
	}
	var all []reservation
	for path, route := range manifest.Matches(body, "spec.rules.*.http.paths.*") {
		rule := manifest.Get(body, path[:3]...)
		address := manifest.String(rule, "host") + cmp.Or(manifest.String(route, "path"), "/")
		if manifest.String(route, "pathType") == "Exact" {
			address = "exactly " + address
		}
		all = append(all, reservation{address + " in class " + class, path, "NGINX serves only one of them", false})
	}
	return all
}

func namedVolume(claim *model.Object) []reservation {
	path := model.Path{"spec", "volumeName"}
	if name := manifest.String(claim.Body(), path...); name != "" {
		return []reservation{{"PersistentVolume/" + name, path, "one of them stays Pending", false}}
	}
	return nil
}

func defaultClass(annotation string) func(*model.Object) []reservation {
	return func(class *model.Object) []reservation {
		if class.Annotations[annotation] != "true" {
			return nil
		}
		path := model.Path{"metadata", "annotations", annotation}
		return []reservation{{"the place of the default " + class.Kind, path, "the newer one wins", false}}
	}
}

func defaultPriority(class *model.Object) []reservation {
	if class.Body()["globalDefault"] != true {
		return nil
	}
	path := model.Path{"globalDefault"}
	return []reservation{{"the place of the default PriorityClass", path, secondIsRefused, false}}
}

func certificateSecret(certificate *model.Object) []reservation {
	path := model.Path{"spec", "secretName"}
	return writtenSecret(manifest.String(certificate.Body(), path...), path)
}

func externalSecretTarget(external *model.Object) []reservation {
	target := manifest.Map(external.Body(), "spec", "target")
	if cmp.Or(manifest.String(target, "creationPolicy"), "Owner") != "Owner" {
		return nil
	}
	name := cmp.Or(manifest.String(target, "name"), external.Name)
	return writtenSecret(name, model.Path{"spec", "target", "name"})
}

func writtenSecret(name string, path model.Path) []reservation {
	if name == "" {
		return nil
	}
	return []reservation{{"Secret/" + name, path, "only one of them can keep it", true}}
}
