//go:build unix

package main

import (
	"fmt"
	"math"
	"strings"
)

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
	y := func(seconds float64) float64 { return 340 - 52*(math.Log10(seconds)+2) }
	var out strings.Builder
	out.WriteString(svgHeader)
	for seconds := 0.01; seconds < 20000; seconds *= 10 {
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
	line("compile, cold, no render shared", "#b45309", func(t fleetTimes) float64 { return t.distinct.seconds() })
	line("compile, cold", "#1d4ed8", func(t fleetTimes) float64 { return t.cold.seconds() })
	line("only writing the files", "#be123c", func(t fleetTimes) float64 { return t.floor.wall.Seconds() })
	line("compile, one cluster edited", "#7e22ce", func(t fleetTimes) float64 { return t.edit.seconds() })
	line("compile --check, no change", "#15803d", func(t fleetTimes) float64 { return t.check.seconds() })
	return out.String() + "</svg>\n"
}
