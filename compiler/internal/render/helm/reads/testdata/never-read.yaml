# The defaults of each chart in the mirror that none of its templates read.
actions-runner-controller-0.23.7:
  - actionsMetrics.serviceAnnotations
  - metrics.serviceMonitor.namespace
argo-cd-6.7.11:
  - apiVersionOverrides
  - controller.metrics.scrapeTimeout
  - redis-ha.exporter.readinessProbe.successThreshold
  - redis-ha.haproxy.tolerations
argo-cd-9.0.5:
  - apiVersionOverrides
  - commitServer.extraEnvFrom
  - controller.metrics.scrapeTimeout
  - redis-ha.haproxy.tolerations
argo-cd-10.1.1:
  - commitServer.extraEnvFrom
  - controller.metrics.scrapeTimeout
  - redis-ha.haproxy.annotations
  - redis-ha.haproxy.tolerations
argo-rollouts-2.41.0:
  - dashboard.serviceAccount.name
base-1.28.10:
  - base.enableIstioConfigCRDs
cert-manager-v1.19.6:
  - acmesolver.image.pullPolicy
  - enabled
external-secrets-2.9.0:
  - bitwarden-sdk-server.autoscaling
  - bitwarden-sdk-server.ingress.annotations
  - bitwarden-sdk-server.ingress.className
  - bitwarden-sdk-server.ingress.hosts[0].paths[0].pathType
  - crds.createSecretStore
kube-prometheus-stack-88.5.3:
  - defaultRules.additionalRuleGroupAnnotations.k8sContainerCpuUsageSecondsTotal
  - defaultRules.additionalRuleGroupAnnotations.k8sContainerMemoryCache
  - defaultRules.additionalRuleGroupAnnotations.k8sContainerMemoryRss
  - defaultRules.additionalRuleGroupAnnotations.k8sContainerMemorySwap
  - defaultRules.additionalRuleGroupAnnotations.k8sContainerResource
  - defaultRules.additionalRuleGroupAnnotations.k8sPodOwner
  - defaultRules.additionalRuleGroupAnnotations.kubeApiserverAvailability
  - defaultRules.additionalRuleGroupAnnotations.kubeApiserverBurnrate
  - defaultRules.additionalRuleGroupAnnotations.kubeApiserverHistogram
  - defaultRules.additionalRuleGroupAnnotations.kubePrometheusGeneral
  - defaultRules.additionalRuleGroupAnnotations.kubePrometheusNodeRecording
  - defaultRules.additionalRuleGroupAnnotations.kubeSchedulerRecording
  - defaultRules.additionalRuleGroupAnnotations.kubelet
  - defaultRules.additionalRuleGroupAnnotations.node
  - defaultRules.additionalRuleGroupAnnotations.nodeExporterRecording
  - grafana.imageRenderer.podPortName
  - grafana.imageRenderer.service.appProtocol
  - grafana.sidecar.dashboards.enableNewTablePanelSyntax
  - grafana.sidecar.plugins.initPlugins
  - kube-state-metrics.prometheus.monitor.namespace
  - prometheus-node-exporter.rbac.pspEnabled
  - prometheusOperator.admissionWebhooks.deployment.service.additionalPorts
  - prometheusOperator.admissionWebhooks.deployment.serviceAccount.create
  - prometheusOperator.service.additionalPorts
  - prometheusOperator.serviceMonitor.scrapeTimeout
metrics-server-3.13.1:
  - tls.certManager.annotations
  - tls.certManager.labels
