// Package inspect shows a compiled fleet: what runs where, why, and in which order.
package inspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
)

// Listing is the clusters of a fleet with their addons.
type Listing struct {
	Clusters []ListedCluster `json:"clusters"`
}

// ListedCluster is one cluster of a Listing.
type ListedCluster struct {
	Name       string            `json:"name"`
	Hub        string            `json:"hub"`
	Kubernetes string            `json:"kubernetes"`
	Labels     map[string]string `json:"labels,omitempty"`
	Addons     []ListedAddon     `json:"addons"`
}

// ListedAddon is an addon that is on for a cluster.
type ListedAddon struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Chart     string `json:"chart,omitempty"`
	// Version is empty unless the chart comes from a repository or from git.
	Version string `json:"version,omitempty"`
	Wave    int    `json:"wave"`
}

// addonsOf returns the Applications of each cluster's addons.
func addonsOf(result *compiler.Result) map[string][]*model.Application {
	addons := map[string][]*model.Application{}
	for _, application := range result.Applications {
		if application.Addon != "" {
			addons[application.Cluster] = append(addons[application.Cluster], application)
		}
	}
	return addons
}

// chartOf returns an addon's own chart, or the zero Source.
func chartOf(application *model.Application) model.Source {
	if len(application.Sources) > 0 && application.Sources[0].Release != "" {
		return application.Sources[0]
	}
	return model.Source{}
}

// List returns the selected clusters.
func List(result *compiler.Result) Listing {
	listing := Listing{Clusters: []ListedCluster{}}
	addons := addonsOf(result)
	for _, cluster := range result.Clusters {
		if !result.SelectsCluster(cluster.Name) {
			continue
		}
		listed := ListedCluster{
			Name:       cluster.Name,
			Hub:        cluster.Hub,
			Kubernetes: cluster.Kubernetes,
			Labels:     cluster.Labels,
			Addons:     []ListedAddon{},
		}
		for _, application := range addons[cluster.Name] {
			chart := chartOf(application)
			listed.Addons = append(listed.Addons, ListedAddon{
				Name:      application.Addon,
				Namespace: application.Destination.Namespace,
				Chart:     chart.Chart,
				Version:   chart.Version,
				Wave:      application.Wave,
			})
		}
		listing.Clusters = append(listing.Clusters, listed)
	}
	return listing
}

// String returns a grid, with whichever of clusters and addons are fewer across the top.
func (l Listing) String() string {
	cells := map[string]map[string]string{}
	grid := [][]string{{""}, {"(hub)"}, {"(kubernetes)"}}
	for _, cluster := range l.Clusters {
		grid[0] = append(grid[0], cluster.Name)
		grid[1] = append(grid[1], cluster.Hub)
		grid[2] = append(grid[2], cluster.Kubernetes)
		for _, addon := range cluster.Addons {
			if cells[addon.Name] == nil {
				cells[addon.Name] = map[string]string{}
			}
			cells[addon.Name][cluster.Name] = cmp.Or(addon.Version, "on")
		}
	}
	for _, addon := range slices.Sorted(maps.Keys(cells)) {
		row := []string{addon}
		for _, cluster := range l.Clusters {
			row = append(row, cmp.Or(cells[addon][cluster.Name], "-"))
		}
		grid = append(grid, row)
	}
	if len(grid[0]) > len(grid) {
		grid = transposed(grid)
	}
	return table(grid)
}

func transposed(grid [][]string) [][]string {
	turned := make([][]string, len(grid[0]))
	for _, row := range grid {
		for i, cell := range row {
			turned[i] = append(turned[i], cell)
		}
	}
	return turned
}

func table(rows [][]string) string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = columns.Write([]byte(report.Printable(strings.Join(row, "\t")) + "\n"))
	}
	columns.Flush()
	return out.String()
}
