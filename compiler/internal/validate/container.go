package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/garboard/garboard/internal/suggest"
)

func checkContainer(p place, container *corev1.Container, names, volumes nameSet) {
	p.child("name").required(dnsLabel, container.Name)
	names.add(p.child("name"), container.Name)
	p.child("image").require(container.Image != "")
	defaultOr(p.child("imagePullPolicy"), container.ImagePullPolicy, "Always", "IfNotPresent", "Never")
	defaultOr(p.child("terminationMessagePolicy"), container.TerminationMessagePolicy, "File", "FallbackToLogsOnError")
	checkContainerPorts(p, container.Ports)
	checkEnvironment(p, container)
	checkMounts(p, container, volumes)
	checkResources(p.child("resources"), &container.Resources)
	checkContainerSecurity(p.child("securityContext"), container.SecurityContext)
	checkProbe(p.child("livenessProbe"), container.LivenessProbe, true)
	checkProbe(p.child("startupProbe"), container.StartupProbe, true)
	checkProbe(p.child("readinessProbe"), container.ReadinessProbe, false)
	if hooks := container.Lifecycle; hooks != nil {
		checkHook(p.child("lifecycle", "postStart"), hooks.PostStart)
		checkHook(p.child("lifecycle", "preStop"), hooks.PreStop)
	}
}

func checkInitContainer(p place, container *corev1.Container) {
	if container.RestartPolicy != nil {
		oneOf(p.child("restartPolicy"), *container.RestartPolicy, "Always", "OnFailure", "Never")
		return
	}
	const when = "on an init container, unless its restartPolicy is Always"
	p.child("lifecycle").forbid(container.Lifecycle != nil, when)
	p.child("livenessProbe").forbid(container.LivenessProbe != nil, when)
	p.child("readinessProbe").forbid(container.ReadinessProbe != nil, when)
	p.child("startupProbe").forbid(container.StartupProbe != nil, when)
}

func checkContainerPorts(p place, ports []corev1.ContainerPort) {
	names := nameSet{}
	for i, port := range ports {
		at := p.item("ports", i)
		at.child("name").optional(portName, port.Name)
		names.add(at.child("name"), port.Name)
		at.child("containerPort").port(port.ContainerPort)
		if port.HostPort != 0 {
			at.child("hostPort").port(port.HostPort)
		}
		checkProtocol(at.child("protocol"), protocolOf(port.Protocol))
	}
}

func protocolOf(protocol corev1.Protocol) corev1.Protocol {
	return cmp.Or(protocol, corev1.ProtocolTCP)
}

func checkProtocol(p place, protocol corev1.Protocol) { oneOf(p, protocol, "TCP", "UDP", "SCTP") }

func checkMounts(p place, container *corev1.Container, volumes nameSet) {
	paths := nameSet{}
	for i, mount := range container.VolumeMounts {
		at := p.item("volumeMounts", i)
		if at.child("name").require(mount.Name != "") && !volumes[mount.Name] {
			correction := suggest.Correct(mount.Name, slices.Collect(maps.Keys(volumes)))
			at.child("name").failWithCorrection(correction, "the pod has no volume named %s", quote(mount.Name))
		}
		at.child("mountPath").require(mount.MountPath != "")
		paths.add(at.child("mountPath"), mount.MountPath)
		at.child("subPath").relativePath(mount.SubPath)
		at.child("subPathExpr").relativePath(mount.SubPathExpr)
		at.child("subPathExpr").forbid(mount.SubPath != "" && mount.SubPathExpr != "", "together with subPath")
		unsetOr(at.child("mountPropagation"), mount.MountPropagation, "None", "HostToContainer", "Bidirectional")
		privileged := container.SecurityContext != nil && isTrue(container.SecurityContext.Privileged)
		if mode := mount.MountPropagation; mode != nil && *mode == corev1.MountPropagationBidirectional && !privileged {
			at.child("mountPropagation").fail("can be Bidirectional only in a privileged container")
		}
	}
}

func checkResources(p place, resources *corev1.ResourceRequirements) {
	checkResourceList(p.child("limits"), resources.Limits)
	checkResourceList(p.child("requests"), resources.Requests)
	for name, request := range resources.Requests {
		at := p.child("requests", string(name))
		limit, limited := resources.Limits[name]
		// The server rounds both up to thousandths before it compares them.
		limit.RoundUp(-3)
		request.RoundUp(-3)
		needsEqualLimit := isExtended(name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
		switch {
		case needsEqualLimit && (!limited || request.Cmp(limit) != 0):
			at.fail("needs an equal limit, since this resource cannot be overcommitted")
		case limited && request.Cmp(limit) > 0:
			at.fail("%s is more than the limit of %s", &request, &limit)
		}
	}
}

func checkResourceList(p place, list corev1.ResourceList) {
	for name, quantity := range list {
		at := p.child(string(name))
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
		p.child("grpc", "port").port(probe.GRPC.Port)
	}
	atLeast(p.child("initialDelaySeconds"), &probe.InitialDelaySeconds, 0)
	atLeast(p.child("timeoutSeconds"), &probe.TimeoutSeconds, 0)
	atLeast(p.child("periodSeconds"), &probe.PeriodSeconds, 0)
	atLeast(p.child("successThreshold"), &probe.SuccessThreshold, 0)
	atLeast(p.child("failureThreshold"), &probe.FailureThreshold, 0)
	grace := p.child("terminationGracePeriodSeconds")
	atLeast(grace, probe.TerminationGracePeriodSeconds, 1)
	grace.forbid(!restarts && probe.TerminationGracePeriodSeconds != nil, "on a readiness probe")
	if restarts && probe.SuccessThreshold > 1 {
		p.child("successThreshold").fail("must be 1 in a liveness or startup probe")
	}
}

func checkHook(p place, hook *corev1.LifecycleHandler) {
	if hook == nil {
		return
	}
	p.exactlyOne(*hook)
	checkAction(p, hook.Exec, hook.HTTPGet, hook.TCPSocket)
	if hook.Sleep != nil {
		atLeast(p.child("sleep", "seconds"), &hook.Sleep.Seconds, 0)
	}
}

func checkAction(p place, exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
	if exec != nil {
		p.child("exec", "command").require(len(exec.Command) > 0)
	}
	if socket != nil {
		p.child("tcpSocket", "port").portOrName(socket.Port)
	}
	if get != nil {
		at := p.child("httpGet")
		at.child("port").portOrName(get.Port)
		defaultOr(at.child("scheme"), get.Scheme, "HTTP", "HTTPS")
		for i, header := range get.HTTPHeaders {
			at.item("httpHeaders", i).child("name").required(headerName, header.Name)
		}
	}
}
