package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/command/rollout/hub"
)

// LiveState is a fleet's status, with what the hubs say.
type LiveState struct {
	*publish.State
	Clusters []*LiveCluster `json:"clusters"`
}

// LiveCluster is a cluster's status, with what its hub says of its addons.
type LiveCluster struct {
	diff.ClusterState
	// Sync and Health are the worst among the Applications, and empty if there is none.
	Sync         string            `json:"sync"`
	Health       string            `json:"health"`
	Applications []LiveApplication `json:"applications"`
}

// LiveApplication is an addon's Application.
type LiveApplication struct {
	Name     string `json:"name"`
	Addon    string `json:"addon"`
	Sync     string `json:"sync"`
	Health   string `json:"health"`
	Revision string `json:"revision"`
	// Ready says that a rollout would go on, and Reason why not.
	Ready  bool   `json:"ready"`
	Reason string `json:"reason,omitempty"`
}

// The orders are Argo CD's, the best first.
var (
	syncOrder   = []string{hub.Synced, "OutOfSync", "Unknown"}
	healthOrder = []string{hub.Healthy, "Suspended", "Progressing", "Missing", hub.Degraded, "Unknown"}
)

func worse(order []string, a, b string) string {
	if a == "" || slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// Live returns the status against the server's branch, with one look at the hubs.
func Live(ctx context.Context, options publish.PreviewOptions, access hub.Access) (*LiveState, error) {
	options.Remote = cmp.Or(options.Remote, options.Fleet.Repo)
	published, err := publish.PreviewState(ctx, options)
	if err != nil {
		return nil, err
	}
	follower, err := publish.Follow(options.Source)
	if err != nil {
		return nil, err
	}
	defer follower.Close()
	revisions, err := follower.History(ctx, firstDepth)
	if err != nil {
		return nil, err
	}
	past := history{}.update(revisions)

	state := &LiveState{State: published, Clusters: []*LiveCluster{}}
	clusters := map[string]*LiveCluster{}
	var targets []*target
	for _, cluster := range published.Clusters {
		clusters[cluster.Name] = &LiveCluster{ClusterState: cluster, Applications: []LiveApplication{}}
		state.Clusters = append(state.Clusters, clusters[cluster.Name])
		for _, addon := range past.tip().Addons(cluster.Name) {
			current := past.current(hydrated.Place{Cluster: cluster.Name, Addon: addon})
			if current != nil && (options.Selects == nil || options.Selects(cluster.Name, addon)) {
				targets = append(targets, current)
			}
		}
	}

	locations := locationsOf(targets)
	past.addHubsOf(slices.Collect(maps.Keys(clusters)), locations)
	judge := newJudge(healthy)
	judge.live, err = newHubs(access).read(ctx, past.tip(), locations)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		clusters[t.place.Cluster].add(t, judge.live[t.address], judge.verdict(t))
	}
	return state, past.tip().Err()
}

// String is the status, followed by a table of what the hubs say and by what is not ready.
func (s *LiveState) String() string {
	var out, reasons strings.Builder
	out.WriteString(s.State.String() + "\n")
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CLUSTER\tSYNC\tHEALTH\tREADY")
	for _, cluster := range s.Clusters {
		readyCount := 0
		for _, application := range cluster.Applications {
			if application.Ready {
				readyCount++
			} else {
				fmt.Fprintln(&reasons, oneLine(application.Name), application.Reason)
			}
		}
		sync := oneLine(cmp.Or(cluster.Sync, "-"))
		health := oneLine(cmp.Or(cluster.Health, "-"))
		fmt.Fprintf(table, "%s\t%s\t%s\t", oneLine(cluster.Name), sync, health)
		fmt.Fprintf(table, "%d of %d\n", readyCount, len(cluster.Applications))
	}
	_ = table.Flush() // a Builder does not fail

	if reasons.Len() > 0 {
		out.WriteString("\n" + reasons.String())
	}
	return out.String()
}

func (c *LiveCluster) add(t *target, application *hub.Application, found verdict) {
	state := LiveApplication{
		Name:   t.name,
		Addon:  t.place.Addon,
		Sync:   "Unknown",
		Health: "Missing",
		Ready:  found.state == ready,
		Reason: oneLine(found.reason),
	}
	if application != nil {
		state.Sync = orUnknown(application.Status.Sync.Status)
		state.Health = orUnknown(application.Status.Health.Status)
		state.Revision = application.Status.Sync.Revision
		// Synced at an older commit is not Synced with the branch.
		if state.Sync == hub.Synced && !t.hasSeenTip(application) {
			state.Sync = "OutOfSync"
		}
	}
	c.Applications = append(c.Applications, state)
	c.Sync = worse(syncOrder, c.Sync, state.Sync)
	c.Health = worse(healthOrder, c.Health, state.Health)
}
