package editor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/suggest"
)

// Target is an addon on one cluster, since overrides may give other clusters another version of its chart.
type Target struct{ Cluster, Addon string }

// FindTarget reads [CLUSTER/]ADDON. The cluster defaults to the first, by name, that has the addon.
// It stays empty if an error of the fleet may be why none has it.
func FindTarget(ctx context.Context, dir, argument string) (Target, error) {
	target := Target{Addon: argument}
	if cluster, addon, ok := strings.Cut(argument, "/"); ok {
		target = Target{Cluster: cluster, Addon: addon}
	}
	declared, err := compiler.Addons(dir)
	if err != nil {
		return target, err
	}
	clusters, err := compiler.Clusters(ctx, dir)
	if err != nil || len(clusters) == 0 {
		return target, err
	}
	if _, ok := declared[target.Addon]; !ok {
		hint := cmp.Or(suggest.Hint(target.Addon, slices.Sorted(maps.Keys(declared))), "`garboard ls` lists them")
		return target, fmt.Errorf("the fleet has no addon named %q; %s", target.Addon, hint)
	}
	for _, cluster := range clusters {
		for _, placement := range cluster.Addons {
			if target.Cluster == "" && placement.Addon == target.Addon && placement.On {
				target.Cluster = cluster.Name
			}
		}
	}
	return target, nil
}
