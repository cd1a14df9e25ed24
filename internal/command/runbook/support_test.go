package runbook

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/testenv/apiserver"
)

// compileFleet compiles files, writes the tree, and returns the result and the tree's path.
func compileFleet(t *testing.T, files map[string]string, mirror string) (*compiler.Result, string) {
	t.Helper()
	options := compiler.Options{Dir: testenv.WriteFiles(t, files), Offline: true, Mirror: mirror}
	result, err := compiler.Compile(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if result.Failed() {
		var text strings.Builder
		_ = report.Report{Diagnostics: result.Diagnostics}.Write(&text, "text")
		t.Fatalf("the fleet fails:\n%s", &text)
	}
	tree := filepath.Join(t.TempDir(), "it's a $(tree) *")
	if _, err := result.Write(t.Context(), tree); err != nil {
		t.Fatal(err)
	}
	return result, tree
}

type writer func(*compiler.Result, string, Options) (Script, error)

func write(t *testing.T, how writer, result *compiler.Result, cluster string, options Options) string {
	t.Helper()
	script, err := how(result, cluster, options)
	if err != nil {
		t.Fatal(err)
	}
	return script.Text
}

// runScript runs a script in an empty folder, which it must leave empty, with nothing but env.
func runScript(t *testing.T, script string, env ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, testenv.Program(t, "sh"))
	command.Dir = t.TempDir()
	command.Env = env
	command.Stdin = strings.NewReader(script)
	output, err := command.CombinedOutput()
	if left, _ := os.ReadDir(command.Dir); len(left) > 0 {
		t.Errorf("the script made the file %s", left[0].Name())
	}
	return string(output), err
}

// bench is an API server, and an environment with no program but kubectl and sleep.
type bench struct {
	*apiserver.Server
	kubectl string
	env     []string
}

// newBench starts a server, which each of the contexts leads to.
func newBench(t *testing.T, contexts ...string) *bench {
	if testing.Short() {
		t.Skip("its time goes to kubectl and the API server")
	}
	b := &bench{kubectl: testenv.Program(t, "kubectl"), Server: apiserver.Start(t)}
	home := t.TempDir()
	for _, name := range []string{"kubectl", "sleep"} {
		if err := os.Symlink(testenv.Program(t, name), filepath.Join(home, name)); err != nil {
			t.Fatal(err)
		}
	}
	b.env = []string{"PATH=" + home, "HOME=" + home, "KUBECONFIG=" + b.Kubeconfig}
	for _, name := range contexts {
		b.must(t, "", "config", "set-context", name, "--cluster="+apiserver.Context, "--user=admin")
	}
	// A call that names no context then has no server.
	b.must(t, "", "config", "set", "current-context", "none")
	return b
}

func (b *bench) try(stdin string, args ...string) (string, error) {
	command := exec.Command(b.kubectl, append([]string{"--context=" + apiserver.Context}, args...)...)
	command.Env = b.env
	command.Stdin = strings.NewReader(stdin)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (b *bench) must(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	output, err := b.try(stdin, args...)
	if err != nil {
		t.Fatalf("kubectl %q: %v\n%s", args, err, output)
	}
	return output
}

func (b *bench) run(t *testing.T, script string, env ...string) string {
	t.Helper()
	output, err := runScript(t, script, append(env, b.env...)...)
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return output
}

// present returns those of the labelled objects that the server has.
func (b *bench) present(t *testing.T, labels []string) []string {
	t.Helper()
	var kinds []string
	for _, each := range labels {
		kinds = append(kinds, strings.Fields(each)[0])
	}
	if kinds == nil {
		return nil
	}
	slices.Sort(kinds)
	const output = `--output=go-template={{range .items}}` +
		`{{.kind}} {{.apiVersion}} {{or .metadata.namespace "-"}} {{printf "%q" .metadata.name}}{{"\n"}}{{end}}`
	listing := b.must(t, "", "get", strings.Join(slices.Compact(kinds), ","), "--all-namespaces", output)

	live := map[string]bool{}
	for line := range strings.Lines(listing) {
		var kind, apiVersion, namespace, name string
		if _, err := fmt.Sscanf(line, "%s %s %s %q", &kind, &apiVersion, &namespace, &name); err == nil {
			live[label(stub(apiVersion, kind, strings.TrimPrefix(namespace, "-"), name))] = true
		}
	}
	var found []string
	for _, each := range labels {
		if live[each] {
			found = append(found, each)
		}
	}
	return found
}

// promised returns the objects that a teardown script says it will delete, and those that will stay.
func promised(script string) (deleted, staying []string) {
	list := &deleted
	header, _, _ := strings.Cut(script, "\nset -eu")
	for line := range strings.Lines(header) {
		if line == "# WILL STAY\n" {
			list = &staying
		}
		item, isItem := strings.CutPrefix(strings.TrimSpace(line), "#     ")
		isPattern := strings.HasPrefix(item, "every ") || strings.HasSuffix(item, "-*")
		if isItem && !isPattern {
			*list = append(*list, item)
		}
	}
	return deleted, staying
}

// recordCalls runs a script against a kubectl that only succeeds, and returns the arguments of each call.
func recordCalls(t *testing.T, script string) []string {
	t.Helper()
	path, calls := fakeKubectl(t, "")
	if output, err := runScript(t, script, path); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return calls()
}

// fakeKubectl returns the PATH of a kubectl that succeeds but for the given branches
// of a case on its arguments, and a function that returns its calls.
func fakeKubectl(t *testing.T, branches string) (string, func() []string) {
	t.Helper()
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	fake := "#!/bin/sh\n" +
		`printf '%s\0' "$*" >>` + strconv.Quote(log) + "\n" +
		"case $* in " + branches + " *--output=name*) echo job/found ;; esac\n"
	if err := os.WriteFile(filepath.Join(dir, "kubectl"), []byte(fake), 0o755); err != nil {
		t.Fatal(err)
	}
	return "PATH=" + dir, func() []string { return readCalls(t, log) }
}

func readCalls(t *testing.T, log string) []string {
	t.Helper()
	text, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	calls := strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
	for _, call := range calls {
		if !strings.HasPrefix(call, "--context ") {
			t.Errorf("a call names no context: kubectl %s", call)
		}
	}
	return calls
}

// expectOrder checks that the first call with each text comes after the first with the one before.
func expectOrder(t *testing.T, calls []string, texts ...string) {
	t.Helper()
	all := strings.Join(calls, "\n") + "\n"
	last := -1
	for _, text := range texts {
		at := strings.Index(all, text)
		if at <= last {
			t.Fatalf("%q is missing or comes too early in:\n%s", text, all)
		}
		last = at
	}
}

func shellcheck(t *testing.T, scripts ...string) {
	t.Helper()
	files := map[string]string{}
	var names []string
	for i, script := range scripts {
		names = append(names, fmt.Sprintf("%d.sh", i))
		files[names[i]] = script
	}
	command := exec.Command(testenv.Program(t, "shellcheck"), names...)
	command.Dir = testenv.WriteFiles(t, files)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("shellcheck: %v\n%s", err, output)
	}
}
