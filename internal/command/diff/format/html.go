package format

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
)

//go:embed page.html
var pageTemplate string

type page struct {
	Title, Against string
	Noun           string
	Findings       []finding
	Facts          []fact
	Addons         []string
	Rows           []row
	Sections       []section
}

// row is one cluster, with a cell for each of the page's addons; nil where the addon is off.
type row struct {
	Cluster string
	Cells   []*diff.Cell
	// Changes and Danger say whether any cell has that.
	Changes, Danger bool
}

// HTML writes one page that loads nothing. With full, nothing is folded.
func HTML(out io.Writer, report diff.Report, diagnostics []model.Diagnostic, full bool) error {
	functions := template.FuncMap{"counts": counts, "names": names, "sign": sign, "join": strings.Join}
	layout, err := template.New("page").Funcs(functions).Parse(pageTemplate)
	if err != nil {
		return err
	}
	addons := columns(report.Grid)
	return layout.Execute(out, page{
		Title:    title(report),
		Noun:     noun(report.Summary),
		Against:  report.Against,
		Findings: findings(diagnostics),
		Facts:    facts(report.Summary, full),
		Addons:   addons,
		Rows:     rows(report.Grid, addons),
		Sections: outline(report.Changes, noun(report.Summary), full),
	})
}

// rows takes a grid that is sorted by cluster. It puts the clusters with a danger first, then the others that change.
func rows(grid []diff.Cell, addons []string) []row {
	var found []row
	for i, cell := range grid {
		if i == 0 || grid[i-1].Cluster != cell.Cluster {
			found = append(found, row{Cluster: cell.Cluster, Cells: make([]*diff.Cell, len(addons))})
		}
		current := &found[len(found)-1]
		current.Cells[slices.Index(addons, cell.Addon)] = &grid[i]
		current.Changes = current.Changes || cell.Action != ""
		current.Danger = current.Danger || cell.Danger
	}
	slices.SortStableFunc(found, func(a, b row) int { return a.place() - b.place() })
	return found
}

func (r row) place() int {
	switch {
	case r.Danger:
		return 0
	case r.Changes:
		return 1
	}
	return 2
}

// columns puts the addons that change first, where they show without scrolling.
func columns(grid []diff.Cell) []string {
	changes := map[string]bool{}
	for _, cell := range grid {
		changes[cell.Addon] = changes[cell.Addon] || cell.Action != ""
	}
	var changed, others []string
	for _, addon := range slices.Sorted(maps.Keys(changes)) {
		if changes[addon] {
			changed = append(changed, addon)
		} else {
			others = append(others, addon)
		}
	}
	return append(changed, others...)
}

// counts writes a cell's label, as in "+2 ~1".
func counts(objects diff.Counts) string {
	var parts []string
	add := func(sign string, n int) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(sign, n))
		}
	}
	add("+", objects.Added)
	add("~", objects.Changed)
	add("−", objects.Removed)
	return strings.Join(parts, " ")
}
