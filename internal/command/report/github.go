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

// annotations returns GitHub Actions workflow commands, one line for each diagnostic.
func (r Report) annotations() string {
	var out strings.Builder
	for _, d := range r.Diagnostics {
		properties := strings.Join(r.annotationProperties(d), ",")
		fmt.Fprintf(&out, "::%s %s::%s\n", d.Severity, properties, escapeData.Replace(prose(d)))
	}
	return out.String()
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
