package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func TestMain(m *testing.M) {
	// A script sets up the environment of its own commands.
	if filepath.Base(os.Args[0]) != "garboard" {
		gittest.Isolate()
	}
	testscript.Main(m, map[string]func(){"garboard": main})
}

// TestScripts runs the scenarios in testdata/script. UPDATE=1 rewrites the output that they expect.
func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams(filepath.Join("testdata", "script")))
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir:           dir,
		UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("GARBOARD_CACHE", filepath.Join(env.WorkDir, ".cache"))
			// An empty mirror keeps a script off the network, unless it sets its own.
			env.Setenv("GARBOARD_MIRROR", filepath.Join(env.WorkDir, ".mirror"))
			env.Setenv("REPO", testenv.Root())
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "commit": commitAll},
	}
}

// expectStatus is `status N COMMAND...`: it runs a command that must exit with status N.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// commitAll is `commit NAME`. It commits the work tree, tags the commit NAME, and puts its hash in $NAME.
func commitAll(ts *testscript.TestScript, _ bool, args []string) {
	name := args[0]
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", name))
	ts.Check(ts.Exec("git", "tag", name))
	ts.Check(ts.Exec("git", "rev-parse", "HEAD"))
	ts.Setenv(name, strings.TrimSpace(ts.ReadFile("stdout")))
}
