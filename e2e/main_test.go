// Package e2e runs garboard's output on a real Argo CD. Its tests run only under `make e2e`: see docs/e2e.md.
package e2e

import (
	"flag"
	"os"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
)

var live = flag.Bool("live", false, "start clusters and Argo CD; `make e2e` sets it")

func requireLive(t *testing.T) {
	t.Helper()
	if !*live {
		t.Skip("only `make e2e` runs it")
	}
	if os.Getenv(rig.ProgramVariable) == "" {
		t.Fatalf("%s must name the Argo CD program", rig.ProgramVariable)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
