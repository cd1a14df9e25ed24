package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/suggest"
)

func newRules(a *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules, or explain one",
		Example: `  garboard rules
  garboard rules unknown-value`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: ruleIDs(),
	}
	choiceFlag(command, &format, "format", "how to write the result", "text", "json", "markdown")
	command.RunE = func(_ *cobra.Command, args []string) error {
		rules := compiler.Rules()
		text := report.RuleList(rules)
		if len(args) == 1 {
			i := slices.Index(ruleIDs(), args[0])
			if i < 0 {
				return unknownRule(args[0])
			}
			text = report.RuleHelp(rules[i])
			rules = rules[i : i+1]
		}
		switch format {
		case "json":
			return report.WriteJSON(a.stdout, struct {
				Rules []model.Rule `json:"rules"`
			}{rules})
		case "markdown":
			text = report.RulesPage(rules)
		}
		_, err := io.WriteString(a.stdout, text)
		return err
	}
	return command
}

func ruleIDs() []string {
	var ids []string
	for _, rule := range compiler.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

func unknownRule(id string) error {
	return suggest.Unknown("rule", id, ruleIDs(), "`garboard rules` lists them")
}
