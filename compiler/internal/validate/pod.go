package validate

import (
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
)

func checkPodTemplate(p place, template *corev1.PodTemplateSpec) {
	checkTemplateMetadata(p, template)
	checkPodSpec(p.at("spec"), &template.Spec)
}

func checkTemplateMetadata(p place, template *corev1.PodTemplateSpec) {
	checkLabels(p.at("metadata", "labels"), template.Labels)
	checkAnnotations(p.at("metadata", "annotations"), template.Annotations)
}

// checkPodSpec takes the names of a StatefulSet's claim templates, which are volumes too.
func checkPodSpec(p place, spec *corev1.PodSpec, claims ...string) {
	volumes, names := checkVolumes(p, spec.Volumes, claims), seen{}
	p.at("containers").require(len(spec.Containers) > 0)
	for i := range spec.Containers {
		checkContainer(p.item("containers", i), &spec.Containers[i], names, volumes)
	}
	for i := range spec.InitContainers {
		checkContainer(p.item("initContainers", i), &spec.InitContainers[i], names, volumes)
		checkInitContainer(p.item("initContainers", i), &spec.InitContainers[i])
	}
	p.at("ephemeralContainers").forbid(len(spec.EphemeralContainers) > 0, "in a manifest")
	checkHostPorts(p, spec)
	checkPodDNS(p, spec)
	checkPodSecurity(p.at("securityContext"), spec.SecurityContext)
	checkScheduling(p, spec)

	// A controller, which allows fewer, may have spoken already.
	if at := p.at("restartPolicy"); !at.hasProblem() {
		defaultOr(at, spec.RestartPolicy, "Always", "OnFailure", "Never")
	}
	between(p.at("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1, math.MaxInt32)
	if spec.ServiceAccountName != "" {
		p.at("serviceAccountName").matches(dnsName, spec.ServiceAccountName)
	} else {
		p.at("serviceAccount").optional(dnsName, spec.DeprecatedServiceAccount)
	}
	if spec.RuntimeClassName != nil {
		p.at("runtimeClassName").matches(dnsName, *spec.RuntimeClassName)
	}
	if spec.OS != nil {
		oneOf(p.at("os", "name"), spec.OS.Name, "linux", "windows")
	}
	p.at("shareProcessNamespace").forbid(spec.HostPID && isTrue(spec.ShareProcessNamespace), "together with hostPID")
	for i, gate := range spec.ReadinessGates {
		p.item("readinessGates", i).at("conditionType").required(qualifiedName, string(gate.ConditionType))
	}
}

func isTrue(value *bool) bool { return value != nil && *value }

func checkHostPorts(p place, spec *corev1.PodSpec) {
	taken := seen{}
	for i, container := range spec.Containers {
		for j, port := range container.Ports {
			if port.HostPort == 0 {
				continue
			}
			at := p.item("containers", i).item("ports", j).at("hostPort")
			taken.add(at, fmt.Sprintf("%s:%d/%s", port.HostIP, port.HostPort, protocolOf(port.Protocol)))
			if spec.HostNetwork && port.HostPort != port.ContainerPort {
				at.fail("must equal containerPort when hostNetwork is true")
			}
		}
	}
}

func checkPodDNS(p place, spec *corev1.PodSpec) {
	p.at("hostname").optional(dnsLabel, spec.Hostname)
	p.at("subdomain").optional(dnsLabel, spec.Subdomain)
	defaultOr(p.at("dnsPolicy"), spec.DNSPolicy, "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	if spec.DNSPolicy == corev1.DNSNone && (spec.DNSConfig == nil || len(spec.DNSConfig.Nameservers) == 0) {
		p.at("dnsConfig", "nameservers").fail("is required when dnsPolicy is None")
	}
	if config, at := spec.DNSConfig, p.at("dnsConfig"); config != nil {
		if len(config.Nameservers) > 3 {
			at.at("nameservers").fail("must have at most 3 items")
		}
		for i, server := range config.Nameservers {
			at.item("nameservers", i).ip(server)
		}
		for i, option := range config.Options {
			at.item("options", i).at("name").require(option.Name != "")
		}
	}
	for i, alias := range spec.HostAliases {
		p.item("hostAliases", i).at("ip").ip(alias.IP)
		for j, name := range alias.Hostnames {
			p.item("hostAliases", i).item("hostnames", j).matches(dnsName, name)
		}
	}
}

func checkPodSecurity(p place, security *corev1.PodSecurityContext) {
	if security == nil {
		return
	}
	checkID(p.at("runAsUser"), security.RunAsUser)
	checkID(p.at("runAsGroup"), security.RunAsGroup)
	checkID(p.at("fsGroup"), security.FSGroup)
	for i, group := range security.SupplementalGroups {
		checkID(p.item("supplementalGroups", i), &group)
	}
	unsetOr(p.at("fsGroupChangePolicy"), security.FSGroupChangePolicy, "OnRootMismatch", "Always")
	names := seen{}
	for i, sysctl := range security.Sysctls {
		if at := p.item("sysctls", i).at("name"); at.required(sysctlName, sysctl.Name) {
			names.add(at, sysctl.Name)
		}
	}
	checkProfiles(p, security.SeccompProfile, security.AppArmorProfile)
}

func checkContainerSecurity(p place, security *corev1.SecurityContext) {
	if security == nil {
		return
	}
	checkID(p.at("runAsUser"), security.RunAsUser)
	checkID(p.at("runAsGroup"), security.RunAsGroup)
	checkProfiles(p, security.SeccompProfile, security.AppArmorProfile)
	if escalate := security.AllowPrivilegeEscalation; escalate != nil && !*escalate && isTrue(security.Privileged) {
		p.at("allowPrivilegeEscalation").fail("cannot be false when privileged is true")
	}
}

func checkID(p place, id *int64) { between(p, id, 0, math.MaxInt32) }

func checkProfiles(p place, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil {
		checkProfile(p.at("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
	}
	if appArmor != nil {
		checkProfile(p.at("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

func checkProfile(p place, profileType string, localhostProfile *string) {
	oneOf(p.at("type"), profileType, "RuntimeDefault", "Localhost", "Unconfined")
	if profileType == "Localhost" {
		p.at("localhostProfile").require(localhostProfile != nil)
	} else {
		p.at("localhostProfile").forbid(localhostProfile != nil, "unless the type is Localhost")
	}
}
