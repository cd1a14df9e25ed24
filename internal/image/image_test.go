package image

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

var digest = "@sha256:" + strings.Repeat("a", 64)

func rewrites(t *testing.T, pairs ...string) Rewrites {
	t.Helper()
	rules := Rewrites{}
	for pair := range slices.Chunk(pairs, 2) {
		if err := rules.Add(pair[0], pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	return rules
}

func TestRewrite(t *testing.T) {
	rules := rewrites(t,
		"docker.io", "m.test/hub", "docker.io/bitnami/", "m.test/b/", "redis", "m.test/cache",
		"quay.io/team", "m.test:5000/t", "localhost:5000", "m.test/local", "r.test", "r.test/mirror",
		"docker.io/alpine", "m.test/alpine", "up.test/old", "up.test",
	)
	for written, want := range map[string]string{
		"nginx":                         "m.test/hub/library/nginx",
		"nginx:1.25":                    "m.test/hub/library/nginx:1.25",
		"nginx" + digest:                "m.test/hub/library/nginx" + digest,
		"docker.io/nginx:1" + digest:    "m.test/hub/library/nginx:1" + digest,
		"index.docker.io/library/nginx": "m.test/hub/library/nginx",
		"grafana/grafana:11":            "m.test/hub/grafana/grafana:11",
		"bitnami/redis:7":               "m.test/b/redis:7",
		"bitnamilegacy/redis:7":         "m.test/hub/bitnamilegacy/redis:7",
		"docker.io/library/redis:7":     "m.test/cache:7",
		"redis/redis-stack:7":           "m.test/hub/redis/redis-stack:7",
		"alpine:3":                      "m.test/alpine:3",
		"alpine/git:2":                  "m.test/alpine/git:2",
		"Quay.io/team/a/b:1":            "m.test:5000/t/a/b:1",
		"quay.io/teams/a:1":             "quay.io/teams/a:1",
		"localhost:5000/a:5000":         "m.test/local/a:5000",
		"localhost:50001/a":             "localhost:50001/a",
		"localhost/a":                   "localhost/a",
		"docker.io.example.com/a":       "docker.io.example.com/a",
		"r.test/a":                      "r.test/mirror/a",
		"r.test/mirror/a:1":             "r.test/mirror/a:1",
		"r.test/mirrors/a":              "r.test/mirror/mirrors/a",
		"up.test/old/a":                 "up.test/a",
		"r.test:443/a":                  "r.test:443/a",
	} {
		if got := rules.Apply(Use{Text: written}); got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
}

func TestBadRules(t *testing.T) {
	for _, rule := range [][2]string{
		{"https://docker.io", "m.test"}, {"*", "m.test"}, {"", "m.test"}, {"quay.io", ""}, {"nginx:1.25", "m.test"},
		{"quay.io", "m.test/a:1"}, {"quay.io", "me:hunter2@m.test"}, {"index.docker.io", "other.test"},
	} {
		err := rewrites(t, "docker.io", "m.test").Add(rule[0], rule[1])
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", rule, err)
		}
	}
}

// In these objects, «a|b» is text that is a before the rewrite and b after it. All else must stay.
var objects = map[string]string{
	"a pod": `
apiVersion: v1
kind: Pod
metadata: {name: a, annotations: {image: "docker.io/library/nginx:1"}}
spec:
  nodeSelector: {image: "nginx:1"}
  volumes: [{name: v, image: {reference: "«quay.io|m.test/q»/a/data:1"}}]
  initContainers: [{name: i, image: «|m.test/d/library/»busybox}, {name: istio-proxy, image: auto}]
  containers:
  - name: redis
    image: "«|m.test/d/library/»redis:7"
    command: [sh, -c, "echo using quay.io/a/b:1; run --helper-image «|m.test/d/»a/b:1 --to redis:6379"]
    args:
    - --solver-image=«quay.io|m.test/q»/a/solver:v1
    - --config-reloader=«quay.io|m.test/q»/a/reloader:v1
    - --base-image=«quay.io|m.test/q»/a/base
    - --docker-image=«|m.test/d/library/»docker:dind
    - --images=«quay.io|m.test/q»/a/b:1,«|m.test/d/library/»nginx:1
    - --sidecar-image
    - «|m.test/d/library/»envoy:1
    - redis:6379
    - --image-registry=«quay.io|m.test/q»
    - --allowed-registry=quay.io
    - --reloader=«|m.test/d/»a/reloader:v0.5.0
    - --backend=monitoring/prometheus:9090
    - --chart=quay.io/a/chart:1.0.0
    - --registry=txt
    - --image-pull-policy=always
    - --pull-image=true
    - --image-gc=1:30
    - --url=https://quay.io/a/b:1
    - --taint=quay.io/gpu:NoSchedule
    - --label=quay.io/team
    - --node-selector=quay.io/os:linux
    - --path=etc/config:ro
    env:
    - {name: RELATED_IMAGE_AGENT, value: "«|m.test/d/»a/agent:1"}
    - {name: HELPER_IMAGE, value: «|m.test/d/library/»busybox}
    - {name: WORKER, value: "«docker.io|m.test/d»/a/worker:1"}
    - {name: JOB_IMAGE, value: "«quay.io|m.test/q»/a/job:$(TAG)"}
    - {name: PULL_IMAGES, value: "«|m.test/d/»a/b:1 «|m.test/d/library/»nginx:1"}
    - {name: KAFKA, value: "3.7=«quay.io|m.test/q»/a/kafka:1\n3.8=«quay.io|m.test/q»/a/kafka:2\n"}
    - {name: REDIS, value: "redis:6379"}
    - {name: IMAGE_SERVICE, value: "images:8080"}
    - {name: LOGO_IMAGE, value: static/logo.png}
    - {name: HOST, value: quay.io}
    - {name: NOTE, value: "see quay.io/a/b:1 for more"}
`,
	"an operator's resource": `
apiVersion: example.com/v1
kind: Database
metadata: {name: a}
spec:
  image: «|m.test/d/library/»postgres
  imageName: "«quay.io|m.test/q»/a/db:16"
  backup: {image: {repository: «|m.test/d/»a/backup, tag: "2"}}
  proxy: {image: {registry: «quay.io|m.test/q», repository: a/proxy, tag: "2"}}
  driver: {repository: «quay.io|m.test/q»/a, image: driver, version: "5"}
  source: {repository: a/b, url: "oci://quay.io/a/chart:1"}
  pattern: {image: "quay.io/*"}
  description: "quay.io/a/b:1"
`,
	"a runner": `
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: a}
spec: {template: {spec: {repository: acme/app, image: "«|m.test/d/»summerwind/actions-runner:v2"}}}
`,
	"a machine": `
apiVersion: compute.gcp.upbound.io/v1
kind: Instance
metadata: {name: a}
spec: {disk: {image: debian-cloud/debian-11}}
`,
	"a ConfigMap": `
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  HELPER_IMAGE: «quay.io|m.test/q»/a/helper:1
  note: quay.io/a/b:1
  config.json: '{"executorImage":"«quay.io|m.test/q»/a/b:1","cache":"redis:6379"}'
  template: |
    # image: busybox:1.28
    Pull quay.io/a/b:1 first.
    containers:
    - image: «|m.test/d/library/»busybox:1.28
    - image: "{{ .ProxyImage }}"
  values: |
    {"global": {"hub": "«docker.io|m.test/d»/istio", "tag": "1.28.1",
      "proxy": {"image": "proxyv2"}, "proxy_init": {"image": "proxyv2"}}}
`,
}

func objectOf(t *testing.T, text, side string) *model.Object {
	t.Helper()
	text = regexp.MustCompile(`«(.*?)\|(.*?)»`).ReplaceAllString(text, side)
	found, err := manifest.Objects(manifest.Document{Text: []byte(text), Line: 1})
	if err != nil {
		t.Fatal(err)
	}
	return found[0]
}

func TestOnlyImagesAreReplaced(t *testing.T) {
	rules := rewrites(t, "docker.io", "m.test/d", "quay.io", "m.test/q")
	for name, text := range objects {
		t.Run(name, func(t *testing.T) {
			object := objectOf(t, text, "$1")
			before := Uses(object)
			Replace(object, object.Body(), rules.Apply)
			want := objectOf(t, text, "$2")
			if diff := cmp.Diff(want.Body(), object.Body()); diff != "" {
				t.Error(diff)
			}
			// What was moved must be found again, or it would be neither listed nor pinned.
			for _, use := range before {
				if use.Text = rules.Apply(use); !slices.Contains(Uses(want), use) {
					t.Errorf("%v is not found after the rewrite", use)
				}
			}
		})
	}
}

func TestAnImageInPartsIsListedWhole(t *testing.T) {
	want := []Use{
		{"postgres", Partial}, {"quay.io/a/db:16", Whole}, {"a/backup:2", Partial},
		{"quay.io/a/proxy:2", Partial}, {"quay.io/a/driver:5", Partial},
	}
	got := Uses(objectOf(t, objects["an operator's resource"], "$1"))
	byText := func(a, b Use) int { return strings.Compare(a.Text, b.Text) }
	slices.SortFunc(want, byText)
	slices.SortFunc(got, byText)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestIstiosProxyCanBePinned(t *testing.T) {
	object := objectOf(t, objects["a ConfigMap"], "$1")
	Replace(object, object.Body(), func(use Use) string {
		if use.Form == Whole {
			return use.Text + digest
		}
		return use.Text
	})
	values := manifest.String(object.Body(), "data", "values")
	if strings.Count(values, `"image": "docker.io/istio/proxyv2:1.28.1`+digest+`"`) != 2 {
		t.Error(values)
	}
}
