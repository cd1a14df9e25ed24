package report

import (
	"fmt"
	"path"
	"strings"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotations returns GitHub Actions workflow commands, one line for each diagnostic.
func (r Report) annotations() string {
	var out strings.Builder
	for _, d := range r.Diagnostics {
		var properties []string
		if d.File != "" {
			properties = append(properties, "file="+escapeProperty.Replace(path.Join(r.Prefix, d.File)))
		}
		if d.Line > 0 {
			properties = append(properties, fmt.Sprintf("line=%d", d.Line))
		}
		if d.Column > 0 {
			properties = append(properties, fmt.Sprintf("col=%d", d.Column))
		}
		properties = append(properties, "title="+escapeProperty.Replace(d.Rule))
		fmt.Fprintf(&out, "::%s %s::%s\n", d.Severity, strings.Join(properties, ","), escapeData.Replace(prose(d)))
	}
	return out.String()
}
