package source

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/garboard/garboard/internal/testenv"
)

func chartRepo(t *testing.T, link string) (dir string, handler http.Handler) {
	content := map[string]string{
		"index.yaml": "apiVersion: v1\nentries:\n  other:\n  - {version: 9.0.0, urls: [x]}\n  demo:\n",
	}
	for _, version := range []string{"2.0.0-rc.1", "v1.10.0", "1.2.0", "1.0.0"} {
		content["index.yaml"] += fmt.Sprintf("  - version: %s\n    urls:\n    - %sdemo-%[1]s.tgz\n", version, link)
		content["demo-"+version+".tgz"] = archiveOf(version)
	}
	dir = testenv.WriteFiles(t, content)
	return dir, http.FileServer(http.Dir(dir))
}

func TestChartRepository(t *testing.T) {
	isolate(t)
	dir, files := chartRepo(t, "")
	s := serve(t, httptest.NewServer, files.ServeHTTP)
	cache := t.TempDir()
	versions := map[string]string{"": "v1.10.0", "1.10.0": "v1.10.0", ">=1.0 <1.3": "1.2.0", "1.2.0": "1.2.0"}
	resolveAll := func(options Options) *Resolver {
		r := newResolver(options)
		var group sync.WaitGroup
		for wanted, version := range versions {
			group.Go(func() { equal(t, version, chartOf(t, r, s.URL+"/", "demo", wanted)) })
		}
		group.Wait()
		return r
	}
	first := resolveAll(Options{CacheDir: cache})
	lock := lockOf(first)
	equal(t, map[string]int{"/index.yaml": 1, "/demo-v1.10.0.tgz": 1, "/demo-1.2.0.tgz": 1}, s.take())
	digest := func(version string) string { return digestOf([]byte(archiveOf(version))) }
	placeholders := strings.NewReplacer("URL", s.URL, "NEW", digest("v1.10.0"), "OLD", digest("1.2.0"))
	equal(t, placeholders.Replace(`# garboard lock, format 1
chart URL demo "" v1.10.0 NEW
chart URL demo ">=1.0 <1.3" 1.2.0 OLD
chart URL demo 1.10.0 v1.10.0 NEW
chart URL demo 1.2.0 OLD
`), string(lock))

	mirror := t.TempDir()
	equal(t, 4, must(first.Vendor(t.Context(), mirror)))
	equal(t, lock, lockOf(resolveAll(Options{Mirror: mirror})))
	equal(t, lock, lockOf(resolveAll(Options{CacheDir: cache, Lock: lock})))
	equal(t, "1.2.0", chartOf(t, newResolver(Options{CacheDir: cache}), s.URL, "demo", "1.2.0"))
	equal(t, map[string]int{}, s.take())

	for _, blob := range must(filepath.Glob(filepath.Join(cache, "sources", "blobs", "*"))) {
		testenv.Write(t, blob, "damaged")
	}
	resolveAll(Options{CacheDir: cache, Lock: lock})
	resolveAll(Options{CacheDir: cache, Lock: lock, Offline: true})
	resolveAll(Options{CacheDir: filepath.Join(dir, "index.yaml", "unwritable")})

	testenv.Write(t, filepath.Join(dir, "demo-1.2.0.tgz"), archiveOf("changed"))
	before := pin{"1.2.0", digest("1.2.0")}
	after := pin{"1.2.0", digest("changed")}
	const mismatch = "lock: chart demo 1.2.0 from %s differs from its digest in garboard.lock: " +
		"it is locked to %s, and is now %s" +
		" | find out why it changed; to accept the new content, run: garboard compile --update"
	equal(
		t,
		fmt.Sprintf(mismatch, s.URL, before, after),
		chartOf(t, newResolver(Options{Lock: lock}), s.URL, "demo", "1.2.0"),
	)
	updated := newResolver(Options{Lock: lock, CacheDir: cache, Update: true})
	data, _, _ := updated.Chart(t.Context(), s.URL, "demo", "1.2.0")
	equal(t, archiveOf("changed"), string(data))
}

func TestMissingCharts(t *testing.T) {
	isolate(t)
	_, files := chartRepo(t, "")
	url := serve(t, httptest.NewServer, files.ServeHTTP).URL
	online := newResolver(Options{})
	offline := newResolver(Options{Offline: true})
	mirror := testenv.WriteFiles(t, map[string]string{
		"charts.test/a/demo-1.0.0.tgz": archiveOf("1.0.0"),
		"charts.test/a/page-1.0.0.tgz": "<html>",
	})
	mirrored := newResolver(Options{Mirror: mirror})
	for _, test := range []struct{ got, want string }{
		{chartOf(t, online, url, "dmeo", ""), `input: URL has no chart dmeo | did you mean "demo"?`},
		{
			chartOf(t, online, url, "demo", "1.1.0"),
			"input: URL has no version 1.1.0 of chart demo | the nearest it has: 1.0.0, 1.2.0, v1.10.0",
		},
		{
			chartOf(t, online, url+"/x", "demo", ""),
			"input: URL/x is not a chart repository: it has no index.yaml " +
				"| give the URL that `helm repo add` takes, or an oci:// URL for a registry",
		},
		{
			chartOf(t, offline, url, "demo", "1.0.0"),
			"environment: chart demo 1.0.0 from URL is not in the cache, and --offline forbids fetching it " +
				"| run once without --offline, or set GARBOARD_MIRROR",
		},
		{
			chartOf(t, mirrored, "charts.test/a", "dmeo", ""),
			`input: the mirror has no chart dmeo from oci://charts.test/a | did you mean "demo"?`,
		},
		{
			chartOf(t, mirrored, "https://charts.test/a", "demo", "2.x"),
			"input: the mirror of https://charts.test/a has no version 2.x of chart demo | the nearest it has: 1.0.0",
		},
		{
			chartOf(t, mirrored, "https://charts.test/a", "page", ""),
			"input: chart page 1.0.0 from https://charts.test/a is not a .tgz archive",
		},
		{
			chartOf(t, mirrored, "https://charts.test/a", "../a/demo", ""),
			`input: "../a/demo" is not the name of a chart`,
		},
		{
			chartOf(t, newResolver(Options{Mirror: filepath.Join(t.TempDir(), "x")}), url, "demo", ""),
			"environment: GARBOARD_MIRROR does not name a folder",
		},
	} {
		equal(t, test.want, strings.ReplaceAll(test.got, url, "URL"))
	}
}

func TestIndexStyles(t *testing.T) {
	for _, text := range []string{
		`{"entries": {"demo": [{"version": "1.0", "urls": ["a\/b"]}]}}`,
		"entries:\r\n    \"demo\":\r\n        -   description: |\r\n                other:\r\n# note\r\n" +
			"            version: 1.0\r\n            urls: [a/b]\r\ngenerated: now\r\n",
		"entries:\n  base: &all\n  - {version: 1.0, urls: [a/b]}\n  demo: *all\n",
		"entries: {demo: [{version: 1.0, urls: [a/b]}]}\n",
		"entries:\n  base:\n  - description: 'a\n\n'\n  demo:\n  - {version: 1.0, urls: [a/b]}\n",
		"entries:\n  base:\n  - description: \"a\nnote: b\"\n  demo:\n  - {version: 1.0, urls: [a/b]}\n",
		"entries:\n  demo:\n  - description: 'a\n\n'\n    version: 1.0\n    urls: [a/b]\n",
		"entries:\n  demo:\n  - {version: 1.0, urls: [a/b]}\n  z:\n  - description: 'a\n  demo:\n  b'\n",
	} {
		releases, _, _ := newIndex([]byte(text)).releases("demo")
		equal(t, []release{{Version: "1.0", URLs: []string{"a/b"}}}, releases)
	}
}

func TestHelmCredentialsStayWithTheirHost(t *testing.T) {
	config := isolate(t)
	_, files := chartRepo(t, "")
	elsewhere := serve(t, httptest.NewTLSServer, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "", r.Header.Get("Authorization")+r.Referer())
		files.ServeHTTP(w, r)
	})
	_, linking := chartRepo(t, elsewhere.URL+"/")
	routes := http.NewServeMux()
	routes.Handle("/own/", http.StripPrefix("/own", files))
	routes.Handle("/own/demo-1.2.0.tgz", http.RedirectHandler(elsewhere.URL+"/demo-1.2.0.tgz", http.StatusFound))
	routes.Handle("/links/", http.StripPrefix("/links", linking))
	s := serve(t, httptest.NewTLSServer, withPassword("hunter2", routes))
	ca := filepath.Join(config, "ca.pem")
	testenv.Write(t, ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	testenv.Write(t, filepath.Join(config, "repositories.yaml"), fmt.Sprintf(
		"repositories:\n- {url: '%s/own/', username: u, password: hunter2, caFile: '%s'}\n"+
			"- {url: '%[1]s/links', caFile: '%[2]s'}\n", s.URL, ca))

	r := newResolver(Options{})
	equal(t, "1.0.0", chartOf(t, r, s.URL+"/own", "demo", "1.0.0"))
	equal(t, "1.2.0", chartOf(t, r, s.URL+"/own", "demo", "1.2.0"))
	equal(t, "1.0.0", chartOf(t, r, strings.Replace(s.URL, "//", "//u:hunter2@", 1)+"/links", "demo", "1.0.0"))
	equal(t, map[string]int{"/demo-1.0.0.tgz": 1, "/demo-1.2.0.tgz": 1}, elsewhere.take())
	equal(t, false, strings.Contains(string(lockOf(r)), "hunter2"))
	const unauthorized = "environment: cannot fetch chart demo from %s/links: the server answered 401 Unauthorized" +
		" | give Helm the credentials: helm repo add NAME %[1]s/links --username USER"
	equal(t, fmt.Sprintf(unauthorized, s.URL), chartOf(t, newResolver(Options{}), s.URL+"/links", "demo", ""))
}

func TestRegistry(t *testing.T) {
	config := isolate(t)
	charts := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	openHost := serve(t, httptest.NewServer, charts.ServeHTTP).Listener.Addr().String()
	target := must(remote.NewRepository(openHost + "/charts/demo"))
	target.PlainHTTP = true
	for _, version := range []string{"1.0.0", "1.1.0+build"} {
		layer := must(oras.PushBytes(t.Context(), target, chartLayer, []byte(archiveOf(version))))
		const configType = "application/vnd.cncf.helm.config.v1+json"
		options := oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}}
		manifest := must(oras.PackManifest(t.Context(), target, oras.PackManifestVersion1_0, configType, options))
		equal(t, nil, target.Tag(t.Context(), manifest, strings.ReplaceAll(version, "+", "_")))
	}
	host := serve(t, httptest.NewServer, withPassword("hunter2", charts)).Listener.Addr().String()
	repo := "oci://" + host + "/charts"
	const unauthorized = "environment: cannot fetch chart demo 1.0.0 from %s: the server answered 401 Unauthorized" +
		" | check the chart's name; if it is private, run: helm registry login %s"
	equal(t, fmt.Sprintf(unauthorized, repo, host), chartOf(t, newResolver(Options{}), repo, "demo", "1.0.0"))
	for _, store := range []string{"registry/config.json", "docker/config.json"} {
		store = filepath.Join(config, store)
		login := base64.StdEncoding.EncodeToString([]byte("u:hunter2"))
		testenv.Write(t, store, fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, login))
		r := newResolver(Options{})
		equal(t, "1.0.0", chartOf(t, r, repo, "demo", "1.0.0"))
		equal(t, "1.1.0+build", chartOf(t, r, host+"/charts", "demo", "^1"))
		equal(
			t,
			"input: "+repo+" has no version 3.0.0 of chart demo | the nearest it has: 1.0.0, 1.1.0+build",
			chartOf(t, r, repo, "demo", "3.0.0"),
		)
		equal(
			t,
			"input: "+repo+" has no chart absent | the repository is the address without the chart's name",
			chartOf(t, r, repo, "absent", "1.0.0"),
		)
		equal(t, nil, os.Remove(store))
	}
}
