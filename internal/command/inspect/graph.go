package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
)

// notation is how one language draws a graph. Its fields are format strings.
type notation struct {
	open, close           string
	openGroup, closeGroup string
	node, edge            string
	escape                *strings.Replacer
}

var (
	dot = notation{
		open:       "digraph fleet {\n  rankdir=LR\n  node [shape=box]\n",
		close:      "}\n",
		openGroup:  "  subgraph cluster_%d {\n    label=\"%s\"\n",
		closeGroup: "  }\n",
		node:       "    n%d [label=\"%s\\nwave %d\"]\n",
		edge:       "    n%d -> n%d [label=\"%s\"]\n",
		escape:     strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " "),
	}
	mermaid = notation{
		open:       "flowchart LR\n",
		openGroup:  "  subgraph c%d[\"%s\"]\n",
		closeGroup: "  end\n",
		node:       "    n%d[\"%s<br>wave %d\"]\n",
		edge:       "    n%d -->|\"%[3]s\"| n%[2]d\n",
		escape: strings.NewReplacer(
			"#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "&", "#amp;", "`", "#96;", "|", "#124;",
			"\n", " ", "\r", " ",
		),
	}
)

// Drawing is a graph in the language that was asked for.
type Drawing string

func (d Drawing) String() string { return string(d) }

// Graph draws the order of some clusters' addons, or of all, as "mermaid" or
// "dot". An arrow leads from an addon to one that is created after it.
func Graph(result *compiler.Result, clusters []string, format string) (Drawing, error) {
	for _, name := range clusters {
		if _, err := FindCluster(result.Clusters, name); err != nil {
			return "", err
		}
	}
	if len(clusters) == 0 {
		for _, cluster := range result.Clusters {
			clusters = append(clusters, cluster.Name)
		}
	}
	n := mermaid
	if format == "dot" {
		n = dot
	}

	addons := addonsOf(result)
	var out strings.Builder
	out.WriteString(n.open)
	count := 0
	for i, cluster := range clusters {
		fmt.Fprintf(&out, n.openGroup, i, cluster)
		ordered := slices.Clone(addons[cluster])
		slices.SortStableFunc(ordered, func(a, b *model.Application) int { return a.Wave - b.Wave })
		ids := map[string]int{}
		for _, application := range ordered {
			ids[application.Addon] = count
			count++
			fmt.Fprintf(&out, n.node, ids[application.Addon], application.Addon, application.Wave)
		}
		for _, application := range ordered {
			for _, first := range application.After {
				fmt.Fprintf(&out, n.edge, ids[first.Addon], ids[application.Addon], n.escape.Replace(first.Reason))
			}
		}
		out.WriteString(n.closeGroup)
	}
	return Drawing(out.String() + n.close), nil
}
