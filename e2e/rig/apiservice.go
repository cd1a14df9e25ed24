package rig

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// The API server wants an endpoint that is ready and not on loopback, but it connects to the Service's own address.
const metricsEndpoint = `{
	"metadata": {"name": "metrics-server", "labels": {"kubernetes.io/service-name": "metrics-server"}},
	"addressType": "IPv4",
	"endpoints": [{"addresses": ["192.0.2.1"], "conditions": {"ready": true}}],
	"ports": [{"name": "https", "port": 443}]
}`

const metricsDiscovery = `{"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": "metrics.k8s.io/v1beta1",
	"resources": []}`

// serveMetrics takes the place of metrics-server's pod, once its Service exists. The API server itself sets the
// status of an APIService, so it has to be answered.
func (c *Cluster) serveMetrics(t testing.TB) {
	keepRunning(t, func(ctx context.Context) {
		var service corev1.Service
		if c.Do(http.MethodGet, "/api/v1/namespaces/kube-system/services/metrics-server", nil, &service) != nil {
			return
		}
		// A Service's address is on loopback here.
		listener, err := net.Listen("tcp", service.Spec.ClusterIP+":443")
		if err != nil {
			t.Errorf("cannot stand in for metrics-server: %v", err)
			return
		}

		mux := http.NewServeMux()
		mux.HandleFunc("/apis/metrics.k8s.io/v1beta1", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, metricsDiscovery)
		})
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
		server.StartTLS()
		defer server.Close()

		const endpointSlices = "/apis/discovery.k8s.io/v1/namespaces/kube-system/endpointslices"
		if err := c.Do(http.MethodPost, endpointSlices, []byte(metricsEndpoint), nil); err != nil {
			t.Errorf("cannot stand in for metrics-server: %v", err)
		}
		<-ctx.Done()
	})
}
