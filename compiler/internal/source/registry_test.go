package source

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/garboard/garboard/internal/testenv"
)

// testRegistry has the chart demo in the repository url.
type testRegistry struct {
	*testing.T
	http.Handler
	url  string
	demo *remote.Repository
}

func newRegistry(t *testing.T, versions ...string) testRegistry {
	r := testRegistry{T: t, Handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	r.url = r.behind(r.ServeHTTP)
	r.demo = must(remote.NewRepository(strings.TrimPrefix(r.url, "oci://") + "/demo"))
	r.demo.PlainHTTP = true
	for _, version := range versions {
		equal(t, nil, r.demo.Tag(t.Context(), r.manifest(chartLayer, archiveOf(version)), version))
	}
	return r
}

// behind returns the repository's URL on another server.
func (r testRegistry) behind(front http.HandlerFunc) string {
	return "oci://" + serve(r.T, httptest.NewServer, front).Listener.Addr().String() + "/charts"
}

func (r testRegistry) manifest(layerType, content string) ocispec.Descriptor {
	layer := must(oras.PushBytes(r.Context(), r.demo, layerType, []byte(content)))
	options := oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}}
	return must(oras.PackManifest(r.Context(), r.demo, oras.PackManifestVersion1_0, "", options))
}

func (r testRegistry) index(tag string, manifests ...ocispec.Descriptor) ocispec.Descriptor {
	const mediaType = ocispec.MediaTypeImageIndex
	index := ocispec.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: mediaType, Manifests: manifests}
	return must(oras.TagBytes(r.Context(), r.demo, mediaType, must(json.Marshal(index)), tag))
}

func TestChartUnderAnImageIndex(t *testing.T) {
	isolate(t)
	charts := newRegistry(t)
	image := charts.manifest(ocispec.MediaTypeImageLayerGzip, archiveOf("an image"))
	charts.index("1.0.0", image, charts.manifest(chartLayer, archiveOf("1.0.0")))
	charts.index("2.0.0", charts.index("inner", charts.manifest(chartLayer, archiveOf("2.0.0"))))
	charts.index("3.0.0", image)
	r := newResolver(Options{})
	equal(t, "1.0.0", chartOf(t, r, charts.url, "demo", "1.0.0"))
	equal(t, "2.0.0", chartOf(t, r, charts.url, "demo", "2.0.0"))
	equal(t, "input: "+charts.url+"/demo:3.0.0 is not a Helm chart", chartOf(t, r, charts.url, "demo", "3.0.0"))
}

func TestRegistryVersionsAsInHelm(t *testing.T) {
	isolate(t)
	const calendar = "v2021.07.13-r2"
	charts := newRegistry(t, "0.0.5", "v0.0.19", "20250101", calendar)
	mirror := t.TempDir()
	for _, r := range []*Resolver{newResolver(Options{}), newResolver(Options{Mirror: mirror})} {
		for wanted, want := range map[string]string{
			"": "0.0.5", "0.0.x": "0.0.5", "0.0": "0.0.5", ">=0.0.1": "0.0.5",
			"v0.0.19": "v0.0.19", "20250101": "20250101", calendar: calendar,
		} {
			equal(t, want, chartOf(t, r, charts.url, "demo", wanted))
		}
		must(r.Vendor(t.Context(), mirror))
		_, hint, _ := strings.Cut(chartOf(t, r, charts.url, "demo", "0.0.19"), " | ")
		equal(t, "it has v0.0.19, which Helm takes from a registry only if it is written exactly so", hint)
	}

	unlisted := charts.behind(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/tags/list") {
			http.Error(w, `{"errors": [{"code": "DENIED", "message": "no listing"}]}`, http.StatusForbidden)
			return
		}
		charts.ServeHTTP(w, r)
	})
	r := newResolver(Options{})
	equal(t, calendar, chartOf(t, r, unlisted, "demo", calendar))
	equal(t, "20250101", chartOf(t, r, unlisted, "demo", "20250101"))
	got, _, _ := strings.Cut(chartOf(t, r, unlisted, "demo", "^1"), " | ")
	equal(t, "environment: cannot fetch chart demo ^1 from "+unlisted+
		": the server answered 403 Forbidden: no listing", got)
}

// Python's server, for one, answers a TLS handshake with a page that has no status line.
func TestLocalRegistryThatGarblesAHandshake(t *testing.T) {
	isolate(t)
	server := httptest.NewUnstartedServer(newRegistry(t, "1.0.0"))
	server.Listener = garblingListener{server.Listener}
	server.Start()
	defer server.Close()
	url := "oci://" + server.Listener.Addr().String() + "/charts"
	equal(t, "1.0.0", chartOf(t, newResolver(Options{}), url, "demo", "1.0.0"))
}

type garblingListener struct{ net.Listener }

func (l garblingListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	return garblingConnection{connection}, err
}

type garblingConnection struct{ net.Conn }

func (c garblingConnection) Write(data []byte) (int, error) {
	return c.Conn.Write(bytes.Replace(data, []byte("HTTP/1.1 400"), []byte("<!DOCTYPE x>"), 1))
}

func TestRateLimitedRegistry(t *testing.T) {
	isolate(t)
	versions := strings.Fields("1.0.0 2.0.0 3.0.0 4.0.0 5.0.0 6.0.0 7.0.0 8.0.0")
	charts := newRegistry(t, versions...)
	allowed := time.NewTicker(10 * time.Millisecond)
	defer allowed.Stop()
	opens := time.Now().Add(time.Second)
	limited := charts.behind(func(w http.ResponseWriter, r *http.Request) {
		// The attempts would run out before then, were this header ignored.
		if time.Now().Before(opens) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		select {
		case <-allowed.C:
			charts.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	r := newResolver(Options{})
	var pulls sync.WaitGroup
	for _, version := range versions {
		pulls.Go(func() { equal(t, version, chartOf(t, r, limited, "demo", version)) })
	}
	pulls.Wait()
}

func TestFailureOfAStoredLoginIsShown(t *testing.T) {
	config := isolate(t)
	helper := filepath.Join(config, "docker-credential-test")
	testenv.Write(t, helper, "#!/bin/sh\necho session has expired\nexit 1\n")
	equal(t, nil, os.Chmod(helper, 0o700))
	t.Setenv("PATH", config)
	charts := newRegistry(t, "1.0.0")
	private := charts.behind(withPassword("hunter2", charts))
	host := strings.Split(private, "/")[2]
	withoutUser := base64.StdEncoding.EncodeToString([]byte("hunter2"))

	for want, store := range map[string]string{
		"session has expired":                          `{"credsStore": "test"}`,
		"the config.json of Helm or Docker is damaged": fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, withoutUser),
	} {
		testenv.Write(t, filepath.Join(config, "docker", "config.json"), store)
		r := newResolver(Options{})
		got, _, _ := strings.Cut(chartOf(t, r, private, "demo", "1.0.0"), " | ")
		equal(t, "environment: cannot fetch chart demo 1.0.0 from "+private+
			": the server answered 401 Unauthorized: the stored login cannot be read: "+want, got)
		equal(t, "1.0.0", chartOf(t, r, charts.url, "demo", "1.0.0"))
	}
}
