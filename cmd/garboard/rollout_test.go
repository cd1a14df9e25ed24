package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/command/rollout/hubtest"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

const stagedHeader = `package fleet

fleet: repo: %q
fleet: stages: [
	{name: "dev", selector: env: "dev"},
	{name: "canary", selector: env: "canary", soak: *"0s" | string},
	{name: "prd", selector: {}, batch: 1},
]
projects: wide: destinations: [{name: "*", namespace: "*"}]
projects: wide: clusterResourceWhitelist: [{group: "*", kind: "*"}]
clusters: [_]: kubernetes: "1.34"
clusters: mgmt: {}
for name, stage in {dev: "dev", canary: "canary", eu: "prd", us: "prd"} {
	clusters: (name): {hub: *"mgmt" | string, labels: {env: stage, spoke: "true"}}
}
addons: [_]: {project: "wide", namespace: "shop", selector: *{spoke: "true"} | {env: string}}
addons: web: resources: server: {
	apiVersion: "apps/v1"
	kind:       "Deployment"
	metadata: name: "server"
	spec: selector: matchLabels: app: "web"
	spec: template: metadata: labels: app: "web"
	spec: template: spec: containers: [{name: "main", image: %q}]
}
_config: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "settings"}
_claim: {
	apiVersion: "v1"
	kind:       "PersistentVolumeClaim"
	metadata: name: "data"
	spec: {accessModes: ["ReadWriteOnce"], resources: requests: storage: *"1Gi" | string}
}
`

const oldImage, newImage = "registry.example.com/web:1", "registry.example.com/web:2"

// stagedFleet is a fleet with a git server and a fake hub, which has synced oldImage.
type stagedFleet struct {
	*testing.T
	dir, bare, url string
	hub            *hubtest.Hub
	environment    []string
	// gitFailures is how many of the next requests the git server fails.
	gitFailures atomic.Int32
}

func newStagedFleet(t *testing.T, parts ...string) *stagedFleet {
	t.Parallel()
	f := &stagedFleet{T: t, dir: gittest.Init(t, map[string]string{"README": ""})}
	f.bare = gittest.Bare(t, f.dir)
	server := gittest.Handler(t, f.bare, "")
	f.url = gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.gitFailures.Add(-1) >= 0 {
			http.Error(w, "restarting", http.StatusBadGateway)
			return
		}
		server.ServeHTTP(w, r)
	}))
	f.environment = append(gittest.Environment(),
		"PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "GARBOARD_CACHE="+t.TempDir(), "GARBOARD_MIRROR="+t.TempDir())
	f.hub = f.startHub("mgmt")

	f.merge(oldImage, parts...)
	f.expect(0, "publish --push --all-stages")
	f.hub.Settle()
	return f
}

func (f *stagedFleet) startHub(name string) *hubtest.Hub {
	started := hubtest.Start(f, name, f.bare)
	kubeconfig := filepath.Join(f.TempDir(), "kubeconfig")
	testenv.Write(f, kubeconfig, started.Kubeconfig(name))
	for _, variable := range f.environment {
		if others, found := strings.CutPrefix(variable, "KUBECONFIG="); found {
			kubeconfig += string(filepath.ListSeparator) + others
		}
	}
	f.environment = append(f.environment, "KUBECONFIG="+kubeconfig)
	return started
}

func (f *stagedFleet) merge(image string, parts ...string) {
	fleet := fmt.Sprintf(stagedHeader, f.url, image) + strings.Join(parts, "\n") + "\n"
	gittest.Commit(f, f.dir, map[string]string{"fleet.cue": fleet})
}

// running is a garboard process.
type running struct {
	*exec.Cmd
	fleet  *stagedFleet
	output strings.Builder
}

func (f *stagedFleet) start(arguments string) *running {
	f.Helper()
	r := &running{Cmd: exec.CommandContext(f.Context(), "garboard", strings.Fields(arguments)...), fleet: f}
	r.Dir = f.dir
	r.Env = f.environment
	r.Stdout = &r.output
	r.Stderr = &r.output
	if err := r.Start(); err != nil {
		f.Fatal(err)
	}
	return r
}

// expect waits for the end, and returns the output. That must have some texts, in their order.
func (r *running) expect(status int, texts ...string) string {
	r.fleet.Helper()
	_ = r.Wait()
	output := r.output.String()
	if r.ProcessState.ExitCode() != status || strings.Contains(output, hubtest.Token) {
		r.fleet.Fatalf("%s: exit status %d, want %d:\n%s", r.Args, r.ProcessState.ExitCode(), status, output)
	}
	rest := output
	for _, text := range texts {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			r.fleet.Fatalf("%s: no %q in its place:\n%s", r.Args, text, output)
		}
	}
	return output
}

func (f *stagedFleet) expect(status int, arguments string, texts ...string) string {
	f.Helper()
	return f.start(arguments).expect(status, texts...)
}

func (f *stagedFleet) tip() string { return gittest.Git(f, f.bare, "rev-parse", "hydrated") }

func (f *stagedFleet) awaitCommitAfter(old string) {
	f.Helper()
	deadline := time.Now().Add(time.Minute)
	for f.tip() == old {
		if time.Now().After(deadline) {
			f.Fatal("nothing was published")
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// wantImage checks which clusters have an image at the tip.
func (f *stagedFleet) wantImage(image string, want ...string) {
	f.Helper()
	var got []string
	for _, cluster := range []string{"dev", "canary", "eu", "us"} {
		file := "hydrated:clusters/" + cluster + "/addons/web/deployment_shop_server.yaml"
		if strings.Contains(gittest.Git(f, f.bare, "show", file), image) {
			got = append(got, cluster)
		}
	}
	if !slices.Equal(got, want) {
		f.Fatalf("%s is on %s, want %s", image, got, want)
	}
}

// setHealth makes the hub report a health for one Application, whatever it has synced.
func (f *stagedFleet) setHealth(name, health string) {
	f.hub.Distort(func(application *hub.Application) {
		if application.Metadata.Name == name {
			application.Status.Health.Status = health
		}
	})
}

// keepOutOfSync makes the hub report that an Application never syncs.
func (f *stagedFleet) keepOutOfSync(name string) {
	f.hub.Distort(func(application *hub.Application) {
		if application.Metadata.Name == name {
			application.Status.Sync.Status = "OutOfSync"
		}
	})
}

// pushOthersCommits puts more commits on the branch than a rollout reads at first.
func (f *stagedFleet) pushOthersCommits() {
	tip := f.tip()
	for range 30 {
		tip = gittest.Git(f, f.bare, "commit-tree", "-p", tip, "-m", "Another fleet's commit", tip+"^{tree}")
	}
	gittest.Git(f, f.bare, "update-ref", "refs/heads/hydrated", tip)
}

func TestRolloutReachesEveryStageButNoHeldCluster(t *testing.T) {
	f := newStagedFleet(t)
	f.environment = append(f.environment, "ARGOCD_SERVER="+f.hub.URL, "ARGOCD_AUTH_TOKEN="+hubtest.Token)
	f.merge(newImage, `clusters: us: hold: "an incident is open"`)
	before := f.tip()
	f.expect(0, "rollout --dry-run", "stage dev: would publish dev", "stage canary", "stage prd")
	if f.tip() != before {
		t.Fatal("a dry run published")
	}

	f.expect(2, "rollout --until canray", `"canary"`)
	f.expect(0, "rollout --until canary", "stage dev: published", "dev: 1 of 1 ready", "stage canary: published")
	f.wantImage(newImage, "dev", "canary")
	summary := filepath.Join(t.TempDir(), "summary.md")
	f.expect(0, "rollout --summary "+summary, "us is held: an incident is open", "stage prd: published")
	f.wantImage(newImage, "dev", "canary", "eu")
	if text, _ := os.ReadFile(summary); !strings.Contains(string(text), "| prd | eu | healthy |") {
		t.Errorf("the summary is:\n%s", text)
	}

	end := f.tip()
	f.expect(0, "rollout")
	if f.tip() != end {
		t.Error("a rollout with nothing to do made a commit")
	}
}

func TestRolloutStopsAtABadImageAndReverts(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(hubtest.BrokenImage)
	const cause = "Application dev-web on cluster dev is Degraded: Deployment/server: it exceeded its progress deadline"
	f.expect(1, "rollout --timeout 5s", cause)
	f.wantImage(hubtest.BrokenImage, "dev")

	// Nothing waits for dev any more, and that must not pass for success.
	f.expect(1, "rollout --timeout 5s --revert", "put back", cause)
	f.wantImage(oldImage, "dev", "canary", "eu", "us")
	f.expect(1, "rollout --timeout 5s", cause)

	f.merge(hubtest.BrokenImage, `addons: notes: {selector: env: "prd", resources: settings: _config}`)
	f.expect(1, "rollout --timeout 5s", cause)
	f.wantImage(hubtest.BrokenImage, "dev")

	f.merge(newImage)
	f.expect(0, "rollout")
	f.wantImage(newImage, "dev", "canary", "eu", "us")
}

func TestRolloutDoesNotRevertAtTheCostOfData(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(hubtest.BrokenImage, `addons: web: resources: data: _claim`)
	f.expect(1, "rollout --timeout 5s --revert", "PersistentVolumeClaim/data", "nothing was put back")
	f.wantImage(hubtest.BrokenImage, "dev")
}

func TestRolloutRevertsWhatTheAPIServerTakesBack(t *testing.T) {
	const claim = `addons: web: resources: data: _claim`
	f := newStagedFleet(t, claim)
	f.merge(hubtest.BrokenImage, claim+` & {spec: resources: requests: storage: "2Gi"}`)
	f.expect(1, "rollout --timeout 5s --revert", "nothing was put back: dev would refuse", "PersistentVolumeClaim/data")
	f.wantImage(hubtest.BrokenImage, "dev")

	// A claim that never grew is no obstacle.
	f.hub.Distort(func(application *hub.Application) {
		if application.Status.Health.Status == hub.Degraded {
			data := hub.Object{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data"}
			application.Status.Resources = []hub.Resource{{Object: data, Status: "OutOfSync"}}
		}
	})
	f.expect(1, "rollout --timeout 5s --revert --format json", `"status": "reverted"`, `"error": "stage dev`)
	f.wantImage(hubtest.BrokenImage)
}

func TestRolloutDoesNotTakeAnotherRunsRevertForSuccess(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(hubtest.BrokenImage)
	before := f.tip()
	patient := f.start("rollout")
	f.awaitCommitAfter(before)
	f.expect(1, "rollout --timeout 5s --revert", "put back")
	patient.expect(1, "another rollout's revert")
	f.wantImage(hubtest.BrokenImage)
}

func TestRolloutAndAnAddonThatWasUnhealthyAlready(t *testing.T) {
	const notes = `addons: notes: resources: settings: _config`
	f := newStagedFleet(t, notes)
	f.setHealth("dev-notes", hub.Degraded)
	f.merge(newImage, notes)
	f.expect(0, "rollout --until canary")

	f.merge(newImage, notes+` & {data: a: "b"}`)
	f.expect(1, "rollout --timeout 5s", "dev-notes", "it was Degraded before this change too")
	f.expect(0, "rollout --cluster eu --addon web", "not checking canary, dev: the stages before prd")
	f.wantImage(newImage, "dev", "canary", "eu")
}

func TestRolloutWaitsForAPersonOrAWindow(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(oldImage, `addons: notes: {resources: settings: _config,
		application: spec: syncPolicy: automated: enabled: false}`)
	f.expect(1, "rollout --timeout 6s", "not ready within 6s", "dev-notes", "someone must sync it")

	f.keepOutOfSync("dev-web")
	f.merge(newImage, `projects: wide: syncWindows: [{kind: "deny", schedule: "0 0 * * *", duration: "24h",
		applications: ["*"]}]`)
	f.expect(1, "rollout --timeout 6s --allow-delete dev/notes",
		`dev-web`, `a sync window of its project (deny "0 0 * * *" for 24h) is closed`)
	f.wantImage(newImage, "dev")
}

func TestRolloutStopsWhenASoakFails(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(newImage, `fleet: stages: [_, {soak: "1h"}, _]`)
	var healthyLooks int
	before := f.tip()
	f.hub.Distort(func(application *hub.Application) {
		status := &application.Status
		isDeployed := len(status.History) == 2 && status.Sync.Revision != before
		if application.Metadata.Name == "canary-web" && isDeployed && status.Health.Status == hub.Healthy {
			healthyLooks++
			if healthyLooks > 8 {
				status.Health.Status = hub.Degraded
			}
		}
	})
	f.expect(1, "rollout", "stage canary failed during its soak")
	f.wantImage(newImage, "dev", "canary")
}

func TestRolloutDoesNotRepeatASoakThatTheHubVouchesFor(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(newImage, `fleet: stages: [_, {soak: "1h"}, _]`)
	f.expect(0, "publish --push --cluster dev --cluster canary")
	f.hub.Settle()
	f.hub.Distort(func(application *hub.Application) {
		earlier := time.Now().Add(-2 * time.Hour).Truncate(time.Hour)
		application.Status.Health.LastTransitionTime = earlier
		application.Status.History = []struct{ DeployedAt time.Time }{{earlier}}
	})
	f.expect(0, "rollout")
	f.wantImage(newImage, "dev", "canary", "eu", "us")
}

func TestRolloutOutlastsShortOutagesOnly(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(newImage)
	before := f.tip()
	f.hub.Fail(1000)
	f.expect(2, "rollout --timeout 1s --revert", "cannot read hub mgmt", "503")
	f.expect(2, "status --live", "cannot read hub mgmt")
	if f.tip() != before {
		t.Fatal("it published what it could not watch")
	}

	f.hub.Fail(0)
	rollout := f.start("rollout --until canary")
	f.awaitCommitAfter(before)
	f.hub.Fail(2)
	f.gitFailures.Store(5)
	rollout.expect(0, "trying again")
	f.wantImage(newImage, "dev", "canary")
}

func TestRolloutGivesWayToANewerMerge(t *testing.T) {
	f := newStagedFleet(t)
	f.setHealth("dev-web", "Progressing")
	f.merge(hubtest.BrokenImage)
	before := f.tip()
	older := f.start("rollout --revert")
	f.awaitCommitAfter(before)

	f.merge(newImage)
	f.expect(0, "publish --push --stage dev")
	f.hub.Distort(nil)
	older.expect(1, "has changed dev")
	f.wantImage(newImage, "dev")
	f.wantImage(hubtest.BrokenImage)
}

func TestTwoRolloutsOfOneCommit(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(newImage)
	before := f.tip()
	first := f.start("rollout")
	second := f.start("rollout")
	first.expect(0)
	second.expect(0)
	f.wantImage(newImage, "dev", "canary", "eu", "us")
	if commits := gittest.Git(t, f.bare, "rev-list", "--count", before+"..hydrated"); commits != "4" {
		t.Errorf("%s commits, want one for each of the four batches", commits)
	}
}

func TestRolloutResumesAfterKills(t *testing.T) {
	f := newStagedFleet(t)
	random := rand.New(rand.NewPCG(12, 1))
	killRepeatedly := func() {
		for range 10 {
			rollout := f.start("rollout")
			time.Sleep(time.Duration(random.IntN(4000)) * time.Millisecond)
			_ = rollout.Process.Kill()
			_ = rollout.Wait()
		}
	}

	f.merge(hubtest.BrokenImage)
	killRepeatedly()
	f.expect(1, "rollout --timeout 5s", "dev-web")
	f.wantImage(hubtest.BrokenImage, "dev")

	f.merge(newImage)
	killRepeatedly()
	f.expect(0, "rollout")
	f.wantImage(newImage, "dev", "canary", "eu", "us")
	end := f.tip()
	f.expect(0, "publish --push --all-stages")
	if f.tip() != end {
		t.Error("the rollout left something to publish")
	}
	gittest.Fsck(t, f.bare)
}

const databaseAddon = `addons: db: {selector: env: "dev", resources: settings: _config}`

func TestRolloutSyncsAFirstStepBeforeTheChange(t *testing.T) {
	f := newStagedFleet(t, databaseAddon, `addons: db: resources: data: _claim`)
	f.merge(oldImage, databaseAddon, `addons: store: {selector: env: "dev", resources: data: _claim}`)
	f.expect(0, "rollout --dry-run", "would first put Prune=false,Delete=false on PersistentVolumeClaim/data")

	// A run that finds the step published must wait for it all the same.
	f.expect(0, "publish --push --prepare --stage dev")
	step := f.tip()
	f.expect(0, "rollout --until dev")
	if f.tip() == step || !slices.Contains(f.hub.Synced("dev-db"), step) {
		t.Errorf("dev-db synced %s, and the first step is %s", f.hub.Synced("dev-db"), step)
	}
}

func TestRolloutPreparesNothingForAChangeThatIsRefused(t *testing.T) {
	f := newStagedFleet(t, databaseAddon)
	f.merge(oldImage)
	before := f.tip()
	f.expect(1, "rollout", "error[deletion]", "would be deleted")
	if f.tip() != before {
		t.Fatal("it published a step")
	}
	f.expect(0, "rollout --until dev --allow-delete dev/db", "dev-db is not yet removed", "1 of 1 ready")
}

func TestRolloutMovesAClusterToAnotherHub(t *testing.T) {
	const secondHub = `clusters: east: {}`
	f := newStagedFleet(t, secondHub)
	east := f.startHub("east")
	east.Settle()
	f.merge(oldImage, secondHub, `clusters: dev: hub: "east"`)

	bothWays := f.environment
	f.environment = append(slices.Clone(bothWays), "ARGOCD_SERVER="+f.hub.URL, "ARGOCD_AUTH_TOKEN="+hubtest.Token)
	f.expect(2, "rollout", "cannot read hub east", "that Argo CD is hub mgmt")

	f.environment = bothWays
	f.expect(0, "rollout --until dev", "take the finalizer off", "stage dev: published")
	if len(east.Synced("dev-web")) != 1 || len(f.hub.Synced("garboard.dev")) != 2 {
		t.Errorf("east synced %s, and the old parent %s", east.Synced("dev-web"), f.hub.Synced("garboard.dev"))
	}
}

func TestRolloutRenamesAnAddonAndRemovesACluster(t *testing.T) {
	const spare = `clusters: spare: {hub: "mgmt", labels: {env: "dev", spoke: "true"}}`
	f := newStagedFleet(t, spare, `addons: db: {selector: env: "dev", resources: data: _claim}`)
	f.merge(oldImage, `addons: store: {selector: env: "dev", resources: data: _claim}`)
	f.expect(0, "rollout --stage dev --allow-delete spare/*", "take the finalizer off the Application of db (dev)",
		"stage dev: published", "spare: 3 of 3 ready")
}

func TestRolloutResumesFromAShallowCloneBehindOtherCommits(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(hubtest.BrokenImage)
	f.expect(0, "publish --push --stage dev")
	f.pushOthersCommits()

	f.dir = gittest.Clone(t, f.dir, "--depth", "1")
	f.expect(1, "rollout --timeout 5s", "dev-web on cluster dev is Degraded")
	f.wantImage(hubtest.BrokenImage, "dev")
}

func TestRolloutFindsItsLastBatchBehindOtherCommits(t *testing.T) {
	f := newStagedFleet(t)
	f.merge(hubtest.BrokenImage)
	f.expect(0, "publish --push --all-stages")
	f.pushOthersCommits()
	f.expect(1, "rollout --timeout 5s", "dev-web on cluster dev is Degraded")
}

func TestRolloutWaitsForAProject(t *testing.T) {
	const project = "hydrated:argocd/mgmt/appproject.argoproj.io_argocd_wide.yaml"
	const cause = "Application garboard on hub mgmt is OutOfSync"
	f := newStagedFleet(t)
	f.keepOutOfSync("garboard")
	f.merge(oldImage, `projects: wide: description: "edited"`)
	f.expect(1, "rollout --timeout 3s", "stage dev: published", cause)
	f.expect(1, "rollout --timeout 3s --revert", "put back dev", cause, "has not healed it")
	if strings.Contains(gittest.Git(t, f.bare, "show", project), "edited") {
		t.Error("the project was not put back")
	}

	f.hub.Distort(nil)
	f.expect(0, "rollout", "stage dev: published")
	if !slices.Contains(f.hub.Synced("garboard"), f.tip()) {
		t.Error("the rollout ended before the root had synced")
	}
}

func TestRolloutWaitsForAClusterSecret(t *testing.T) {
	const registered = `for name in ["dev", "eu"] {
		clusters: (name): {server: "https://\(name).example.com", register: aws: clusterName: %q}
	}`
	f := newStagedFleet(t, fmt.Sprintf(registered, "one"))
	f.keepOutOfSync("garboard.dev")
	f.merge(oldImage, fmt.Sprintf(registered, "two"))
	const cause = "Application garboard.dev on cluster dev is OutOfSync"
	f.expect(1, "rollout --timeout 3s", cause)
	f.merge(oldImage, fmt.Sprintf(registered, "two"), "// An unrelated merge.")
	f.expect(1, "rollout --timeout 3s", cause)
	f.expect(0, "diff --remote "+f.url, "Now", "stage prd")

	f.hub.Distort(nil)
	f.expect(0, "rollout", "stage prd: published")
	if !slices.Contains(f.hub.Synced("garboard.eu"), f.tip()) {
		t.Error("the rollout ended before the cluster's Application had synced")
	}
}

func TestRolloutWaitsUntilAHookIsSeen(t *testing.T) {
	const hook = `addons: web: resources: hook: _config & {
		metadata: annotations: "argocd.argoproj.io/hook": "PostSync"
	}`
	f := newStagedFleet(t, hook)
	before := f.tip()
	f.hub.Distort(func(application *hub.Application) { application.Status.Sync.Revision = before })
	f.merge(oldImage, hook+` & {data: a: "b"}`)
	f.expect(1, "rollout --timeout 3s", "dev-web on cluster dev has not seen the commit yet")
}

func TestStatusLive(t *testing.T) {
	f := newStagedFleet(t)
	f.setHealth("eu-web", hub.Degraded)
	f.expect(0, "status --live", "Degraded", "eu-web is Degraded")

	var status struct {
		Clusters []struct{ Name, Sync, Health string }
	}
	output := f.expect(0, "status --live --format json -l env=prd")
	if err := json.NewDecoder(strings.NewReader(output)).Decode(&status); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(status.Clusters); got != "[{eu Synced Degraded} {us Synced Healthy}]" {
		t.Errorf("got %s", got)
	}
}
