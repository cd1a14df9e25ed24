package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
	"github.com/garboard/garboard/internal/testenv"
)

// threeStages has a cluster in each stage, and east, which a test may hold, in the last.
const threeStages = `
fleet: stages: [
	{name: "dev", selector: env: "dev"},
	{name: "canary", selector: env: "canary", soak: "3s"},
	{name: "prd", selector: {}, batch: 1},
]
clusters: dev: labels: env: "dev"
clusters: mgmt: labels: env: "canary"
clusters: prd: hub: "mgmt"
clusters: east: {}
addons: web: selector: {}`

const (
	firstImage  = "registry.example.com/app:1"
	secondImage = "registry.example.com/app:2"
	holdEast    = `clusters: east: hold: "an incident is open"`
)

func webWith(image string) string {
	return fmt.Sprintf(`addons: web: resources: server: _deployment & {_image: %q}`, image)
}

// TestRollout runs `garboard rollout` against Argo CD.
func TestRollout(t *testing.T) {
	run := runScenarios(t)
	run("stages", rollThroughStages)
	run("kills", rollWithKills)
	run("moves", rollMoves)
	run("leftovers and stuck parents", rollPastLeftoversToAStuckParent)
	run("roles", rollWithReadOnlyRoles)
}

// deployInStages is deploy for a fleet with stages. From then on, Argo CD sees each commit by itself.
func (s *scenario) deployInStages(parts ...string) {
	s.Helper()
	s.write(parts...)
	s.repo.Run(s, `garboard publish --push --all-stages
		for hub in $(ls rendered/argocd); do garboard bootstrap "$hub" | sh; done`)
	s.awaitGreen()
	s.repo.KeepPolling(s)
}

// expect runs a script that must exit with a status and print some texts.
func (s *scenario) expect(status int, script string, texts ...string) {
	s.Helper()
	result := s.rig.Try(s.repo.Dir, script)
	output := result.Stdout + result.Stderr
	s.Log("\n" + output)
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](result.Err); ok {
		got = exit.ExitCode()
	} else {
		check(s.T, result.Err)
	}
	if got != status {
		s.Fatalf("exit status %d, want %d", got, status)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			s.Fatalf("the output lacks %q", text)
		}
	}
}

// wantRunning asks the clusters themselves.
func (s *scenario) wantRunning(image string, clusters ...string) {
	s.Helper()
	const query = "--namespace shop get deployment/server --output 'jsonpath={.spec.template.spec.containers[0].image}'"
	for _, cluster := range clusters {
		if got := s.rig.Kubectl(s, cluster, query); got != image {
			s.Fatalf("%s runs %s, want %s", cluster, got, image)
		}
	}
}

// wantUntouched fails if any commit after one has changed the folder of one of the clusters.
func (s *scenario) wantUntouched(since string, clusters ...string) {
	s.Helper()
	script := "git fetch --quiet origin && git log --oneline " + since + "..origin/hydrated --"
	if commits := s.repo.Run(s, script+" clusters/"+strings.Join(clusters, " clusters/")); commits != "" {
		s.Fatalf("these commits changed one of %s:\n%s", clusters, commits)
	}
}

func rollThroughStages(s *scenario) {
	s.deployInStages(threeStages, webWith(firstImage))
	start := s.repo.Tip(s)

	s.write(threeStages, holdEast, webWith(rig.BrokenImage))
	s.expect(1, "garboard rollout --timeout 30s", "Application dev-web", "Deployment/server", "Waiting for rollout")
	s.wantRunning(rig.BrokenImage, "dev")
	s.expect(1, "garboard rollout --timeout 30s --revert", "put back", "healthy again")
	s.wantRunning(firstImage, "dev", "mgmt", "prd", "east")
	s.wantUntouched(start, "mgmt", "prd", "east")

	s.write(threeStages, holdEast, webWith(secondImage))
	s.expect(0, "garboard rollout")
	s.wantRunning(secondImage, "dev", "mgmt", "prd")
	s.wantRunning(firstImage, "east")
	s.wantUntouched(start, "east")
	s.expect(0, "garboard status --live", "Healthy")

	s.write(threeStages, webWith(secondImage))
	s.expect(0, "garboard rollout")
	s.wantRunning(secondImage, "east")
}

// rollWithKills kills 20 runs. Whenever one ends by itself first, it checks the end and starts on another image.
func rollWithKills(s *scenario) {
	s.deployInStages(threeStages, webWith(firstImage))
	start := s.repo.Tip(s)
	random := rand.New(rand.NewPCG(1, 2))

	kills := 0
	for version := 2; kills < 20; version++ {
		image := fmt.Sprint("registry.example.com/app:", version)
		s.write(threeStages, holdEast, webWith(image))
		for kills < 20 {
			// Each run checks the earlier stages again, so some must live long enough to get past them.
			seconds := 16 * random.Float64()
			const script = "timeout --signal KILL %.2f garboard rollout || { test $? = 137 && echo killed; }"
			if !strings.HasSuffix(s.repo.Run(s, fmt.Sprintf(script, seconds)), "killed\n") {
				break
			}
			kills++
			s.Logf("kill %d after %.2f s, at %.10s", kills, seconds, s.repo.Tip(s))
		}

		s.expect(0, "garboard rollout")
		s.wantRunning(image, "dev", "mgmt", "prd")
		s.wantUntouched(start, "east")
		s.expect(0, "garboard publish --push --all-stages --dry-run", "nothing to publish")
	}

	s.write(threeStages, holdEast, webWith(rig.BrokenImage))
	good := s.repo.Tip(s)
	s.expect(137, "timeout --signal KILL 10 garboard rollout || exit $?")
	s.expect(1, "garboard rollout --timeout 15s", "Application dev-web")
	s.wantUntouched(good, "mgmt", "prd", "east")
}

func rollMoves(s *scenario) {
	const secondHub = `clusters: east: {}`
	const serverKey = "dev/Deployment/shop/server"
	server := onDev("web", `resources: server: _deployment`)
	s.deployInStages(secondHub, server, database)
	before := s.synced.Objects

	withoutClaim := onDev("db", `resources: settings: _config`)
	moved := []string{secondHub, server, withoutClaim, `addons: web: resources: data: _claim`}
	s.write(moved...)
	s.expect(0, "garboard rollout", "Prune=false,Delete=false")
	s.awaitGreen()
	requireSameUIDs(s.T, before, s.synced.Objects, claimKey, settingsKey, serverKey)

	s.write(append(moved, `clusters: dev: hub: "east"`)...)
	s.expect(0, "garboard rollout", "take the finalizer off")
	const application = "--namespace argocd application/dev-db"
	if s.exists("mgmt", application) || !s.exists("east", application) {
		s.Errorf("the Applications are %s", s.rig.Applications(s))
	}
	s.awaitGreen()
	requireSameUIDs(s.T, before, s.synced.Objects, claimKey, settingsKey, serverKey)
}

func rollPastLeftoversToAStuckParent(s *scenario) {
	settings := onDev("db", `resources: settings: _config`)
	s.deployInStages(settings, `addons: db: resources: data: _claim`,
		`addons: db: resources: data: metadata: annotations: "argocd.argoproj.io/sync-options": "Prune=false"`)
	s.write(settings)
	s.expect(0, "garboard rollout --timeout 1m --allow-delete dev/db/PersistentVolumeClaim/data")
	if !s.exists("dev", "--namespace shop pvc/data") {
		s.Error("the claim is gone")
	}

	// The hub's own sync timeout is far longer than these waits.
	laterWave := onDev("ui", `after: ["api"], resources: page: _config`)
	s.write(settings, onDev("api", `resources: server: _broken`), laterWave)
	s.expect(1, "garboard rollout --timeout 30s --revert --allow-delete 'dev/api' --allow-delete dev/ui",
		"its parent garboard.dev is stuck", "controller.sync.timeout.seconds")
}

// manualBlocks returns the YAML examples of docs/rollout.md.
func manualBlocks(t *testing.T) []string {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "rollout.md"))
	check(t, err)
	var blocks []string
	for _, rest := range strings.Split(string(page), "```yaml\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		blocks = append(blocks, block)
	}
	return blocks
}

// rollWithReadOnlyRoles uses the two roles as the manual gives them.
func rollWithReadOnlyRoles(s *scenario) {
	server := func(image string) string { return onDev("web", "") + webWith(image) }
	s.deployInStages(server(firstImage))
	blocks := manualBlocks(s.T)

	s.rig.Apply(s, "mgmt", blocks[0])
	s.write(server(secondImage))
	s.expect(0, `reader=$(mktemp)
		kubectl config view --flatten --minify --context mgmt > "$reader"
		token=$(kubectl --context mgmt --namespace argocd create token garboard-rollout)
		export KUBECONFIG="$reader"
		kubectl config set-credentials mgmt --token "$token"
		if kubectl --context mgmt --namespace argocd auth can-i patch applications; then exit 9; fi
		garboard rollout
		rm "$reader"`)
	s.wantRunning(secondImage, "dev")

	for i, name := range []string{"argocd-cm", "argocd-rbac-cm"} {
		patch := "--namespace argocd patch configmap " + name + " --type merge --patch-file /dev/stdin"
		s.rig.Kubectl(s, "mgmt", patch+" <<'PATCH'\n"+blocks[i+1]+"PATCH")
	}
	url, token := s.rig.StartAPI(s, "mgmt", "garboard")
	throughAPI := "export KUBECONFIG=/dev/null ARGOCD_SERVER=" + url + " ARGOCD_AUTH_TOKEN="
	s.write(server(rig.BrokenImage))
	s.expect(2, throughAPI+"not-the-token; garboard rollout", "401")
	s.expect(1, throughAPI+token+"; garboard rollout --timeout 25s --revert", "Deployment/server", "healthy again")
	s.wantRunning(secondImage, "dev")
}
