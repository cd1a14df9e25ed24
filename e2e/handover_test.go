package e2e

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
)

// handedOver are the Applications of testdata/handwritten, each of which deploys a ConfigMap of its own name.
// A parent holds the first two. An ApplicationSet makes each of the others, with another kind of source.
var handedOver = []string{"plain", "chart", "set-helm", "set-kustomize", "set-sources"}

// TestHandOver imports a running hand-written repository, and runs the commands that the report ends with.
func TestHandOver(t *testing.T) {
	requireLive(t)
	r := rig.StartInstalled(t, []string{"mgmt"}, []string{"dev"})
	r.StartApplicationSets(t, "mgmt")
	old := deployHandwritten(t, r)
	before := r.Snapshot(t)

	fleet := r.NewRepository(t)
	report := fleet.Run(t, "garboard import "+old.Dir+" --kubernetes 1.34 --fleet-repo "+fleet.URL)
	t.Log(report)
	fleet.Run(t, handOverScript(t, report))

	after := r.AwaitGreen(t, fleet.Tip(t))
	for _, name := range handedOver {
		requireSameUIDs(t, before, after.Objects, "dev/ConfigMap/shop/"+name)
		application := r.Application(t, name)
		if string(application.UID) != before.Get(t, "mgmt/Application/argocd/"+name).UID {
			t.Errorf("the Application %s was made anew", name)
		}
		if application.Spec.Source.RepoURL != fleet.URL || len(application.Spec.Sources) > 0 {
			t.Errorf("%s does not follow the fleet: %+v", name, application.Spec)
		}
	}
	requireSameUIDs(t, before, after.Objects, "dev/PersistentVolumeClaim/shop/data")
}

func deployHandwritten(t *testing.T, r *rig.Rig) *rig.Repository {
	t.Helper()
	repo := r.NewRepository(t)
	files := os.DirFS("testdata/handwritten")
	check(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		repo.Write(t, name, strings.ReplaceAll(string(text), "https://git.example.com/acme/gitops.git", repo.URL))
		return err
	}))
	repo.Commit(t)
	repo.Run(t, "git push --quiet origin main && kubectl --context mgmt apply -f project.yaml -f root.yaml")

	for _, name := range handedOver {
		r.Await(t, name, "to be Synced", func(a rig.Application) bool {
			return a.Status.Sync.Status == "Synced" && a.Operation == nil
		})
	}
	return repo
}

// handOverScript turns the report's last section into a script, by doing what its comments tell a person to do.
func handOverScript(t *testing.T, report string) string {
	t.Helper()
	_, steps, found := strings.Cut(report, "To hand the Applications over")
	if !found {
		t.Fatal("the report has no hand-over")
	}
	_, steps, _ = strings.Cut(steps, "\n")

	script := `kubectl() { command kubectl --context mgmt "$@"; }` + "\n"
	for line := range strings.Lines(steps) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "# Commit the fleet"):
			line = "git add --all && git commit --quiet --message 'Import the fleet'"
		case strings.HasPrefix(line, "garboard bootstrap"):
			command, _, _ := strings.Cut(line, "#")
			line = command + " --context mgmt | sh"
		}
		script += line + "\n"
	}
	return script
}
