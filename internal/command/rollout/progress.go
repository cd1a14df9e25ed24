package rollout

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/terminal"
)

// progress says what a rollout is doing. A terminal gets a line for each cluster that is kept up to date,
// and anything else a new line whenever a cluster's state changes.
type progress struct {
	out io.Writer
	// board is nil off a terminal.
	board *terminal.Board
	// printed holds the last line about each cluster, since any other line.
	printed map[string]string
}

func newProgress(out io.Writer) *progress {
	return &progress{out: out, board: terminal.NewBoard(out), printed: map[string]string{}}
}

// oneLine makes text from a cluster fit to print. An API server's message can quote an object.
func oneLine(text string) string {
	const longest = 700
	text = report.Printable(secret.Mask(strings.Join(strings.Fields(text), " ")))
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}

// say prints a line that stays.
func (p *progress) say(format string, args ...any) {
	p.erase()
	clear(p.printed)
	fmt.Fprintln(p.out, oneLine(fmt.Sprintf(format, args...)))
}

func (p *progress) erase() {
	if p.board != nil {
		p.board.Show()
	}
}

// clusterProgress sums up the targets of one cluster.
type clusterProgress struct {
	name         string
	ready, total int
	// worst is its first result in the worst state.
	worst result
}

func (c clusterProgress) String() string {
	line := fmt.Sprintf("%s: %d of %d ready", c.name, c.ready, c.total)
	if c.worst.state != ready {
		line += "; " + c.worst.target.name + " " + c.worst.reason
	}
	return "  " + oneLine(line)
}

func byCluster(results []result) []*clusterProgress {
	var clusters []*clusterProgress
	named := map[string]*clusterProgress{}
	for _, each := range results {
		name := each.target.place.Cluster
		if named[name] == nil {
			named[name] = &clusterProgress{name: name}
			clusters = append(clusters, named[name])
		}
		cluster := named[name]
		cluster.total++
		if each.state == ready {
			cluster.ready++
		}
		if each.state > cluster.worst.state {
			cluster.worst = each
		}
	}
	return clusters
}

// show reports one look at the hubs. Only a terminal gets the heading, which changes every second.
func (p *progress) show(heading string, results []result) {
	clusters := byCluster(results)
	if p.board == nil {
		for _, cluster := range clusters {
			if line := cluster.String(); line != p.printed[cluster.name] {
				p.printed[cluster.name] = line
				fmt.Fprintln(p.out, line)
			}
		}
		return
	}

	// The board may not have room for all.
	worstFirst := func(a, b *clusterProgress) int { return cmp.Compare(b.worst.state, a.worst.state) }
	slices.SortStableFunc(clusters, worstFirst)
	lines := []string{heading}
	for _, cluster := range clusters {
		lines = append(lines, cluster.String())
	}
	p.board.Show(lines...)
}
