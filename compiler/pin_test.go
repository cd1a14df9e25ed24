package compiler_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
)

const pinnedFleet = `
clusters: dev: kubernetes: "1.33"
clusters: prd: kubernetes: "1.33"
transforms: registry: images: {rewrite: "docker.io": "HOST/hub", pin: true}
addons: web: {
	project: "any"
	selector: {}
	resources: pod: {apiVersion: "v1", kind: "Pod", metadata: name: "web", spec: containers: [
		{name: "web", image: "nginx:1.25", args: ["--helper-image=busybox:1", "--base-image=acme/base"]},
		{name: "untagged", image: "busybox"},
		{name: "pinned", image: "redis:7@sha256:` + zeros + `"},
	]}
}
`

const zeros = "0000000000000000000000000000000000000000000000000000000000000000"

// imageRegistry is a registry on loopback that counts its requests.
type imageRegistry struct {
	http.Handler
	host     string
	requests atomic.Int64
}

func startImageRegistry(t *testing.T) *imageRegistry {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(t.TempDir(), "config.json"))
	r := &imageRegistry{Handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		r.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.host = server.Listener.Addr().String()
	return r
}

// push points a tag at a new image index, and returns its digest.
func (r *imageRegistry) push(t *testing.T, name, tag, build string) string {
	index := fmt.Sprintf(`{"schemaVersion":2,"manifests":[],"annotations":{"build":%q}}`, build)
	request := httptest.NewRequest(http.MethodPut, "/v2/hub/library/"+name+"/manifests/"+tag, strings.NewReader(index))
	request.Header.Set("Content-Type", "application/vnd.oci.image.index.v1+json")
	response := httptest.NewRecorder()
	r.ServeHTTP(response, request)
	if response.Code != http.StatusCreated {
		t.Fatal(response.Body)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(index)))
}

func TestPinning(t *testing.T) {
	images := startImageRegistry(t)
	nginx := images.push(t, "nginx", "1.25", "first")
	helper := images.push(t, "busybox", "1", "helper")
	latest := images.push(t, "busybox", "latest", "latest")
	library := images.host + "/hub/library/"
	dir := writeFleet(t, strings.ReplaceAll(pinnedFleet, "HOST", images.host), nil)
	lockFile := filepath.Join(dir, "garboard.lock")
	cache := t.TempDir()
	write := func(options compiler.Options) *compiler.Result {
		t.Helper()
		options.Dir = dir
		result, err := compiler.Compile(t.Context(), options)
		if err != nil || result.Failed() {
			t.Fatalf("%v\n%s", err, asText(result))
		}
		if _, err := result.Write(t.Context(), filepath.Join(dir, "rendered")); err != nil {
			t.Fatal(err)
		}
		return result
	}
	same := func(what string, want, got any) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", what, diff)
		}
	}
	lock := func() string {
		text, _ := os.ReadFile(lockFile)
		return string(text)
	}

	first := write(compiler.Options{CacheDir: cache})
	pod := addonOn(t, first, "dev", "web").Resources[0].Object
	same("containers", []any{
		map[string]any{"name": "web", "image": library + "nginx:1.25@" + nginx, "args": []any{
			"--helper-image=" + library + "busybox:1@" + helper, "--base-image=" + images.host + "/hub/acme/base",
		}},
		map[string]any{"name": "untagged", "image": library + "busybox@" + latest},
		map[string]any{"name": "pinned", "image": library + "redis:7@sha256:" + zeros},
	}, manifest.List(pod.Body(), "spec", "containers"))
	if addonOn(t, first, "prd", "web").Resources[0].Object != pod {
		t.Error("the clusters do not share the transformed object")
	}
	wantLock := "# garboard lock, format 1\n" +
		"image " + library + "busybox 1 " + helper + "\n" +
		"image " + library + "busybox latest " + latest + "\n" +
		"image " + library + "nginx 1.25 " + nginx + "\n"
	same("the lock", wantLock, lock())
	same("requests, one for each tag", int64(3), images.requests.Swap(0))

	moved := images.push(t, "nginx", "1.25", "second")
	same("a warm run", treeOf(first), treeOf(write(compiler.Options{CacheDir: cache, FrozenLock: true})))
	cold := write(compiler.Options{FrozenLock: true})
	same("a cold run", treeOf(first), treeOf(cold))

	mirror := t.TempDir()
	if count, err := cold.Vendor(t.Context(), mirror); count != 3 || err != nil {
		t.Fatalf("vendored %d: %v", count, err)
	}
	for name, options := range map[string]compiler.Options{
		"from the mirror": {Mirror: mirror},
		"offline":         {CacheDir: cache, Offline: true},
	} {
		same("removing the lock", nil, os.Remove(lockFile))
		same(name, treeOf(first), treeOf(write(options)))
		same("the lock "+name, wantLock, lock())
	}
	same("requests since the first run", int64(0), images.requests.Load())

	updated := write(compiler.Options{CacheDir: cache, Update: true})
	same("the updated lock", strings.Replace(wantLock, nginx, moved, 1), lock())
	pod = addonOn(t, updated, "dev", "web").Resources[0].Object
	same("the updated image", library+"nginx:1.25@"+moved, manifest.Get(pod.Body(), "spec", "containers", "0", "image"))
}

func TestAnImageThatCannotBePinned(t *testing.T) {
	images := startImageRegistry(t)
	dir := writeFleet(t, strings.ReplaceAll(pinnedFleet, "HOST", images.host), nil)
	nginx := "image " + images.host + "/hub/library/nginx:1.25"
	for want, options := range map[string]compiler.Options{
		nginx + " does not exist":              {Dir: dir},
		nginx + " is not in the cache":         {Dir: dir, Offline: true},
		"the mirror has no digest of " + nginx: {Dir: dir, Mirror: t.TempDir()},
	} {
		result, err := compiler.Compile(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		text := asText(result)
		if !result.Failed() || !strings.Contains(text, want) || !strings.Contains(text, "cue:5") {
			t.Errorf("want %q at the transform, got:\n%s", want, text)
		}
	}
}

func TestRecalledClustersKeepTheirPins(t *testing.T) {
	images := startImageRegistry(t)
	for _, tag := range []string{"1", "2", "3"} {
		images.push(t, "nginx", tag, tag)
	}
	dir := writeFleet(t, `
transforms: registry: images: {rewrite: "docker.io": "`+images.host+`/hub", pin: true}
addons: web: {
	project: "any"
	selector: {}
	cluster: vars: tag!: string
	resources: pod: {apiVersion: "v1", kind: "Pod", metadata: name: "web"}
	resources: pod: spec: containers: [{name: "web", image: "nginx:\(cluster.vars.tag)"}]
}
`, nil)
	setTag := func(cluster, tag string) {
		overwrite(t, filepath.Join(dir, "clusters", cluster+".yaml"), "kubernetes: '1.33'\nvars: {tag: '"+tag+"'}\n")
	}
	var hasRecalled atomic.Bool
	warm := compiler.Options{Dir: dir, CacheDir: t.TempDir(), FilesOnly: true, Keep: compiler.KeepNothing}
	warm.Progress = func(status string) {
		if status == "rendering" || strings.HasSuffix(status, "unchanged") {
			hasRecalled.Store(status != "rendering")
		}
	}
	setTag("a", "1")
	setTag("b", "2")
	for _, step := range []struct {
		tag, wantLocked string
		recalls         bool
	}{
		{tag: "1", wantLocked: "1 2"},
		{tag: "3", wantLocked: "1 2 3", recalls: true},
		// Only a run of every cluster can tell that a pin has lost its last use.
		{tag: "2", wantLocked: "1 2"},
		{tag: "1", wantLocked: "1 2", recalls: true},
	} {
		setTag("c", step.tag)
		if result, _, err := compiler.CompileTo(t.Context(), warm, compiler.Output{}); err != nil || result.Failed() {
			t.Fatalf("%v\n%s", err, asText(result))
		}
		cold := mustCompile(t, compiler.Options{Dir: dir, FrozenLock: true})
		if diff := cmp.Diff(treeOf(cold), readTree(t, filepath.Join(dir, "rendered"))); diff != "" {
			t.Errorf("with the tag %s:\n%s", step.tag, diff)
		}
		lock, _ := os.ReadFile(filepath.Join(dir, "garboard.lock"))
		var locked []string
		for line := range strings.Lines(string(lock)) {
			if fields := strings.Fields(line); fields[0] == "image" {
				locked = append(locked, fields[2])
			}
		}
		if got := strings.Join(locked, " "); got != step.wantLocked || hasRecalled.Load() != step.recalls {
			t.Errorf("with the tag %s, %s are locked and recalling is %t", step.tag, got, hasRecalled.Load())
		}
	}
}
