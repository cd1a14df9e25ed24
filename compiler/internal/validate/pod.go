package validate

import (
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
)

func checkPodTemplate(p place, template *corev1.PodTemplateSpec) {
	checkTemplateMetadata(p, template)
	checkPodSpec(p.child("spec"), &template.Spec)
}

func checkTemplateMetadata(p place, template *corev1.PodTemplateSpec) {
	checkLabels(p.child("metadata", "labels"), template.Labels)
	checkAnnotations(p.child("metadata", "annotations"), template.Annotations)
}

// checkPodSpec takes the names of a StatefulSet's claim templates, which are volumes too.
func checkPodSpec(p place, spec *corev1.PodSpec, claims ...string) {
	volumes := checkVolumes(p, spec.Volumes, claims)
	names := nameSet{}
	p.child("containers").require(len(spec.Containers) > 0)
	for i := range spec.Containers {
		checkContainer(p.item("containers", i), &spec.Containers[i], names, volumes)
	}
	for i := range spec.InitContainers {
		checkContainer(p.item("initContainers", i), &spec.InitContainers[i], names, volumes)
		checkInitContainer(p.item("initContainers", i), &spec.InitContainers[i])
	}
	p.child("ephemeralContainers").forbid(len(spec.EphemeralContainers) > 0, "in a manifest")
	checkHostPorts(p, spec)
	checkPodDNS(p, spec)
	checkPodSecurity(p.child("securityContext"), spec.SecurityContext)
	checkScheduling(p, spec)

	// A controller allows fewer policies, and may have reported this field already.
	if at := p.child("restartPolicy"); !at.hasProblem() {
		defaultOr(at, spec.RestartPolicy, "Always", "OnFailure", "Never")
	}
	between(p.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1, math.MaxInt32)
	if spec.ServiceAccountName != "" {
		p.child("serviceAccountName").matches(dnsName, spec.ServiceAccountName)
	} else {
		p.child("serviceAccount").optional(dnsName, spec.DeprecatedServiceAccount)
	}
	if spec.RuntimeClassName != nil {
		p.child("runtimeClassName").matches(dnsName, *spec.RuntimeClassName)
	}
	if spec.OS != nil {
		oneOf(p.child("os", "name"), spec.OS.Name, "linux", "windows")
	}
	p.child("shareProcessNamespace").forbid(spec.HostPID && isTrue(spec.ShareProcessNamespace), "together with hostPID")
	for i, gate := range spec.ReadinessGates {
		p.item("readinessGates", i).child("conditionType").required(qualifiedName, string(gate.ConditionType))
	}
}

func isTrue(value *bool) bool { return value != nil && *value }

func checkHostPorts(p place, spec *corev1.PodSpec) {
	taken := nameSet{}
	for i, container := range spec.Containers {
		for j, port := range container.Ports {
			if port.HostPort == 0 {
				continue
			}
			at := p.item("containers", i).item("ports", j).child("hostPort")
			taken.add(at, fmt.Sprintf("%s:%d/%s", port.HostIP, port.HostPort, protocolOf(port.Protocol)))
			if spec.HostNetwork && port.HostPort != port.ContainerPort {
				at.fail("must equal containerPort when hostNetwork is true")
			}
		}
	}
}

func checkPodDNS(p place, spec *corev1.PodSpec) {
	p.child("hostname").optional(dnsLabel, spec.Hostname)
	p.child("subdomain").optional(dnsLabel, spec.Subdomain)
	defaultOr(p.child("dnsPolicy"), spec.DNSPolicy, "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	if spec.DNSPolicy == corev1.DNSNone && (spec.DNSConfig == nil || len(spec.DNSConfig.Nameservers) == 0) {
		p.child("dnsConfig", "nameservers").fail("is required when dnsPolicy is None")
	}
	if config := spec.DNSConfig; config != nil {
		at := p.child("dnsConfig")
		if len(config.Nameservers) > 3 {
			at.child("nameservers").fail("must have at most 3 items")
		}
		for i, server := range config.Nameservers {
			at.item("nameservers", i).ip(server)
		}
		for i, option := range config.Options {
			at.item("options", i).child("name").require(option.Name != "")
		}
	}
	for i, alias := range spec.HostAliases {
		p.item("hostAliases", i).child("ip").ip(alias.IP)
		for j, name := range alias.Hostnames {
			p.item("hostAliases", i).item("hostnames", j).matches(dnsName, name)
		}
	}
}

func checkPodSecurity(p place, security *corev1.PodSecurityContext) {
	if security == nil {
		return
	}
	checkID(p.child("runAsUser"), security.RunAsUser)
	checkID(p.child("runAsGroup"), security.RunAsGroup)
	checkID(p.child("fsGroup"), security.FSGroup)
	for i, group := range security.SupplementalGroups {
		checkID(p.item("supplementalGroups", i), &group)
	}
	unsetOr(p.child("fsGroupChangePolicy"), security.FSGroupChangePolicy, "OnRootMismatch", "Always")
	names := nameSet{}
	for i, sysctl := range security.Sysctls {
		if at := p.item("sysctls", i).child("name"); at.required(sysctlName, sysctl.Name) {
			names.add(at, sysctl.Name)
		}
	}
	checkProfiles(p, security.SeccompProfile, security.AppArmorProfile)
}

func checkContainerSecurity(p place, security *corev1.SecurityContext) {
	if security == nil {
		return
	}
	checkID(p.child("runAsUser"), security.RunAsUser)
	checkID(p.child("runAsGroup"), security.RunAsGroup)
	checkProfiles(p, security.SeccompProfile, security.AppArmorProfile)
	if escalate := security.AllowPrivilegeEscalation; escalate != nil && !*escalate && isTrue(security.Privileged) {
		p.child("allowPrivilegeEscalation").fail("cannot be false when privileged is true")
	}
}

func checkID(p place, id *int64) { between(p, id, 0, math.MaxInt32) }

func checkProfiles(p place, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil {
		checkProfile(p.child("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
	}
	if appArmor != nil {
		checkProfile(p.child("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

func checkProfile(p place, profileType string, localhostProfile *string) {
	oneOf(p.child("type"), profileType, "RuntimeDefault", "Localhost", "Unconfined")
	if profileType == "Localhost" {
		p.child("localhostProfile").require(localhostProfile != nil)
	} else {
		p.child("localhostProfile").forbid(localhostProfile != nil, "unless the type is Localhost")
	}
}
