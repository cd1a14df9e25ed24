package helm_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/internal/render/helm"
)

// BenchmarkCluster renders the eleven addons of an EKS cluster, each with a value of that cluster's own.
func BenchmarkCluster(b *testing.B) {
	const account = "serviceAccount: {annotations: {role: CLUSTER}}\n"
	addons := [][2]string{
		{"karpenter-0.37.0", account + "settings: {clusterName: CLUSTER}"},
		{"aws-load-balancer-controller-3.5.0", account + "clusterName: CLUSTER\nenableCertManager: true"},
		{"aws-node-termination-handler-0.27.6", "podAnnotations: {cluster: CLUSTER}"},
		{"external-dns-1.21.1", account + "txtOwnerId: CLUSTER"},
		{"cert-manager-v1.19.6", "crds: {enabled: true}\npodAnnotations: {cluster: CLUSTER}"},
		{"metrics-server-3.13.1", "podAnnotations: {cluster: CLUSTER}"},
		{"argo-rollouts-2.41.0", "podAnnotations: {cluster: CLUSTER}"},
		{"base-1.28.10", "global: {imagePullSecrets: [CLUSTER]}"},
		{"istiod-1.28.10", "podAnnotations: {cluster: CLUSTER}"},
		{"gateway-1.28.10", "podAnnotations: {cluster: CLUSTER}"},
		{"gateway-1.28.10", "podAnnotations: {egress: CLUSTER}"},
	}
	archives := mirrorArchives(b)
	charts := map[string]*helm.Chart{}
	for _, addon := range addons {
		charts[addon[0]] = remoteChart(must(os.ReadFile(archives[addon[0]])))
	}
	for cluster := 0; b.Loop(); cluster++ {
		for _, addon := range addons {
			values := strings.ReplaceAll(addon[1], "CLUSTER", fmt.Sprint("cluster-", cluster))
			render(b, charts[addon[0]], release(values))
		}
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "MiB-kept")
	runtime.KeepAlive(charts)
}
