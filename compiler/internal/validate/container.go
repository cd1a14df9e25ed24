package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/garboard/garboard/internal/suggest"
)

func checkContainer(p place, container *corev1.Container, names, volumes seen) {
	p.at("name").required(dnsLabel, container.Name)
	names.add(p.at("name"), container.Name)
	p.at("image").require(container.Image != "")
	defaultOr(p.at("imagePullPolicy"), container.ImagePullPolicy, "Always", "IfNotPresent", "Never")
	defaultOr(p.at("terminationMessagePolicy"), container.TerminationMessagePolicy, "File", "FallbackToLogsOnError")
	checkContainerPorts(p, container.Ports)
	checkEnvironment(p, container)
	checkMounts(p, container, volumes)
	checkResources(p.at("resources"), &container.Resources)
	checkContainerSecurity(p.at("securityContext"), container.SecurityContext)
	checkProbe(p.at("livenessProbe"), container.LivenessProbe, true)
	checkProbe(p.at("startupProbe"), container.StartupProbe, true)
	checkProbe(p.at("readinessProbe"), container.ReadinessProbe, false)
	if hooks := container.Lifecycle; hooks != nil {
		checkHook(p.at("lifecycle", "postStart"), hooks.PostStart)
		checkHook(p.at("lifecycle", "preStop"), hooks.PreStop)
	}
}

func checkInitContainer(p place, container *corev1.Container) {
	if container.RestartPolicy != nil {
		oneOf(p.at("restartPolicy"), *container.RestartPolicy, "Always", "OnFailure", "Never")
		return
	}
	const when = "on an init container, unless its restartPolicy is Always"
	p.at("lifecycle").forbid(container.Lifecycle != nil, when)
	p.at("livenessProbe").forbid(container.LivenessProbe != nil, when)
	p.at("readinessProbe").forbid(container.ReadinessProbe != nil, when)
	p.at("startupProbe").forbid(container.StartupProbe != nil, when)
}

func checkContainerPorts(p place, ports []corev1.ContainerPort) {
	names := seen{}
	for i, port := range ports {
		at := p.item("ports", i)
		at.at("name").optional(portName, port.Name)
		names.add(at.at("name"), port.Name)
		at.at("containerPort").port(port.ContainerPort)
		if port.HostPort != 0 {
			at.at("hostPort").port(port.HostPort)
		}
		checkProtocol(at.at("protocol"), protocolOf(port.Protocol))
	}
}

func protocolOf(protocol corev1.Protocol) corev1.Protocol {
	return cmp.Or(protocol, corev1.ProtocolTCP)
}

func checkProtocol(p place, protocol corev1.Protocol) { oneOf(p, protocol, "TCP", "UDP", "SCTP") }

func checkMounts(p place, container *corev1.Container, volumes seen) {
	paths := seen{}
	for i, mount := range container.VolumeMounts {
		at := p.item("volumeMounts", i)
		if at.at("name").require(mount.Name != "") && !volumes[mount.Name] {
			correction := suggest.Correct(mount.Name, slices.Collect(maps.Keys(volumes)))
			at.at("name").failWithCorrection(correction, "the pod has no volume named %s", quote(mount.Name))
		}
		at.at("mountPath").require(mount.MountPath != "")
		paths.add(at.at("mountPath"), mount.MountPath)
		at.at("subPath").relativePath(mount.SubPath)
		at.at("subPathExpr").relativePath(mount.SubPathExpr)
		at.at("subPathExpr").forbid(mount.SubPath != "" && mount.SubPathExpr != "", "together with subPath")
		unsetOr(at.at("mountPropagation"), mount.MountPropagation, "None", "HostToContainer", "Bidirectional")
		privileged := container.SecurityContext != nil && isTrue(container.SecurityContext.Privileged)
		if mode := mount.MountPropagation; mode != nil && *mode == corev1.MountPropagationBidirectional && !privileged {
			at.at("mountPropagation").fail("can be Bidirectional only in a privileged container")
		}
	}
}

func checkResources(p place, resources *corev1.ResourceRequirements) {
	checkResourceList(p.at("limits"), resources.Limits)
	checkResourceList(p.at("requests"), resources.Requests)
	for name, request := range resources.Requests {
		at := p.at("requests", string(name))
		limit, limited := resources.Limits[name]
		// The server rounds both up to thousandths before it compares them.
		request.RoundUp(-3)
		limit.RoundUp(-3)
		switch {
		case (isExtended(name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)) && (!limited || request.Cmp(limit) != 0):
			at.fail("needs an equal limit, since this resource cannot be overcommitted")
		case limited && request.Cmp(limit) > 0:
			at.fail("%s is more than the limit of %s", &request, &limit)
		}
	}
}

func checkResourceList(p place, list corev1.ResourceList) {
	for name, quantity := range list {
		at := p.at(string(name))
		checkResourceName(at, name)
		if quantity.Sign() < 0 {
			at.fail("cannot be negative")
		} else if isExtended(name) && quantity.MilliValue()%1000 != 0 {
			at.fail("must be a whole number")
		}
	}
}

func checkResourceName(p place, name corev1.ResourceName) {
	if strings.Contains(string(name), "/") {
		p.matches(qualifiedName, string(name))
	} else if !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
		oneOf(p, name, "cpu", "memory", "ephemeral-storage")
	}
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// checkProbe checks a probe. One that restarts its container has rules of its own.
func checkProbe(p place, probe *corev1.Probe, restarts bool) {
	if probe == nil {
		return
	}
	p.exactlyOne(probe.ProbeHandler)
	checkAction(p, probe.Exec, probe.HTTPGet, probe.TCPSocket)
	if probe.GRPC != nil {
		p.at("grpc", "port").port(probe.GRPC.Port)
	}
	atLeast(p.at("initialDelaySeconds"), &probe.InitialDelaySeconds, 0)
	atLeast(p.at("timeoutSeconds"), &probe.TimeoutSeconds, 0)
	atLeast(p.at("periodSeconds"), &probe.PeriodSeconds, 0)
	atLeast(p.at("successThreshold"), &probe.SuccessThreshold, 0)
	atLeast(p.at("failureThreshold"), &probe.FailureThreshold, 0)
	atLeast(p.at("terminationGracePeriodSeconds"), probe.TerminationGracePeriodSeconds, 1)
	p.at("terminationGracePeriodSeconds").forbid(!restarts && probe.TerminationGracePeriodSeconds != nil, "on a readiness probe")
	if restarts && probe.SuccessThreshold > 1 {
		p.at("successThreshold").fail("must be 1 in a liveness or startup probe")
	}
}

func checkHook(p place, hook *corev1.LifecycleHandler) {
	if hook == nil {
		return
	}
	p.exactlyOne(*hook)
	checkAction(p, hook.Exec, hook.HTTPGet, hook.TCPSocket)
	if hook.Sleep != nil {
		atLeast(p.at("sleep", "seconds"), &hook.Sleep.Seconds, 0)
	}
}

func checkAction(p place, exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
	if exec != nil {
		p.at("exec", "command").require(len(exec.Command) > 0)
	}
	if socket != nil {
		p.at("tcpSocket", "port").portOrName(socket.Port)
	}
	if at := p.at("httpGet"); get != nil {
		at.at("port").portOrName(get.Port)
		defaultOr(at.at("scheme"), get.Scheme, "HTTP", "HTTPS")
		for i, header := range get.HTTPHeaders {
			at.item("httpHeaders", i).at("name").required(headerName, header.Name)
		}
	}
}
