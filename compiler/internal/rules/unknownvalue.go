package rules

import "github.com/garboard/garboard/compiler/model"

var unknownValue = rule{
	id: "unknown-value", severity: model.Warning,
	summary: "A Helm value, at any depth, that nothing in the chart reads",
	doc:     "Helm accepts any value and ignores those that no template reads.",
}
