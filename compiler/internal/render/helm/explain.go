package helm

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm/probe"
	"github.com/garboard/garboard/compiler/model"
)

// failure is the innermost step of a chain of template errors.
type failure struct {
	// template and line are the last place in a file, and outer the place from which Helm got there.
	template, outer activeTemplate
	line, outerLine int
	// inTpl is set if it lies deeper, in a string passed to tpl.
	inTpl bool
	// expression is what was being evaluated, and reason is in the words of text/template.
	expression, reason string
}

// explain turns an error of Helm's engine into a fault in plain words.
func (e *execution) explain(err error) error {
	f := e.innermost(err)
	if f.template.source == nil {
		return &diag.Finding{Message: "Helm cannot render the chart: " + e.withoutSecrets(err.Error())}
	}
	var message, hint string
	if limit, ok := errors.AsType[*probe.LimitError](err); ok {
		message = limit.Message
	} else if failed, ok := errors.AsType[*probe.FailError](err); ok {
		message = "the chart refuses to render: " + e.withoutSecrets(strings.TrimSpace(failed.Message))
	} else {
		message, hint = e.reword(f)
		message = e.withoutSecrets(message)
	}
	if f.inTpl {
		message = "in the text passed to tpl, " + message
	}
	result := f.template.fault(f.template.name, f.line, message, hint)
	if f.outer.own && f.outer.source != f.template.source {
		at := f.outer.position(f.outer.name, f.outerLine)
		if result.At = result.At.Or(at); result.At != at {
			result.Notes = []model.Note{{Message: "included from here", Position: at}}
		}
	}
	return result
}

func (e *execution) innermost(err error) failure {
	var f failure
	note := func(name, line string) {
		found, isFile := e.active[name]
		if f.inTpl = !isFile; isFile {
			number, _ := strconv.Atoi(line)
			f.template, f.line = found, found.source.Line(number)
			if f.outer.source == nil {
				f.outer, f.outerLine = f.template, f.line
			}
		}
	}
	if match := regexp.MustCompile(`^parse error at \((.*):(\d+)\): (.*)`).FindStringSubmatch(err.Error()); match != nil {
		note(match[1], match[2])
		f.reason = match[3]
	}
	header := regexp.MustCompile(`(?s)^template: (.*?):(\d+):\d+: executing ".*?" at <(.*?)>: `)
	for ; err != nil; err = errors.Unwrap(err) {
		if _, ok := err.(template.ExecError); ok { //nolint:errorlint // each link of the chain is read in turn
			if match := header.FindStringSubmatch(err.Error()); match != nil {
				note(match[1], match[2])
				f.expression, f.reason = match[3], err.Error()[len(match[0]):]
			}
		}
	}
	return f
}
