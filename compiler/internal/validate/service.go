package validate

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func checkService(p place, spec *corev1.ServiceSpec) {
	defaultOr(p.at("type"), spec.Type, "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
	defaultOr(p.at("sessionAffinity"), spec.SessionAffinity, "None", "ClientIP")
	defaultOr(p.at("externalTrafficPolicy"), spec.ExternalTrafficPolicy, "Cluster", "Local")
	unsetOr(p.at("internalTrafficPolicy"), spec.InternalTrafficPolicy, "Cluster", "Local")
	unsetOr(p.at("ipFamilyPolicy"), spec.IPFamilyPolicy, "SingleStack", "PreferDualStack", "RequireDualStack")
	for i, family := range spec.IPFamilies {
		oneOf(p.item("ipFamilies", i), family, "IPv4", "IPv6")
	}
	for i, address := range spec.ExternalIPs {
		p.item("externalIPs", i).ip(address)
	}
	checkLabels(p.at("selector"), spec.Selector)
	checkServicePorts(p, spec)
	checkServiceType(p, spec)
}

func checkServiceType(p place, spec *corev1.ServiceSpec) {
	headless := spec.ClusterIP == corev1.ClusterIPNone || len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] == corev1.ClusterIPNone
	if spec.ClusterIP != "" && !headless {
		p.at("clusterIP").ip(spec.ClusterIP)
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		p.at("externalName").required(dnsName, strings.TrimSuffix(spec.ExternalName, "."))
		p.at("clusterIP").forbid(spec.ClusterIP != "", "when the type is ExternalName")
	} else if !headless {
		p.at("ports").require(len(spec.Ports) > 0)
	}
	balanced := spec.Type == corev1.ServiceTypeLoadBalancer
	exposed := balanced || spec.Type == corev1.ServiceTypeNodePort
	if headless && exposed {
		p.at("clusterIP").fail("cannot be None when the type is %s", spec.Type)
	}
	p.at("externalTrafficPolicy").forbid(spec.ExternalTrafficPolicy != "" && !exposed && len(spec.ExternalIPs) == 0, "unless the type is NodePort or LoadBalancer")
	const when = "unless the type is LoadBalancer"
	p.at("loadBalancerSourceRanges").forbid(!balanced && len(spec.LoadBalancerSourceRanges) > 0, when)
	p.at("loadBalancerClass").forbid(!balanced && spec.LoadBalancerClass != nil, when)
	p.at("allocateLoadBalancerNodePorts").forbid(!balanced && spec.AllocateLoadBalancerNodePorts != nil, when)
	if spec.LoadBalancerClass != nil {
		p.at("loadBalancerClass").matches(qualifiedName, *spec.LoadBalancerClass)
	}
	for i, allowed := range spec.LoadBalancerSourceRanges {
		p.item("loadBalancerSourceRanges", i).cidr(strings.TrimSpace(allowed))
	}
}

func checkServicePorts(p place, spec *corev1.ServiceSpec) {
	names, numbers := seen{}, seen{}
	for i, port := range spec.Ports {
		at := p.item("ports", i)
		if port.Name == "" && len(spec.Ports) > 1 {
			at.at("name").fail("is required when a Service has more than one port")
		}
		at.at("name").optional(dnsLabel, port.Name)
		names.add(at.at("name"), port.Name)
		at.at("port").port(port.Port)
		numbers.add(at.at("port"), fmt.Sprintf("%d/%s", port.Port, protocolOf(port.Protocol)))
		checkProtocol(at.at("protocol"), protocolOf(port.Protocol))
		if port.TargetPort != intstr.FromInt32(0) && port.TargetPort != intstr.FromString("") {
			at.at("targetPort").portOrName(port.TargetPort)
		}
		if port.AppProtocol != nil {
			at.at("appProtocol").matches(qualifiedName, *port.AppProtocol)
		}
		if port.NodePort != 0 {
			at.at("nodePort").port(port.NodePort)
			at.at("nodePort").forbid(spec.Type == "" || spec.Type == corev1.ServiceTypeClusterIP, "when the type is ClusterIP")
		}
	}
}

func checkEndpoints(root place, endpoints *corev1.Endpoints) { //nolint:staticcheck // Deprecated, but still served.
	for i, subset := range endpoints.Subsets {
		p := root.item("subsets", i)
		p.at("addresses").require(len(subset.Addresses)+len(subset.NotReadyAddresses) > 0)
		for j, address := range subset.Addresses {
			p.item("addresses", j).at("ip").ip(address.IP)
		}
		for j, port := range subset.Ports {
			at := p.item("ports", j)
			at.at("name").require(port.Name != "" || len(subset.Ports) == 1)
			at.at("name").optional(dnsLabel, port.Name)
			at.at("port").port(port.Port)
			checkProtocol(at.at("protocol"), protocolOf(port.Protocol))
		}
	}
}
