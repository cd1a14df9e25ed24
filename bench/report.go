//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// benchCase is a row of the tables.
type benchCase struct {
	name string
	of   func(fleetTimes) pair
	// distinct cases are compared with helm on the same, distinct, values.
	distinct bool
}

func cases() []benchCase {
	return []benchCase{
		{"`compile`, empty cache and output", func(t fleetTimes) pair { return t.cold }, false},
		{"the same, no render shared", func(t fleetTimes) pair { return t.distinct }, true},
		{"`compile` after editing one cluster", func(t fleetTimes) pair { return t.edit }, false},
		{"`compile --check`, nothing changed", func(t fleetTimes) pair { return t.check }, false},
		{"`diff` after editing one cluster", func(t fleetTimes) pair { return t.diff }, false},
		{"`publish` after editing one cluster", func(t fleetTimes) pair { return t.publish }, false},
	}
}

func (p pair) seconds() float64 { return p.current.wall.Seconds() }

// table is Markdown with a column for each size of fleet.
type table struct {
	strings.Builder
	results []fleetTimes
}

func (t *table) row(name string, cell func(fleetTimes) string) {
	t.WriteString("| " + name + " |")
	for _, times := range t.results {
		t.WriteString(" " + cell(times) + " |")
	}
	t.WriteString("\n")
}

func (t *table) header(name string) {
	t.WriteString("\n")
	t.row(name, func(times fleetTimes) string { return fmt.Sprintf("%d clusters", times.size) })
	t.row("---", func(fleetTimes) string { return "---:" })
}

func tables(peers peerTimes, results []fleetTimes) string {
	out := table{results: results}
	peer := func(name string, each time.Duration) {
		out.row(name, func(t fleetTimes) string { return fmt.Sprintf("%.1f s", each.Seconds()*float64(t.size)) })
	}
	out.header("Time, and how many times faster than `helm template`")
	peer(fmt.Sprintf("`helm template`, scaled from %d clusters", peers.sample), peers.helm)
	peer("the same, no render shared", peers.helmDistinct)
	peer(fmt.Sprintf("helmfile, scaled from %d clusters", peers.sample), peers.helmfile)
	out.row("The floor: only writing the files", func(t fleetTimes) string {
		return fmt.Sprintf("%.2f s (%d files)", t.floor.wall.Seconds(), t.floor.files)
	})
	for _, c := range cases() {
		helm := peers.helm
		if c.distinct {
			helm = peers.helmDistinct
		}
		out.row(c.name, func(t fleetTimes) string {
			wall := c.of(t).seconds()
			return fmt.Sprintf("%.2f s (%.1f×)", wall, helm.Seconds()*float64(t.size)/wall)
		})
	}
	out.row("`render` of one cluster, empty cache", func(t fleetTimes) string {
		return fmt.Sprintf("%.2f s", t.render.seconds())
	})

	out.header("Peak memory")
	for _, c := range cases() {
		out.row(c.name, func(t fleetTimes) string { return fmt.Sprintf("%d MiB", c.of(t).current.peak>>20) })
	}
	return out.String()
}

func baselineTable(baseline string, results []fleetTimes) string {
	if baseline == "" {
		return ""
	}
	out := table{results: results}
	out.header("Time of " + filepath.Base(baseline) + ", and how many times faster garboard is")
	for _, c := range cases() {
		out.row(c.name, func(t fleetTimes) string {
			wall := c.of(t).baseline.wall.Seconds()
			return fmt.Sprintf("%.2f s (%.1f×)", wall, wall/c.of(t).seconds())
		})
	}
	return out.String()
}

func lintTable(lints []lintTimes) string {
	if len(lints) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\n| `lint`, empty cache | Time | For each cluster | Peak memory |\n| --- | ---: | ---: | ---: |\n")
	for _, each := range lints {
		name := fmt.Sprintf("%d clusters", each.size)
		if each.shape == ownHubs {
			name += ", each its own hub"
		}
		perCluster := each.wall.Seconds() * 1000 / float64(each.size)
		fmt.Fprintf(&out, "| %s | %.1f s | %.1f ms | %d MiB |\n", name, each.wall.Seconds(), perCluster, each.peak>>20)
	}
	return out.String()
}
