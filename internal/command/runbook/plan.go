// Package runbook writes the shell scripts that bring a cluster up and take it
// down. It runs nothing.
package runbook

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/shell"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/tree"
	"github.com/garboard/garboard/internal/words"
)

// Options say how a script reaches the clusters and the manifests.
type Options struct {
	// Context and HubContext are kubeconfig contexts. Empty means the cluster's name.
	Context, HubContext string
	// NoWait leaves out every wait that takes a kubelet or a controller.
	NoWait bool
	// Tree is the absolute path of an up-to-date generated tree. Without one, a script carries its manifests.
	Tree string
}

// Script is a POSIX shell script.
type Script struct {
	Text string
	// Carries is set when it holds manifests that it would otherwise read from the tree.
	Carries bool
}

// planner writes the script for one cluster.
type planner struct {
	script
	Options
	result  *compiler.Result
	cluster model.Cluster
	carries bool
	// err is the first reason that there can be no script.
	err error
}

func newPlanner(result *compiler.Result, name string, options Options) (*planner, error) {
	i := slices.IndexFunc(result.Clusters, func(cluster model.Cluster) bool { return cluster.Name == name })
	if i < 0 {
		return nil, unknownCluster(name, result.Clusters)
	}

	options.Tree = filepath.ToSlash(options.Tree)
	// kubectl reads the argument of -f as CSV, so it cannot be given such a path.
	if strings.ContainsAny(options.Tree, ",\"\r\n") {
		options.Tree = ""
	}
	p := &planner{Options: options, result: result, cluster: result.Clusters[i]}
	p.declareSettings()
	return p, nil
}

func unknownCluster(name string, clusters []model.Cluster) error {
	if len(clusters) == 0 {
		return errors.New("the fleet has no clusters")
	}
	var names []string
	for _, cluster := range clusters {
		names = append(names, cluster.Name)
	}
	return suggest.Unknown("cluster", name, names, "the fleet has "+words.List(names))
}

func (p *planner) declareSettings() {
	for _, cluster := range p.result.Clusters {
		var given string
		if cluster.Name == p.cluster.Hub {
			given = p.HubContext
		}
		if cluster.Name == p.cluster.Name {
			given = cmp.Or(p.Context, given)
		}
		value := fmt.Sprintf("$(context_of %s %s)", cluster.Name, environmentName(contextVariable(cluster.Name)))
		if given != "" {
			value = shell.Quote(given)
		}
		p.overridable(contextVariable(cluster.Name), value)
	}
	p.overridable("tree", shell.Quote(p.Tree))
	p.overridable("timeout", "10m")
	retries := "retries=24"
	if p.NoWait {
		retries = "retries=3"
	}
	p.declare("retries", retries)

	const readOption = `case $* in '') ;; --no-wait) wait=false ;; *) fail "the only option is --no-wait." ;; esac`
	p.declare("wait", fmt.Sprintf("wait=%t\n%s", !p.NoWait, readOption))
}

// overridable declares a setting that the environment can replace.
func (p *planner) overridable(name, value string) {
	const code = "%[1]s=${%[2]s:-}\n" + `[ -n "$%[1]s" ] || %[1]s=%[3]s`
	p.declare(name, fmt.Sprintf(code, name, environmentName(name), value))
}

func environmentName(setting string) string { return "GARBOARD_" + strings.ToUpper(setting) }

func contextVariable(cluster string) string {
	return "context_" + strings.ReplaceAll(cluster, "-", "_")
}

// contextOf returns the shell word for a cluster's context.
func contextOf(cluster string) string { return `"$` + contextVariable(cluster) + `"` }

func (p *planner) requireAnswer(cluster string) {
	variable := contextVariable(cluster)
	p.code(`answers %s || fail "%s does not answer through the context $%s. Name another in %s."`,
		contextOf(cluster), cluster, variable, environmentName(variable))
}

func (p *planner) finish() (Script, error) {
	if p.err != nil {
		return Script{}, p.err
	}
	return Script{Text: p.String(), Carries: p.carries}, nil
}

func isHub(cluster model.Cluster) bool { return cluster.Hub == cluster.Name }

// addonsOf returns the Applications of a cluster's addons, in the order of their creation.
func (p *planner) addonsOf(cluster string) []*model.Application {
	var addons []*model.Application
	for _, application := range p.result.Applications {
		if application.Addon != "" && application.Folder == tree.Addon(cluster, application.Addon) {
			addons = append(addons, application)
		}
	}
	slices.SortFunc(addons, func(a, b *model.Application) int {
		return cmp.Or(cmp.Compare(a.Wave, b.Wave), cmp.Compare(a.Addon, b.Addon))
	})
	return addons
}

// applicationFor returns the Application that syncs a folder. A fleet that compiles has one for each.
func (p *planner) applicationFor(folder string) *model.Application {
	all := p.result.Applications
	return all[slices.IndexFunc(all, func(each *model.Application) bool { return each.Folder == folder })]
}

func (p *planner) spokes() []model.Cluster {
	var spokes []model.Cluster
	for _, cluster := range p.result.Clusters {
		if !isHub(cluster) && cluster.Hub == p.cluster.Name {
			spokes = append(spokes, cluster)
		}
	}
	return spokes
}

// Bootstrap returns the script that installs Argo CD on a hub, or opens a spoke to its hub.
func Bootstrap(result *compiler.Result, cluster string, options Options) (Script, error) {
	p, err := newPlanner(result, cluster, options)
	if err != nil {
		return Script{}, err
	}
	if isHub(p.cluster) {
		p.bootstrapHub()
	} else {
		p.bootstrapSpoke()
	}
	return p.finish()
}

// Teardown returns the script that removes the fleet from a cluster, and from the spokes of a hub.
func Teardown(result *compiler.Result, cluster string, options Options) (Script, error) {
	p, err := newPlanner(result, cluster, options)
	if err != nil {
		return Script{}, err
	}
	p.teardown()
	return p.finish()
}
