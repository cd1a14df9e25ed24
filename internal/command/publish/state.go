package publish

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/report"
)

// State is where the selected clusters stand against the hydrated branch.
type State struct {
	// Against names the branch, and Tip is its commit; empty if it does not exist.
	Against string `json:"against"`
	Tip     string `json:"tip,omitempty"`
	// SourceCommit is the commit that would be published. It is empty in a preview.
	SourceCommit string `json:"-"`
	// Clusters are in the order in which they get a change: by stage, a new hub first, and then by name.
	Clusters []diff.ClusterState `json:"clusters"`
}

// String is a table of the clusters, followed by the holds and the addons that are at a commit of their own.
func (s *State) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Against %s\n\n", report.Printable(s.Against))
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CLUSTER\tSTAGE\tSOURCE\tHELD\tPENDING")
	var remarks []string
	for _, cluster := range s.Clusters {
		fmt.Fprintf(table, "%s\t%s\t%.10s\t%s\t%s\n", report.Printable(cluster.Name), cmp.Or(cluster.Stage, "-"),
			report.Printable(cmp.Or(cluster.SourceCommit, "-")), heldText(cluster), pendingText(cluster))
		remarks = append(remarks, remarksOn(cluster)...)
	}
	_ = table.Flush() // a Builder does not fail

	if len(remarks) > 0 {
		out.WriteString("\n")
	}
	for _, remark := range remarks {
		fmt.Fprintln(&out, report.Printable(remark))
	}
	return out.String()
}

func heldText(cluster diff.ClusterState) string {
	if cluster.Held {
		return "all"
	}
	return report.Printable(cmp.Or(strings.Join(slices.Sorted(maps.Keys(cluster.HeldAddons)), ", "), "-"))
}

func pendingText(cluster diff.ClusterState) string {
	addons := report.Printable(strings.Join(cluster.Pending, ", "))
	switch {
	case cluster.New:
		return strings.TrimSpace("(new) " + addons)
	case cluster.Removed:
		return strings.TrimSpace("(removed) " + addons)
	case addons == "" && cluster.Waiting:
		return "(no addon)"
	}
	return cmp.Or(addons, "-")
}

func remarksOn(cluster diff.ClusterState) []string {
	var remarks []string
	if cluster.Held {
		remarks = append(remarks, fmt.Sprintf("%s is held: %s", cluster.Name, cluster.Hold))
	}
	for _, addon := range slices.Sorted(maps.Keys(cluster.HeldAddons)) {
		remarks = append(remarks, fmt.Sprintf("%s/%s is held: %s", cluster.Name, addon, cluster.HeldAddons[addon]))
	}
	for _, addon := range slices.Sorted(maps.Keys(cluster.AddonCommits)) {
		remarks = append(remarks, fmt.Sprintf("%s/%s is at %.10s", cluster.Name, addon, cluster.AddonCommits[addon]))
	}
	return remarks
}
