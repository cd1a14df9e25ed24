package validate

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func checkService(p place, spec *corev1.ServiceSpec) {
	defaultOr(p.child("type"), spec.Type, "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
	defaultOr(p.child("sessionAffinity"), spec.SessionAffinity, "None", "ClientIP")
	defaultOr(p.child("externalTrafficPolicy"), spec.ExternalTrafficPolicy, "Cluster", "Local")
	unsetOr(p.child("internalTrafficPolicy"), spec.InternalTrafficPolicy, "Cluster", "Local")
	unsetOr(p.child("ipFamilyPolicy"), spec.IPFamilyPolicy, "SingleStack", "PreferDualStack", "RequireDualStack")
	for i, family := range spec.IPFamilies {
		oneOf(p.item("ipFamilies", i), family, "IPv4", "IPv6")
	}
	for i, address := range spec.ExternalIPs {
		p.item("externalIPs", i).ip(address)
	}
	checkLabels(p.child("selector"), spec.Selector)
	checkServicePorts(p, spec)
	checkServiceType(p, spec)
}

func checkServiceType(p place, spec *corev1.ServiceSpec) {
	headless := spec.ClusterIP == corev1.ClusterIPNone ||
		len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] == corev1.ClusterIPNone
	if spec.ClusterIP != "" && !headless {
		p.child("clusterIP").ip(spec.ClusterIP)
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		p.child("externalName").required(dnsName, strings.TrimSuffix(spec.ExternalName, "."))
		p.child("clusterIP").forbid(spec.ClusterIP != "", "when the type is ExternalName")
	} else if !headless {
		p.child("ports").require(len(spec.Ports) > 0)
	}
	balanced := spec.Type == corev1.ServiceTypeLoadBalancer
	exposed := balanced || spec.Type == corev1.ServiceTypeNodePort
	if headless && exposed {
		p.child("clusterIP").fail("cannot be None when the type is %s", spec.Type)
	}
	if !exposed && len(spec.ExternalIPs) == 0 {
		p.child("externalTrafficPolicy").
			forbid(spec.ExternalTrafficPolicy != "", "unless the type is NodePort or LoadBalancer")
	}

	const when = "unless the type is LoadBalancer"
	p.child("loadBalancerSourceRanges").forbid(!balanced && len(spec.LoadBalancerSourceRanges) > 0, when)
	p.child("loadBalancerClass").forbid(!balanced && spec.LoadBalancerClass != nil, when)
	p.child("allocateLoadBalancerNodePorts").forbid(!balanced && spec.AllocateLoadBalancerNodePorts != nil, when)
	if spec.LoadBalancerClass != nil {
		p.child("loadBalancerClass").matches(qualifiedName, *spec.LoadBalancerClass)
	}
	for i, allowed := range spec.LoadBalancerSourceRanges {
		p.item("loadBalancerSourceRanges", i).cidr(strings.TrimSpace(allowed))
	}
}

func checkServicePorts(p place, spec *corev1.ServiceSpec) {
	names := nameSet{}
	numbers := nameSet{}
	for i, port := range spec.Ports {
		at := p.item("ports", i)
		if port.Name == "" && len(spec.Ports) > 1 {
			at.child("name").fail("is required when a Service has more than one port")
		}
		at.child("name").optional(dnsLabel, port.Name)
		names.add(at.child("name"), port.Name)
		at.child("port").port(port.Port)
		numbers.add(at.child("port"), fmt.Sprintf("%d/%s", port.Port, protocolOf(port.Protocol)))
		checkProtocol(at.child("protocol"), protocolOf(port.Protocol))
		if port.TargetPort != intstr.FromInt32(0) && port.TargetPort != intstr.FromString("") {
			at.child("targetPort").portOrName(port.TargetPort)
		}
		if port.AppProtocol != nil {
			at.child("appProtocol").matches(qualifiedName, *port.AppProtocol)
		}
		if port.NodePort != 0 {
			at.child("nodePort").port(port.NodePort)
			isClusterIP := spec.Type == "" || spec.Type == corev1.ServiceTypeClusterIP
			at.child("nodePort").forbid(isClusterIP, "when the type is ClusterIP")
		}
	}
}

func checkEndpoints(root place, endpoints *corev1.Endpoints) { //nolint:staticcheck // Deprecated, but still served.
	for i, subset := range endpoints.Subsets {
		p := root.item("subsets", i)
		p.child("addresses").require(len(subset.Addresses)+len(subset.NotReadyAddresses) > 0)
		for j, address := range subset.Addresses {
			p.item("addresses", j).child("ip").ip(address.IP)
		}
		for j, port := range subset.Ports {
			at := p.item("ports", j)
			at.child("name").require(port.Name != "" || len(subset.Ports) == 1)
			at.child("name").optional(dnsLabel, port.Name)
			at.child("port").port(port.Port)
			checkProtocol(at.child("protocol"), protocolOf(port.Protocol))
		}
	}
}
