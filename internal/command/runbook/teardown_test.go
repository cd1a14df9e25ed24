package runbook

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/testenv"
)

func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return output[strings.LastIndex(output, "\n")+1:]
}

func called(calls []string, text string) bool {
	return strings.Contains(strings.Join(calls, "\n"), text)
}

func TestAFailedPreDeleteHookStopsTheTeardown(t *testing.T) {
	result, tree := awkwardFleet(t)
	script := write(t, Teardown, result, "mgmt", Options{Tree: tree})
	// The hook is due even though its Application is gone.
	path, calls := fakeKubectl(t, `*job.batch/farewell) exit 1 ;; *"get --output=name application"*) ;;`)
	output, err := runScript(t, script, path)
	const want = "error: a PreDelete hook of mgmt/awkward did not succeed, so the teardown stops. " +
		"Mend it or, to do without it, set GARBOARD_SKIP_HOOKS=mgmt/awkward."
	if diff := cmp.Diff(want, lastLine(output)); diff != "" || err == nil {
		t.Errorf("%v: %s", err, diff)
	}
	for _, call := range calls() {
		if strings.Contains(call, " delete ") && !strings.HasSuffix(call, "-- farewell") {
			t.Errorf("kubectl %s", call)
		}
	}

	output, err = runScript(t, script, path, "GARBOARD_SKIP_HOOKS=mgmt/awkward")
	if err != nil || !strings.Contains(output, "warning: the delete hooks of mgmt/awkward are skipped.") {
		t.Errorf("%v:\n%s", err, output)
	}
}

func TestCustomWorkloadsGoBeforeTheirClaims(t *testing.T) {
	result, tree := awkwardFleet(t, "custom.cue")
	script := write(t, Teardown, result, "mgmt", Options{Tree: tree})
	expectOrder(t, recordCalls(t, script),
		"job.batch -- found", "cache.example.com -- cache", "rollout.argoproj.io -- borrower own\n",
		"persistentvolumeclaim -- scratch", "stateless")
	shellcheck(t, script)
}

func TestOnlyAClusterThatIsGoneIsSkipped(t *testing.T) {
	result, _ := compileFleet(t, catalog.Preset("lab"), "")
	const (
		otherwise = " GARBOARD_CONTEXT_DEV. If dev is gone for good, set GARBOARD_GONE=dev. Nothing was changed."
		missing   = "error: there is no context dev for dev. Name one in" + otherwise
		refused   = "error: cannot log in to dev through the context dev. " +
			"Renew the login, or name another context in" + otherwise

		unauthorized = "error: You must be logged in to the server (Unauthorized)"
		pluginFailed = "sts: i/o timeout\n" +
			"Unable to connect to the server: getting credentials: exec: executable aws failed"
	)
	for _, each := range []struct{ reply, gone, stop string }{
		{reply: `error: context "dev" does not exist`, stop: missing},
		{reply: unauthorized, stop: refused},
		{reply: unauthorized, gone: "devel", stop: strings.Replace(refused, "GONE=", "GONE=devel,", 1)},
		{reply: pluginFailed, stop: refused},
		{reply: "Unable to connect to the server: tls: failed to verify certificate", stop: refused},
		{reply: unauthorized, gone: "other,dev"},
		{reply: "The connection to the server dev was refused - did you specify the right host or port?"},
		{reply: "Unable to connect to the server: dial tcp: lookup dev: no such host"},
		{reply: "Unable to connect to the server: context deadline exceeded"},
	} {
		for _, cluster := range []string{"dev", "mgmt"} {
			branches := `"--context dev "*--raw*) echo ` + shell.Quote(each.reply) + " >&2; exit 1 ;;"
			if each.stop != missing {
				branches += `"--context dev config"*) echo server ;;`
			}
			path, calls := fakeKubectl(t, branches)
			script := write(t, Teardown, result, cluster, Options{})
			output, err := runScript(t, script, path, "GARBOARD_GONE="+each.gone)

			var ok bool
			if each.stop != "" {
				changed := called(calls(), " patch ") || called(calls(), " delete ")
				ok = err != nil && lastLine(output) == each.stop && !changed
			} else {
				warns := strings.Contains(output, "warning: the teardown of "+cluster+" skipped every step on dev.\n")
				unregisters := called(calls(), "secret -- cluster-dev")
				touchesDev := called(calls(), "--context dev --namespace")
				ok = err == nil && warns && unregisters && !touchesDev && !strings.Contains(output, "is done")
			}
			if !ok {
				t.Errorf("teardown %s after %q: %v\n%s", cluster, each.reply, err, output)
			}
		}
	}
}

func TestAPipedScriptAsksAtTheTerminal(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the flags of script are those of util-linux")
	}
	result, _ := compileFleet(t, catalog.Preset("lab"), "")
	dir := testenv.WriteFiles(t, map[string]string{"down.sh": write(t, Teardown, result, "dev", Options{})})
	for _, each := range []struct {
		typed, given string
		deletes      bool
	}{{"dev", "", true}, {"no", "", false}, {"no", "dev", true}} {
		path, calls := fakeKubectl(t, "")
		arguments := []string{"--quiet", "--command", "/bin/sh <down.sh", "/dev/null"}
		command := exec.CommandContext(t.Context(), testenv.Program(t, "script"), arguments...)
		command.Dir = dir
		command.Env = []string{path, "GARBOARD_CONFIRM=" + each.given}
		command.Stdin = strings.NewReader(each.typed + "\n")
		if output, _ := command.CombinedOutput(); called(calls(), " delete ") != each.deletes {
			t.Errorf("%+v:\n%s", each, output)
		}
	}
}
