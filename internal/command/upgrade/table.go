package upgrade

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/words"
)

// Table returns a line for each version in use.
func Table(sources []Source) string {
	if len(sources) == 0 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ADDON\tVERSION\tPATCH\tMINOR\tMAJOR\tCLUSTERS\tNOTE")
	for _, ofAddon := range lists.GroupBy(sources, func(source Source) string { return source.Name }) {
		for i, source := range ofAddon {
			name := source.Name
			if i > 0 {
				name += " (" + source.URL + ")"
			}
			for _, use := range source.InUse {
				note := source.remarks()
				if _, isVersion := parseVersion(use.Version); !isVersion {
					note = "not a version; upgrade takes a tag with --to"
				} else if source.Latest == "" {
					note = "no versions are known"
				}
				newer := cmp.Or(use.Patch, "-") + "\t" + cmp.Or(use.Minor, "-") + "\t" + cmp.Or(use.Major, "-")
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", name, use.Version, newer, words.List(use.Clusters), note)
			}
		}
	}
	_ = table.Flush()

	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(report.Printable(strings.TrimRight(line, " \n")) + "\n")
	}
	return trimmed.String()
}

// Tally sums the sources up in a sentence.
func Tally(sources []Source) string {
	outdated := 0
	for _, source := range sources {
		if source.Outdated {
			outdated++
		}
	}
	if outdated == 0 {
		return fmt.Sprintf("%s, and no newer version found", words.Count(len(sources), "remote source"))
	}
	const format = "%s, %d outdated; `garboard upgrade ADDON --dry-run` says what an upgrade takes"
	return fmt.Sprintf(format, words.Count(len(sources), "remote source"), outdated)
}

// remarks says what stands in the way of taking the latest version.
func (s Source) remarks() string {
	var remarks []string
	if s.Deprecated {
		remarks = append(remarks, "deprecated")
	}
	if len(s.Unfit) > 0 {
		remarks = append(remarks, s.Latest+" needs Kubernetes "+s.KubeVersion+", unlike "+words.List(s.Unfit))
	}
	return strings.Join(remarks, "; ")
}
