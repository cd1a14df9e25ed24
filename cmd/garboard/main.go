// Command garboard compiles a fleet of Kubernetes clusters, described in CUE,
// into plain manifests and the Argo CD objects that deploy them.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/garboard/garboard/internal/limit"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	stderr := os.Stderr
	silenceLibraries()
	// The command reports limits that are wrong.
	if limits, err := limit.FromEnvironment(os.Getenv); err == nil && os.Getenv("GOGC") == "" {
		go limits.PaceCollector()
	}
	os.Exit(run(ctx, os.Args[1:], os.Stdout, stderr))
}

// silenceLibraries drops what Helm and kustomize print by themselves. Both warn
// through the global logger, where Helm can quote a secret value, and kustomize
// warns of `vars` on os.Stderr. A panic still reaches the real standard error.
func silenceLibraries() {
	log.SetOutput(io.Discard)
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = null
	}
}
