package report

import (
	"fmt"
	"path"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// mostAnnotations is how many of each severity GitHub shows for a step.
const mostAnnotations = 10

// annotations returns GitHub Actions workflow commands, one line for each diagnostic.
func (r Report) annotations() string {
	var out strings.Builder
	var onlyInLog []model.Diagnostic
	counts := map[model.Severity]int{}
	for _, d := range r.Diagnostics {
		text := prose(d)
		counts[d.Severity]++
		if counts[d.Severity] > mostAnnotations {
			// The log shows a command's text without its properties.
			text = r.heading(d) + text
			onlyInLog = append(onlyInLog, d)
		}
		properties := strings.Join(r.annotationProperties(d), ",")
		fmt.Fprintf(&out, "::%s %s::%s\n", d.Severity, properties, escapeData.Replace(text))
	}
	if len(onlyInLog) > 0 {
		const notice = "::notice title=garboard::GitHub shows %d errors and %[1]d warnings. The log has the rest: %s.\n"
		fmt.Fprintf(&out, notice, mostAnnotations, Tally(onlyInLog))
	}
	return out.String()
}

// heading names a diagnostic's place and rule.
func (r Report) heading(d model.Diagnostic) string {
	rule := "[" + d.Rule + "] "
	if d.File == "" {
		return rule
	}
	position := d.Position
	position.File = path.Join(r.Prefix, d.File)
	return position.String() + ": " + rule
}

func (r Report) annotationProperties(d model.Diagnostic) []string {
	var properties []string
	addNumber := func(name string, value int) {
		if value > 0 {
			properties = append(properties, fmt.Sprintf("%s=%d", name, value))
		}
	}

	if d.File != "" {
		properties = append(properties, "file="+escapeProperty.Replace(path.Join(r.Prefix, d.File)))
	}
	addNumber("line", d.Line)
	addNumber("col", d.Column)
	return append(properties, "title="+escapeProperty.Replace(d.Rule))
}
