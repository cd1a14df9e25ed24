package publish_test

import (
	"bufio"
	"context"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/testenv"
)

// target is a repository with the way to publish to it.
type target struct {
	repository, url, sshKey, knownHosts string
	// certificate is the file that a process has to trust for HTTPS.
	certificate string
	// cluster is the one that a process selects; empty for all.
	cluster string
}

func overHTTP(t *testing.T, source string) target {
	bare, url := serve(t, source)
	return target{repository: bare, url: url}
}

func overHTTPS(t *testing.T, source string) target {
	if runtime.GOOS != "linux" {
		return overHTTP(t, source) // only there does Go read SSL_CERT_FILE
	}
	bare := gittest.Bare(t, source)
	server := gittest.ServeTLS(t, gittest.Handler(t, bare, token))
	certificate := filepath.Join(t.TempDir(), "server.pem")
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	testenv.Write(t, certificate, string(encoded))
	return target{repository: bare, url: server.URL + "/fleet.git", certificate: certificate}
}

func overSSH(t *testing.T, source string) target {
	bare := gittest.Bare(t, source)
	server := gittest.ServeSSH(t, bare)
	return target{repository: bare, url: server.URL, sshKey: server.Key, knownHosts: server.KnownHosts}
}

func (to target) apply(o publish.Options) publish.Options {
	if to.url != "" {
		o = pushing(o, to.url)
		o.Credentials.SSHKey = to.sshKey
	}
	return o
}

func TestTwentyRacingPublishers(t *testing.T) {
	source := newFleet(t)
	var commits, jobs []string
	// Each job has the depth-1 clone that CI made when its commit was the newest.
	for i := range 20 {
		commits = append(commits, bump(t, source, fmt.Sprint(i)))
		jobs = append(jobs, gittest.Clone(t, source, "--depth=1"))
	}
	for name, start := range map[string]func(*testing.T, string) target{"HTTP": overHTTP, "SSH": overSSH} {
		t.Run(name, func(t *testing.T) {
			to := start(t, source)
			t.Setenv("SSH_KNOWN_HOSTS", to.knownHosts)
			var publishers sync.WaitGroup
			for _, job := range jobs {
				o := to.apply(current(t, job))
				publishers.Go(func() {
					outcome, err := publish.Publish(t.Context(), o)
					if refusal.Is(err) && strings.Contains(err.Error(), "would roll it back") {
						return
					}
					if err != nil || outcome.Status != publish.Published || len(outcome.Diagnostics) > 0 {
						t.Errorf("%+v, %v", outcome, err)
					}
				})
			}
			publishers.Wait()
			wantVersion(t, to.repository, "hydrated", "19")
			equal(t, "", gittest.Git(t, to.repository, "rev-list", "--merges", "hydrated"))
			var order []int
			const sources = "--format=%(trailers:key=Source-Commit,valueonly)"
			log := gittest.Git(t, to.repository, "log", "--reverse", sources, "hydrated")
			for commit := range strings.FieldsSeq(log) {
				order = append(order, slices.Index(commits, commit))
			}
			if !slices.IsSorted(order) || order[0] < 0 {
				t.Errorf("the sources were published in the order %v", order)
			}
			gittest.Fsck(t, to.repository)
		})
	}
}

// TestMain lets the test binary be a publisher, so that there is a process to kill.
func TestMain(m *testing.M) {
	gittest.Isolate()
	if os.Getenv("BE_A_PUBLISHER") == "" {
		os.Exit(m.Run())
	}
	files := largeTree(os.Args[2]).Addon("prd", "web", configMap("web", os.Args[2]))
	o := target{url: os.Args[3], sshKey: os.Args[4]}.apply(options(os.Args[1], files))
	if cluster := os.Args[5]; cluster != "" {
		o.Only = []string{cluster}
	}
	fmt.Println("starting")
	if _, err := publish.Publish(context.Background(), o); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// publishInProcess kills the publisher after a time, unless that is negative, and returns how long it ran.
func publishInProcess(t *testing.T, root, version string, to target, killAfter time.Duration) time.Duration {
	t.Helper()
	command := exec.Command(os.Args[0], root, version, to.url, to.sshKey, to.cluster)
	var stderr strings.Builder
	command.Stderr = &stderr
	command.Env = append(os.Environ(), "BE_A_PUBLISHER=1",
		"SSL_CERT_FILE="+to.certificate, "SSL_CERT_DIR="+filepath.Dir(to.certificate),
		"SSH_KNOWN_HOSTS="+to.knownHosts, "GORACE=atexit_sleep_ms=0")
	// A publisher that is killed leaves its scratch repository behind.
	scratch, _ := os.MkdirTemp("", "killed-")
	t.Cleanup(func() { os.RemoveAll(scratch) })
	command.Env = append(command.Env, "TMPDIR="+scratch)
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	started := time.Now()
	if killAfter >= 0 {
		time.Sleep(killAfter)
		_ = command.Process.Kill()
	}
	if err := command.Wait(); err != nil && killAfter < 0 {
		t.Fatalf("the next run failed: %v\n%s", err, &stderr)
	}
	return time.Since(started)
}

func TestKilledPublisherLeavesTheOldTipOrTheNew(t *testing.T) {
	for name, start := range map[string]func(*testing.T, string) target{
		"local": func(_ *testing.T, source string) target { return target{repository: source} },
		"HTTPS": overHTTPS,
		"SSH":   overSSH,
		"a selection": func(t *testing.T, source string) target {
			to := overHTTP(t, source)
			to.cluster = "dev"
			return to
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := newFleet(t)
			to := start(t, root)
			random := rand.New(rand.NewPCG(4, 50))
			everything := to
			everything.cluster = ""
			whole := publishInProcess(t, root, "first", everything, -1)
			firstOfPrd := gittest.Git(t, to.repository, "rev-parse", "hydrated:clusters/prd")
			old := gittest.Git(t, to.repository, "rev-parse", "hydrated")
			cutShort := 0
			for i := range 50 {
				version := fmt.Sprint(i)
				publishInProcess(t, root, version, to, time.Duration(random.Float64()*1.1*float64(whole)))
				left := gittest.Git(t, to.repository, "rev-parse", "hydrated")
				took := publishInProcess(t, root, version, to, -1)
				if left == old {
					whole = took
					cutShort++
				}
				tip := gittest.Git(t, to.repository, "log", "-1", "--format=%H %P", "hydrated")
				next, parent, _ := strings.Cut(tip, " ")
				if parent != old || left != old && left != next {
					t.Fatalf("kill %d left %s between %s and %s, whose parent is %s", i, left, old, next, parent)
				}
				wantVersion(t, to.repository, "hydrated", version)
				old = next
			}
			if cutShort == 0 {
				t.Error("no publisher was killed before it finished")
			}
			if to.cluster != "" {
				equal(t, firstOfPrd, gittest.Git(t, to.repository, "rev-parse", "hydrated:clusters/prd"))
			}
			gittest.Fsck(t, to.repository)
		})
	}
}
