package rules

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// These rules are reported while an ApplicationSet is expanded.

var applicationSet = rule{
	id:       ruleid.ApplicationSet,
	severity: model.Error,
	summary:  "An ApplicationSet's generator or template fails",
	doc: "One such error halts the whole ApplicationSet: " +
		"Argo CD then creates, updates and deletes none of its Applications.",
}

var missingkeyOption = rule{
	id:       ruleid.MissingKeyOption,
	severity: model.Warning,
	summary:  "An ApplicationSet without `goTemplate` and `missingkey=error`",
	doc: "Without them, a key that a generator lacks becomes `<no value>` or stays as `{{key}}`, and is deployed. " +
		"Set `goTemplate: true` and `goTemplateOptions: [missingkey=error]`.",
}
