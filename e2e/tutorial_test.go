package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
	"github.com/garboard/garboard/internal/testenv"
)

// guide runs the sections of a page of the manual in a repository.
type guide struct {
	page string
	repo *rig.Repository
}

func readGuide(t *testing.T, name string, repo *rig.Repository) guide {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", name))
	check(t, err)
	return guide{page: string(page), repo: repo}
}

var (
	codeBlock = regexp.MustCompile("(?s)```(sh|cue)\n(.*?)```")
	// notForTheRig matches the commands that make a repository or a cluster, reach a cloud, or need a pod.
	notForTheRig = regexp.MustCompile(`(?m)^.*(git (init|remote)|kind (create|delete)|aws eks|--watch|/proxy/).*\n`)
)

// follow runs the commands under a heading. A CUE block is written to the file that its first comment names.
func (g guide) follow(t *testing.T, heading string) {
	t.Helper()
	_, section, found := strings.Cut(g.page, "\n## "+heading+"\n")
	if !found {
		t.Fatalf("the page has no section %q", heading)
	}
	section, _, _ = strings.Cut(section, "\n## ")

	for _, block := range codeBlock.FindAllStringSubmatch(section, -1) {
		language, code := block[1], block[2]
		if language == "cue" {
			g.repo.Write(t, strings.Fields(code)[1], code)
		} else {
			g.repo.Run(t, notForTheRig.ReplaceAllString(code, ""))
		}
	}
}

// replaceIn edits a file of the fleet, as a reader does to put in an address of their own.
func replaceIn(t *testing.T, repo *rig.Repository, name, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repo.Dir, name))
	check(t, err)
	if !strings.Contains(string(text), old) {
		t.Fatalf("%s does not hold %q", name, old)
	}
	repo.Write(t, name, strings.ReplaceAll(string(text), old, replacement))
}

// acceptLoopback is CUE for a fleet whose spokes have the rig's addresses.
const acceptLoopback = `
fleet: ignore: [{rule: "insecure-cluster", reason: "This Argo CD runs in no pod, and reaches its spokes on loopback."}]
`

// startLab follows the tutorial until Argo CD has deployed the lab preset.
func startLab(t *testing.T) (*rig.Rig, guide) {
	t.Helper()
	r := rig.Start(t, "mgmt", "dev", "prd")
	for name := range r.Clusters {
		r.AddContext(t, "kind-"+name, name)
	}
	repo := r.NewRepository(t)
	tutorial := readGuide(t, "tutorial.md", repo)

	tutorial.follow(t, "Start a fleet")
	for _, spoke := range []string{"dev", "prd"} {
		replaceIn(t, repo, "clusters/"+spoke+".cue", "https://"+spoke+"-control-plane:6443", r.Clusters[spoke].URL)
	}
	repo.Write(t, "loopback.cue", "package fleet\n"+acceptLoopback)
	repo.Run(t, "garboard compile")
	tutorial.follow(t, "Publish")
	tutorial.follow(t, "Bootstrap")
	r.StartArgoCD(t, "mgmt")
	r.AwaitGreen(t, repo.Tip(t))
	return r, tutorial
}

func TestTutorial(t *testing.T) {
	requireLive(t)
	r, tutorial := startLab(t)
	repo := tutorial.repo

	page := r.Kubectl(t, "prd", `--namespace hello get configmap/hello --output 'jsonpath={.data.index\.html}'`)
	if page != "Good day from prd\n" {
		t.Errorf("prd serves %q", page)
	}

	tutorial.follow(t, "Change a cluster")
	r.AwaitGreen(t, repo.Tip(t))
	for spoke, want := range map[string]string{"dev": "3", "prd": "2"} {
		got := r.Kubectl(t, spoke, "--namespace hello get deployment/hello --output 'jsonpath={.spec.replicas}'")
		if got != want {
			t.Errorf("%s has %s replicas, want %s", spoke, got, want)
		}
	}

	tutorial.follow(t, "Add an addon")
	deployed := r.AwaitGreen(t, repo.Tip(t))
	if deployed.Objects.Get(t, "mgmt/Deployment/kube-system/metrics-server").UID == "" {
		t.Error("mgmt has no metrics-server")
	}

	tutorial.follow(t, "Take it down")
	requireTornDown(t, r, repo, deployed)
}

// requireTornDown fails unless all that the fleet had deployed is gone but its namespaces, while Argo CD still runs.
func requireTornDown(t *testing.T, r *rig.Rig, repo *rig.Repository, deployed rig.State) {
	t.Helper()
	remaining := r.Snapshot(t)
	for key := range repo.Published(t, deployed.Commit) {
		stays := remaining[key].UID != ""
		if stays != (key.Kind == "Namespace") {
			t.Errorf("after the teardown, %s exists: %t", key, stays)
		}
	}
}
