//go:build unix

package main

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// benchCase is a row of the table, and a line of the plot.
type benchCase struct {
	name string
	of   func(fleetTimes) sample
	// distinct cases are compared with helm on the same, distinct, values.
	distinct bool
}

func cases() []benchCase {
	return []benchCase{
		{"`compile`, empty cache and output", func(t fleetTimes) sample { return t.cold }, false},
		{"the same, no render shared", func(t fleetTimes) sample { return t.distinct }, true},
		{"`compile` after editing one cluster", func(t fleetTimes) sample { return t.edit }, false},
		{"`compile --check`, nothing changed", func(t fleetTimes) sample { return t.check }, false},
		{"`diff` after editing one cluster", func(t fleetTimes) sample { return t.diff }, false},
		{"`publish` after editing one cluster", func(t fleetTimes) sample { return t.publish }, false},
	}
}

func tables(peers peerTimes, results []fleetTimes) string {
	var out strings.Builder
	row := func(name string, cell func(fleetTimes) string) {
		out.WriteString("| " + name + " |")
		for _, times := range results {
			out.WriteString(" " + cell(times) + " |")
		}
		out.WriteString("\n")
	}
	header := func(name string) {
		row(name, func(t fleetTimes) string { return fmt.Sprintf("%d clusters", t.size) })
		row("---", func(fleetTimes) string { return "---:" })
	}
	peer := func(name string, each time.Duration) {
		row(name, func(t fleetTimes) string { return fmt.Sprintf("%.1f s", each.Seconds()*float64(t.size)) })
	}
	header("Time, and how many times faster than `helm template`")
	peer(fmt.Sprintf("`helm template`, scaled from %d clusters", peers.sample), peers.helm)
	peer("the same, no render shared", peers.helmDistinct)
	peer(fmt.Sprintf("helmfile, scaled from %d clusters", peers.sample), peers.helmfile)
	for _, c := range cases() {
		helm := peers.helm
		if c.distinct {
			helm = peers.helmDistinct
		}
		row(c.name, func(t fleetTimes) string {
			wall := c.of(t).wall.Seconds()
			return fmt.Sprintf("%.2f s (%.1f×)", wall, helm.Seconds()*float64(t.size)/wall)
		})
	}
	out.WriteString("\n")
	header("Peak memory")
	for _, c := range cases() {
		row(c.name, func(t fleetTimes) string { return fmt.Sprintf("%d MiB", c.of(t).peak>>20) })
	}
	return out.String()
}

const (
	svgHeader = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 390" ` +
		`font-family="sans-serif" font-size="13">` + "\n" +
		`<title>Time against fleet size</title><rect width="740" height="390" fill="white"/>` + "\n"
	svgGridLine = `<path d="M70 %.0[1]fH470" stroke="#ddd"/>` +
		`<text x="62" y="%.0[1]f" dy="4" text-anchor="end">%.5[2]g s</text>` + "\n"
	svgSizeLabel = `<text x="%.0f" y="372" text-anchor="middle">%d clusters</text>` + "\n"
	svgSeries    = `<polyline points="%s" fill="none" stroke="%[2]s" stroke-width="2"/>` +
		`<text x="480" y="%.0[3]f" dy="4" fill="%[2]s">%[4]s</text>` + "\n"
)

// plot draws time against fleet size, both on logarithmic axes.
func plot(peers peerTimes, results []fleetTimes) string {
	x := func(size int) float64 { return 70 + 200*(math.Log10(float64(size))-1) }
	y := func(seconds float64) float64 { return 340 - 62*(math.Log10(seconds)+1) }
	var out strings.Builder
	out.WriteString(svgHeader)
	for seconds := 0.1; seconds < 20000; seconds *= 10 {
		fmt.Fprintf(&out, svgGridLine, y(seconds), seconds)
	}
	for _, times := range results {
		fmt.Fprintf(&out, svgSizeLabel, x(times.size), times.size)
	}
	labelY := 0.0
	line := func(name, colour string, seconds func(fleetTimes) float64) {
		var points []string
		for _, times := range results {
			points = append(points, fmt.Sprintf("%.0f,%.0f", x(times.size), y(seconds(times))))
		}
		labelY = max(labelY+16, y(seconds(results[len(results)-1])))
		fmt.Fprintf(&out, svgSeries, strings.Join(points, " "), colour, labelY, strings.ReplaceAll(name, "`", ""))
	}
	line("helmfile (scaled)", "#888", func(t fleetTimes) float64 { return peers.helmfile.Seconds() * float64(t.size) })
	line("helm template (scaled)", "#333", func(t fleetTimes) float64 { return peers.helm.Seconds() * float64(t.size) })
	line("compile, cold, no render shared", "#b45309", func(t fleetTimes) float64 { return t.distinct.wall.Seconds() })
	line("compile, cold", "#1d4ed8", func(t fleetTimes) float64 { return t.cold.wall.Seconds() })
	line("compile, one cluster edited", "#7e22ce", func(t fleetTimes) float64 { return t.edit.wall.Seconds() })
	line("compile --check, no change", "#15803d", func(t fleetTimes) float64 { return t.check.wall.Seconds() })
	return out.String() + "</svg>\n"
}
