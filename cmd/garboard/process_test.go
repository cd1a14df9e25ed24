//go:build linux

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

func fleetWith(t *testing.T, addon string, files map[string]string) string {
	t.Helper()
	files["fleet.cue"] = `package fleet
fleet: repo: "https://git.example.com/acme/fleet.git"
projects: p: {sourceRepos: ["http://127.0.0.1*/**"], destinations: [{server: "*", namespace: "default"}]}
clusters: one: kubernetes: "1.32"
addons: a: {project: "p", namespace: "default", selector: {}, ` + addon + "}\n"
	return testenv.WriteFiles(t, files)
}

// memoryCap returns a shell command that caps memory. The race detector's shadow memory cannot be capped.
func memoryCap() string {
	if raceDetector {
		return ""
	}
	return "ulimit -d 1048576; "
}

// process returns a shell that runs a script. TestMain has put garboard on PATH.
func process(t *testing.T, dir, script string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	output := &bytes.Buffer{}
	command := exec.CommandContext(t.Context(), "sh", "-c", script)
	command.Dir = dir
	command.Stdout = output
	command.Stderr = output
	command.Env = append(os.Environ(), "GARBOARD_CACHE="+t.TempDir(), "GARBOARD_MIRROR=")
	return command, output
}

func wantUntouched(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"rendered", "garboard.lock"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			t.Errorf("%s was written", name)
		}
	}
}

// archiveBomb is a few megabytes that unpack to four gigabytes, in files that are each small enough.
func archiveBomb() string {
	var member bytes.Buffer
	zipper := gzip.NewWriter(&member)
	archive := tar.NewWriter(zipper)
	_ = archive.WriteHeader(&tar.Header{Name: "chart/files/zeros", Mode: 0o644, Size: 4 << 20})
	_, _ = archive.Write(make([]byte, 4<<20))
	_ = archive.Flush()
	_ = zipper.Close()
	return strings.Repeat(member.String(), 1024)
}

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	chart := func(template string) map[string]string {
		return map[string]string{
			"chart/Chart.yaml":       "{apiVersion: v2, name: chart, version: 0.1.0}",
			"chart/templates/a.yaml": template,
		}
	}
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 15; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	const folder = `helm: chart: "chart"`
	const loop = `{{ range until 100000 }}{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}{{ end }}`
	const recursion = `{{ define "a" }}{{ template "a" . }}{{ template "a" . }}{{ end }}{{ template "a" . }}`
	nestedList := strings.Repeat("[", 600) + strings.Repeat("]", 600)
	for name, c := range map[string]struct {
		addon string
		files map[string]string
	}{
		"endless loop":    {folder, chart(loop)},
		"recursion":       {folder, chart(recursion)},
		"doubling text":   {folder, chart(`{{ $a := "x" }}{{ range until 60 }}{{ $a = print $a $a }}{{ end }}`)},
		"archive":         {`helm: chart: "chart.tgz"`, map[string]string{"chart.tgz": archiveBomb()}},
		"aliases":         {`manifests: ["a.yaml"]`, map[string]string{"a.yaml": aliases}},
		"cluster aliases": {"", map[string]string{"clusters/two.yaml": aliases}},
		"nesting in CUE":  {"resources: a: " + nestedList, map[string]string{}},
		"nesting":         {`manifests: ["a.yaml"]`, map[string]string{"a.yaml": strings.Repeat("[", 1_000_000)}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := fleetWith(t, c.addon, c.files)
			command, output := process(t, dir, memoryCap()+"exec garboard compile")
			_ = command.Run()
			if command.ProcessState.ExitCode() != 1 || !strings.Contains(output.String(), "limit") {
				t.Errorf("exit status %d:\n%.2000s", command.ProcessState.ExitCode(), output)
			}
			if peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10; peak > 2048 {
				t.Errorf("it took %d MiB", peak)
			}
			wantUntouched(t, dir)
		})
	}
}

func TestAStepThatExplodesEndsTheCommand(t *testing.T) {
	const (
		tooSlow  = "takes longer than the limit of 2s"
		tooLarge = "needs more memory than the limit of 32 MiB"
		slow     = `{{ until 200000 | uniq | len }}`
	)
	lowered := map[string]string{tooSlow: "GARBOARD_TIME_LIMIT=2s ", tooLarge: "GARBOARD_MEMORY_LIMIT=32MiB "}
	cue := func(text string) map[string]string {
		return map[string]string{"addons/b.cue": "package fleet\nimport \"list\"\n_few: list.Range(0, 3, 1)\n" + text}
	}
	var choices string
	for i := range 40 {
		choices += fmt.Sprintf("_a: {a%d: 1} | {b%[1]d: 2}\n", i)
	}
	const set = `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: a}, spec: {goTemplate: true,
  generators: [{list: {elements: [{a: b}]}}], template: {metadata: {name: '` + slow + `'}}}}`

	for name, c := range map[string]struct {
		addon, command string
		files          map[string]string
		says, at       string
	}{
		"range":   {"", "compile", cue("_a: list.Range(0, 1e12, 1)"), tooLarge, "addons/b.cue:4"},
		"outline": {"", "bootstrap one", cue("_a: list.Range(0, 1e12, 1)"), tooLarge, "addons/b.cue:4"},
		"disjunctions": {
			"", "lint --format github", map[string]string{"b.cue": "package fleet\n" + choices},
			tooLarge, "file=b.cue,line=2",
		},
		"range for a cluster": {
			"", "diff --format json", cue("addons: a: {cluster: _, _a: list.Range(0, len(cluster.name)*1e12, 1)}"),
			tooLarge, `"file": "addons/b.cue"`,
		},
		"depth": {"", "compile", cue(strings.Repeat("a: ", 5000) + "1"), "limit of 500 levels", "addons/b.cue:4"},
		"template": {
			`helm: chart: "chart"`, "compile --format sarif",
			map[string]string{
				"chart/Chart.yaml":       "{apiVersion: v2, name: chart, version: 0.1.0}",
				"chart/templates/a.yaml": slow,
			},
			tooSlow, `"uri": "chart/templates/a.yaml"`,
		},
		"ApplicationSet": {"", "lint set.yaml", map[string]string{"set.yaml": set}, tooSlow, "set.yaml:2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := fleetWith(t, c.addon, c.files)
			command, output := process(t, dir, memoryCap()+"exec env "+lowered[c.says]+"garboard "+c.command)
			_ = command.Run()
			text := output.String()
			isExplained := strings.Contains(text, c.says) && strings.Contains(text, c.at)
			if command.ProcessState.ExitCode() != 1 || !isExplained {
				t.Errorf("exit status %d:\n%.2000s", command.ProcessState.ExitCode(), text)
			}
			wantUntouched(t, dir)
		})
	}
}

func TestAnInterruptWritesNothing(t *testing.T) {
	asked := make(chan struct{}, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "apiVersion: v1\n")
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	defer server.Close()
	dir := fleetWith(t, fmt.Sprintf("manifests: [%q]", server.URL+"/slow.yaml"), map[string]string{})
	command, output := process(t, dir, "exec garboard compile")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	<-asked
	_ = command.Process.Signal(os.Interrupt)
	_ = command.Wait()
	if command.ProcessState.ExitCode() != 2 || output.String() != "garboard: interrupted\n" {
		t.Errorf("exit status %d:\n%s", command.ProcessState.ExitCode(), output)
	}
	wantUntouched(t, dir)
}
