package validate

import (
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	netutils "k8s.io/utils/net"
)

func checkIngress(p place, spec *networkingv1.IngressSpec) {
	if len(spec.Rules) == 0 && spec.DefaultBackend == nil && !p.hasMisspeltChild() {
		p.fail("needs rules or a defaultBackend")
	}
	if spec.IngressClassName != nil {
		p.child("ingressClassName").matches(dnsName, *spec.IngressClassName)
	}
	if spec.DefaultBackend != nil {
		checkBackend(p.child("defaultBackend"), *spec.DefaultBackend)
	}
	for i, tls := range spec.TLS {
		p.item("tls", i).child("secretName").optional(dnsName, tls.SecretName)
		for j, host := range tls.Hosts {
			checkHost(p.item("tls", i).item("hosts", j), host)
		}
	}
	for i, rule := range spec.Rules {
		at := p.item("rules", i)
		if netutils.ParseIPSloppy(rule.Host) != nil {
			at.child("host").fail("must be a DNS name, not an IP address")
		} else if rule.Host != "" {
			checkHost(at.child("host"), rule.Host)
		}
		if rule.HTTP != nil && at.child("http", "paths").require(len(rule.HTTP.Paths) > 0) {
			for j, route := range rule.HTTP.Paths {
				checkRoute(at.child("http").item("paths", j), route)
			}
		}
	}
}

func checkHost(p place, host string) {
	if strings.Contains(host, "*") {
		p.matches(wildcardName, host)
	} else {
		p.matches(dnsName, host)
	}
}

func checkRoute(p place, route networkingv1.HTTPIngressPath) {
	checkBackend(p.child("backend"), route.Backend)
	if !p.child("pathType").require(route.PathType != nil) {
		return
	}
	oneOf(p.child("pathType"), *route.PathType, "Prefix", "Exact", "ImplementationSpecific")
	literal := *route.PathType != networkingv1.PathTypeImplementationSpecific
	if (literal || route.Path != "") && !strings.HasPrefix(route.Path, "/") {
		p.child("path").fail(`must start with "/"`)
	}
	for _, sequence := range []string{"//", "/./", "/../", "%2f", "%2F"} {
		if literal && strings.Contains(route.Path, sequence) {
			p.child("path").fail("cannot contain %q", sequence)
		}
	}
}

func checkBackend(p place, backend networkingv1.IngressBackend) {
	p.exactlyOne(backend)
	if backend.Service == nil {
		return
	}
	p.child("service", "name").required(serviceNameFormat(p.version), backend.Service.Name)

	port := backend.Service.Port
	at := p.child("service", "port")
	if port.Name == "" {
		at.child("number").port(port.Number)
		return
	}
	at.child("name").matches(portName, port.Name)
	at.child("number").forbid(port.Number != 0, "together with name")
}

func checkIngressClass(p place, spec *networkingv1.IngressClassSpec) {
	domain, path, _ := strings.Cut(spec.Controller, "/")
	if at := p.child("controller"); at.require(spec.Controller != "") && (path == "" || !dnsName.allows(domain)) {
		at.fail(`must be a domain and a path, as in "example.com/ingress"`)
	}
	if spec.Parameters != nil {
		p.child("parameters", "kind").required(pathSegment, spec.Parameters.Kind)
		p.child("parameters", "name").required(pathSegment, spec.Parameters.Name)
	}
}

func checkNetworkPolicy(p place, spec *networkingv1.NetworkPolicySpec) {
	checkSelector(p.child("podSelector"), &spec.PodSelector)
	for i, direction := range spec.PolicyTypes {
		oneOf(p.item("policyTypes", i), direction, "Ingress", "Egress")
	}
	for i, rule := range spec.Ingress {
		checkPolicyPorts(p.item("ingress", i), rule.Ports)
		checkPeers(p.item("ingress", i).child("from"), rule.From)
	}
	for i, rule := range spec.Egress {
		checkPolicyPorts(p.item("egress", i), rule.Ports)
		checkPeers(p.item("egress", i).child("to"), rule.To)
	}
}

func checkPolicyPorts(p place, ports []networkingv1.NetworkPolicyPort) {
	for i, port := range ports {
		at := p.item("ports", i)
		if port.Protocol != nil {
			checkProtocol(at.child("protocol"), *port.Protocol)
		}
		if port.Port != nil {
			at.child("port").portOrName(*port.Port)
		}
		if port.Port == nil || port.Port.Type == intstr.String {
			at.child("endPort").forbid(port.EndPort != nil, "unless port is a number")
		} else {
			between(at.child("endPort"), port.EndPort, int64(port.Port.IntVal), 65535)
		}
	}
}

func checkPeers(p place, peers []networkingv1.NetworkPolicyPeer) {
	for i, peer := range peers {
		at := p.index(i)
		checkSelector(at.child("podSelector"), peer.PodSelector)
		checkSelector(at.child("namespaceSelector"), peer.NamespaceSelector)
		// The two selectors may go together; nothing else may.
		if peer.IPBlock != nil || peer.PodSelector == nil {
			at.exactlyOne(peer)
		}
		if block := peer.IPBlock; block != nil {
			at.child("ipBlock", "cidr").cidr(block.CIDR)
			for j, except := range block.Except {
				at.child("ipBlock").item("except", j).cidr(except)
			}
		}
	}
}
