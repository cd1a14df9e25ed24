package helm

import (
	"errors"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
)

// failure is an error of a template, whose reason is in the words of text/template.
type failure struct {
	line               int
	expression, reason string
}

// explain turns an error of the engine into a fault in plain words.
func (e *execution) explain(err error) error {
	failed, ok := errors.AsType[*engine.Failure](err)
	if !ok {
		return &diag.Finding{Message: "Helm cannot render the chart: " + e.withoutSecrets(err.Error())}
	}

	message, hint := e.describe(err, failure{failed.Line, failed.Expression, failed.Error()})
	if failed.InTpl {
		message = "in the text passed to tpl, " + message
	}
	template := e.templateOf(failed.Source)
	finding := template.fault(template.name, failed.Line, message, hint)

	if outer := e.templateOf(failed.Outer.Source); outer.local && outer.source != template.source {
		includedAt := outer.position(outer.name, failed.Outer.Line)
		finding.At = finding.At.Or(includedAt)
		if finding.At != includedAt {
			finding.Notes = []model.Note{{Message: "included from here", Position: includedAt}}
		}
	}
	return finding
}

func (e *execution) describe(err error, f failure) (message, hint string) {
	if limit, ok := errors.AsType[*engine.LimitError](err); ok {
		return limit.Message, ""
	}
	if failed, ok := errors.AsType[*engine.FailError](err); ok {
		return "the chart refuses to render: " + e.withoutSecrets(strings.TrimSpace(failed.Message)), ""
	}
	message, hint = e.reword(f)
	return e.withoutSecrets(message), hint
}

func (e *execution) templateOf(source *engine.Source) activeTemplate {
	for _, template := range e.active {
		if template.source == source {
			return template
		}
	}
	return activeTemplate{}
}
