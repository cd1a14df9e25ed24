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
	// template and line are the last place in a file that the chain passes.
	template activeTemplate
	line     int
	// outer and outerLine are the first: the file that Helm itself was rendering.
	outer     activeTemplate
	outerLine int
	// inTpl is set if the failure lies deeper than template, in a string passed to tpl.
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

	message, hint := e.describe(err, f)
	if f.inTpl {
		message = "in the text passed to tpl, " + message
	}
	finding := f.template.fault(f.template.name, f.line, message, hint)

	if f.outer.local && f.outer.source != f.template.source {
		includedAt := f.outer.position(f.outer.name, f.outerLine)
		finding.At = finding.At.Or(includedAt)
		if finding.At != includedAt {
			finding.Notes = []model.Note{{Message: "included from here", Position: includedAt}}
		}
	}
	return finding
}

func (e *execution) describe(err error, f failure) (message, hint string) {
	if limit, ok := errors.AsType[*probe.LimitError](err); ok {
		return limit.Message, ""
	}
	if failed, ok := errors.AsType[*probe.FailError](err); ok {
		return "the chart refuses to render: " + e.withoutSecrets(strings.TrimSpace(failed.Message)), ""
	}
	message, hint = e.reword(f)
	return e.withoutSecrets(message), hint
}

// innermost follows the chain of text/template's errors, which give their places only as text.
func (e *execution) innermost(err error) failure {
	var f failure
	passThrough := func(name, line string) {
		file, isFile := e.active[name]
		f.inTpl = !isFile
		if !isFile {
			return
		}
		number, _ := strconv.Atoi(line)
		f.template = file
		f.line = file.source.Line(number)
		if f.outer.source == nil {
			f.outer = f.template
			f.outerLine = f.line
		}
	}

	parseError := regexp.MustCompile(`^parse error at \((.*):(\d+)\): (.*)`)
	if match := parseError.FindStringSubmatch(err.Error()); match != nil {
		passThrough(match[1], match[2])
		f.reason = match[3]
	}

	header := regexp.MustCompile(`(?s)^template: (.*?):(\d+):\d+: executing ".*?" at <(.*?)>: `)
	for ; err != nil; err = errors.Unwrap(err) {
		if _, ok := err.(template.ExecError); !ok { //nolint:errorlint // each link of the chain is read in turn
			continue
		}
		if match := header.FindStringSubmatch(err.Error()); match != nil {
			passThrough(match[1], match[2])
			f.expression = match[3]
			f.reason = err.Error()[len(match[0]):]
		}
	}
	return f
}
