package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/garboard/garboard/compiler/model"
)

func level(rule model.Rule) string {
	if rule.Mandatory {
		return string(rule.Severity) + "*"
	}
	return string(rule.Severity)
}

const mandatoryLegend = "* cannot be ignored in what garboard generates"

// RuleList returns a line for each rule.
func RuleList(rules []model.Rule) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, rule := range rules {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, level(rule), rule.Summary)
	}
	table.Flush()
	return out.String() + "\n" + mandatoryLegend + "\n"
}

// RuleHelp returns all that there is to say about one rule.
func RuleHelp(rule model.Rule) string {
	ignoring := "To accept a finding, add to the fleet or the addon:\n" +
		fmt.Sprintf(`  ignore: [{rule: %q, reason: "..."}]`, rule.ID)
	if rule.Mandatory {
		ignoring = "It cannot be ignored in what garboard generates."
	}
	return fmt.Sprintf("%s (%s)\n\n%s.\n\n%s\n\n%s\n", rule.ID, rule.Severity, rule.Summary, rule.Doc, ignoring)
}

// RulesPage returns the manual's page of rules, in Markdown.
func RulesPage(rules []model.Rule) string {
	var out strings.Builder
	out.WriteString("# Rules\n\n<!-- Generated from the rules themselves: run `make golden`. -->\n\n")
	out.WriteString("`garboard rules [ID]` prints the same. ")
	out.WriteString("[Linting](lint.md#ignoring-a-finding) says how to accept a finding.\n\n")
	out.WriteString("| Rule | Level | Finds |\n|---|---|---|\n")
	for _, rule := range rules {
		escapedLevel := strings.Replace(level(rule), "*", `\*`, 1)
		fmt.Fprintf(&out, "| [`%[1]s`](#%[1]s) | %s | %s |\n", rule.ID, escapedLevel, rule.Summary)
	}
	out.WriteString("\n\\" + mandatoryLegend + ".\n")
	for _, rule := range rules {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n", rule.ID, rule.Doc)
	}
	return out.String()
}
