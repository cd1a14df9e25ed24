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

// compileProcess returns `garboard compile` in a shell that first runs prelude. TestMain has put garboard on PATH.
func compileProcess(t *testing.T, dir, prelude string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	output := &bytes.Buffer{}
	command := exec.CommandContext(t.Context(), "sh", "-c", prelude+"exec garboard compile")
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
			// The race detector's shadow memory cannot be capped, so there the peak alone is checked.
			prelude := "ulimit -d 1048576; "
			if raceDetector {
				prelude = ""
			}
			command, output := compileProcess(t, dir, prelude)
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

func TestAnInterruptWritesNothing(t *testing.T) {
	asked := make(chan struct{}, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "apiVersion: v1\n")
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	defer server.Close()
	dir := fleetWith(t, fmt.Sprintf("manifests: [%q]", server.URL+"/slow.yaml"), map[string]string{})
	command, output := compileProcess(t, dir, "")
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
