package validate

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

var update = flag.Bool("update", false, "rewrite the expected problems")

// Each archive holds objects, and then the problems wanted for each Kubernetes version.
func TestProblems(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			objects := parse(t, archive.Comment)
			for i, want := range archive.Files {
				version, _ := kube.ParseVersion(want.Name)
				got := problemsOf(New(nil), objects, version)
				if diff := cmp.Diff(string(want.Data), got); diff != "" && !*update {
					t.Errorf("on %s:\n%s", want.Name, diff)
				}
				archive.Files[i].Data = []byte(got)
			}
			if *update {
				if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestAVerdictServesOnlyReleasesThatWouldGiveIt(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/releases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	objects := parse(t, archive.Comment)
	want := map[kube.Version]string{{}: problemsOf(New(nil), objects, kube.Version{})}
	for minor := 20; minor <= 38; minor++ {
		version := kube.Version{Major: 1, Minor: minor}
		want[version] = problemsOf(New(nil), objects, version)
	}
	for first := range want {
		validator := New(nil)
		problemsOf(validator, objects, first)
		for version := range want {
			if diff := cmp.Diff(want[version], problemsOf(validator, objects, version)); diff != "" {
				t.Errorf("on %s after %s:\n%s", version, first, diff)
			}
		}
	}
}

func TestNearNamesComeAsCorrections(t *testing.T) {
	pod := parse(t, []byte(`
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  dnsPolicy: Sometimes
  hostnme: web
  restartPolicy: Alwys
  volumes: [{name: config}]
  containers: [{name: web, image: web, volumeMounts: [{name: confg, mountPath: /etc/web}]}]
`))[0]

	got := map[string]suggest.Correction{}
	for _, problem := range New(nil).Object(pod, nil, kube.Version{}) {
		got[problem.Path.String()] = problem.Correction
	}
	want := map[string]suggest.Correction{
		"spec.containers[0].volumeMounts[0].name": {Written: "confg", Meant: "config"},
		"spec.dnsPolicy":     {},
		"spec.hostnme":       {Written: "hostnme", Meant: "hostname"},
		"spec.restartPolicy": {Written: "Alwys", Meant: "Always"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func problemsOf(validator *Validator, objects []*model.Object, version kube.Version) string {
	crds := map[string]*model.Object{}
	var lines strings.Builder
	for _, o := range objects {
		if crd, ok := kube.ParseCRD(o); ok {
			crds[crd.Kind] = o
		}
		for _, problem := range validator.Object(o, crds[o.Kind], version) {
			fmt.Fprintf(&lines, "%s: %s: %s\n", o, problem.Path, problem.Message)
			if problem.Hint != "" {
				fmt.Fprintf(&lines, "  hint: %s\n", problem.Hint)
			}
		}
	}
	return lines.String()
}

func parse(t testing.TB, text []byte) []*model.Object {
	t.Helper()
	var all []*model.Object
	for _, document := range manifest.Split(text) {
		objects, err := manifest.Objects(document)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, objects...)
	}
	return all
}

func BenchmarkApplication(b *testing.B) {
	app := parse(b, []byte(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: prd-web, namespace: argocd, annotations: {argocd.argoproj.io/sync-wave: "1"}}
spec:
  project: infra
  destination: {name: prd, namespace: web}
  source:
    repoURL: https://git.example.com/fleet.git
    targetRevision: hydrated
    path: web
    directory: {exclude: kustomization.yaml}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    retry: {limit: -1, refresh: true, backoff: {duration: 5s, factor: 2}}
`))[0]
	validator := New(nil)
	for b.Loop() {
		if problems := validator.Object(app, nil, kube.Version{}); len(problems) > 0 {
			b.Fatal(problems)
		}
	}
}
