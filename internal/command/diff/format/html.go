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
}

// HTML writes one page that loads nothing. With full, nothing is folded.
func HTML(out io.Writer, report diff.Report, diagnostics []model.Diagnostic, full bool) error {
	content := page{
		Title: title(report), Against: report.Against, Findings: findings(diagnostics),
		Facts: facts(report.Summary), Sections: outline(report.Changes, full),
	}
	content.Addons = columns(report.Grid)
	for i, cell := range report.Grid {
		if i == 0 || report.Grid[i-1].Cluster != cell.Cluster {
			content.Rows = append(content.Rows, row{cell.Cluster, make([]*diff.Cell, len(content.Addons))})
		}
		content.Rows[len(content.Rows)-1].Cells[slices.Index(content.Addons, cell.Addon)] = &report.Grid[i]
	}
	layout, err := template.New("page").Funcs(template.FuncMap{
		"counts": counts, "names": names, "sign": sign, "join": strings.Join,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return layout.Execute(out, content)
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
	for i, n := range []int{objects.Added, objects.Changed, objects.Removed} {
		if n > 0 {
			parts = append(parts, fmt.Sprint([]string{"+", "~", "−"}[i], n))
		}
	}
	return strings.Join(parts, " ")
}
