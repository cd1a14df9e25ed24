// Prometheus, Alertmanager and Grafana, with the ServiceMonitor CRD.
package fleet

addons: "kube-prometheus-stack": {
	project:   *"infra" | string
	namespace: "monitoring"

	params: {
		retention: *"10d" | =~"^[0-9]+[hdwy]$"
		// The size of Prometheus's volume, such as "50Gi". Without one, a new pod starts empty.
		storage: *"" | =~"^[0-9]+[MGT]i$"
		grafana: *true | bool
		// A Secret in this namespace with admin-user and admin-password, which you
		// create. Grafana waits for it. The chart would otherwise render a random password.
		grafanaSecret: *"grafana-admin" | =~"^[a-z0-9][-.a-z0-9]*$"
		// A Secret in this namespace with alertmanager.yaml. Until it exists, alerts go nowhere.
		alertmanagerSecret: *"alertmanager-config" | =~"^[a-z0-9][-.a-z0-9]*$"
		// Scrape etcd, the scheduler and the controller manager, which EKS and its like hide.
		controlPlane: *false | bool
	}

	helm: {
		repo:    "https://prometheus-community.github.io/helm-charts"
		chart:   "kube-prometheus-stack"
		version: "88.5.3"
		values: {
			grafana: {enabled: params.grafana, admin: existingSecret: params.grafanaSecret}
			alertmanager: alertmanagerSpec: {useExistingSecret: true, configSecret: params.alertmanagerSecret}
			kubeControllerManager: enabled: params.controlPlane
			kubeEtcd: enabled:              params.controlPlane
			kubeScheduler: enabled:         params.controlPlane
			prometheus: prometheusSpec: {
				retention: params.retention
				// Take the monitors and rules of other addons too.
				podMonitorSelectorNilUsesHelmValues:     false
				ruleSelectorNilUsesHelmValues:           false
				serviceMonitorSelectorNilUsesHelmValues: false
				if params.storage != "" {
					storageSpec: volumeClaimTemplate: spec: {
						accessModes: ["ReadWriteOnce"]
						resources: requests: storage: params.storage
					}
				}
			}
		}
	}
}
