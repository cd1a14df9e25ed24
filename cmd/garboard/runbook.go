package main

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/command/runbook"
	"github.com/garboard/garboard/internal/refusal"
)

// scriptWriter writes the script for a cluster.
type scriptWriter func(*compiler.Result, string, runbook.Options) (runbook.Script, error)

// compileWithHub compiles a cluster and its hub. For a hub, withSpokes adds the spokes.
func (a *app) compileWithHub(ctx context.Context, name string, withSpokes bool) (*compiler.Result, error) {
	outline, err := compiler.ReadOutline(ctx, a.dir)
	if err != nil {
		return nil, err
	}
	names := []string{name}
	hubs := map[string]bool{}
	for _, cluster := range outline.Clusters {
		if cluster.Hub == cluster.Name {
			hubs[cluster.Name] = true
		}
		if cluster.Name == name {
			names = append(names, cluster.Hub)
		} else if withSpokes && cluster.Hub == name {
			names = append(names, cluster.Name)
		}
	}
	// A faulty cluster may be one of its spokes, which a hub's script must not silently leave out.
	for _, cluster := range outline.Faulty {
		belongsElsewhere := hubs[cluster.Hub] && cluster.Hub != name
		if hubs[name] && !belongsElsewhere {
			names = append(names, cluster.Name)
		}
	}
	options := a.options()
	options.Select = onlyClusters(names...)
	options.Select.WithHubs = true
	return a.compile(ctx, options)
}

// runbookCommand gives bootstrap or teardown its flags and its body. withSpokes
// says whether the script for a hub needs the objects of its spokes.
func (a *app) runbookCommand(write scriptWriter, withSpokes bool, command *cobra.Command) *cobra.Command {
	var options runbook.Options
	flags := command.Flags()
	flags.StringVar(&options.Context, "context", "",
		"the cluster's kubeconfig context `NAME` (default: the cluster's name, or else kind-<name>)")
	flags.StringVar(&options.HubContext, "hub-context", "", "the context `NAME` of its hub (default: likewise)")
	flags.BoolVar(&options.NoWait, "no-wait", false, "do not wait for pods, hooks or deletions")
	command.Args = cobra.ExactArgs(1)
	command.ValidArgsFunction = a.completeClusters
	command.RunE = func(command *cobra.Command, args []string) error {
		result, err := a.compileWithHub(command.Context(), args[0], withSpokes)
		if err != nil {
			return err
		}
		// Findings go to stderr, since stdout may be piped into a shell.
		if result.Failed() {
			return a.concludeOnStderr(result)
		}
		if err := checkHolds(result); err != nil {
			return cmp.Or(a.concludeOnStderr(result), err)
		}
		if err := result.Check(command.Context(), ""); err != nil {
			return err
		}
		stale := result.Failed()
		if result.Fleet.Out != "" && !stale {
			options.Tree = filepath.Join(result.Root, filepath.FromSlash(result.Fleet.Out))
		}
		script, err := write(result, args[0], options)
		if err != nil {
			return &refusal.Error{Cause: err}
		}
		if note := treeNote(report.Printable(result.Fleet.Out), stale, script); note != "" {
			fmt.Fprintln(a.stderr, note)
		}
		_, err = fmt.Fprint(a.stdout, script.Text)
		return err
	}
	return command
}

// checkHolds refuses a result that lacks objects because of an error in what is held.
func checkHolds(result *compiler.Result) error {
	for _, hold := range result.Fleet.Holds {
		if hold.Failed && result.SelectsCluster(hold.Cluster) {
			return refusal.Errorf("%s has an error, so the script would lack its objects",
				path.Join(hold.Cluster, hold.Addon))
		}
	}
	return nil
}

// treeNote says why a script does not rely on the generated tree in out, or is empty.
func treeNote(out string, stale bool, script runbook.Script) string {
	switch {
	case stale && script.Carries:
		return out + " is missing or stale, so the script carries its manifests; " +
			"`garboard compile` brings it up to date"
	case stale:
		return out + " is missing or stale; the script goes by the fleet as it is now"
	case out == "" && script.Carries:
		return "fleet.out is null, so the script carries its manifests"
	}
	return ""
}
