package validate

import (
	"regexp"
	"sync"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// format is a rule for a string, with the words that explain it.
type format struct {
	name, rule string
	faults     func(string) []string
}

const alphanumericEnds = ", with a letter or digit at each end"

var (
	dnsLabel = format{
		name:   "name",
		rule:   "use at most 63 lower-case letters, digits and '-'" + alphanumericEnds,
		faults: validation.IsDNS1123Label,
	}
	serviceName = format{
		name: "name",
		rule: "use at most 63 lower-case letters, digits and '-'; " +
			"start with a letter, and end with a letter or digit",
		faults: validation.IsDNS1035Label,
	}
	dnsName = format{
		name:   "name",
		rule:   "use at most 253 lower-case letters, digits, '-' and '.'" + alphanumericEnds,
		faults: validation.IsDNS1123Subdomain,
	}
	wildcardName = format{
		name:   "host name",
		rule:   `a wildcard is a whole first label, as in "*.example.com"`,
		faults: validation.IsWildcardDNS1123Subdomain,
	}
	pathSegment = format{
		name:   "name",
		rule:   `it cannot be "." or "..", or hold '/' or '%'`,
		faults: content.IsPathSegmentName,
	}
	qualifiedName = format{
		name:   "key",
		rule:   labelValue.rule + `, after an optional prefix such as "example.com/"`,
		faults: validation.IsQualifiedName,
	}
	labelValue = format{
		name:   "label value",
		rule:   "use at most 63 letters, digits, '-', '_' and '.'" + alphanumericEnds,
		faults: validation.IsValidLabelValue,
	}
	dataKey = format{
		name:   "key",
		rule:   "use at most 253 letters, digits, '-', '_' and '.'",
		faults: validation.IsConfigMapKey,
	}
	portName = format{
		name: "port name",
		rule: "use at most 15 lower-case letters, digits and single '-', with at least one letter; " +
			"a port number takes no quotes",
		faults: validation.IsValidPortName,
	}
	headerName = format{
		name:   "header name",
		rule:   "use letters, digits and '-'",
		faults: validation.IsHTTPHeaderName,
	}
	envName = format{
		name:   "variable name",
		rule:   "use printable ASCII characters other than '='",
		faults: validation.IsRelaxedEnvVarName,
	}
	strictEnvName = format{
		name:   "variable name",
		rule:   "use letters, digits, '_', '-' and '.', and do not start with a digit",
		faults: validation.IsEnvVarName,
	}
	sysctlName = format{
		name:   "sysctl",
		rule:   `use lower-case words between dots, as in "net.core.somaxconn"`,
		faults: patternFaults(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`),
	}
)

func (f format) allows(text string) bool { return len(f.faults(text)) == 0 }

// matches checks a string, even an empty one, and returns whether it is valid.
func (p place) matches(f format, text string) bool {
	valid := f.allows(text)
	if !valid {
		p.failWithHint(f.rule, "%s is not a valid %s", quote(text), f.name)
	}
	return valid
}

func (p place) required(f format, text string) bool {
	return p.require(text != "") && p.matches(f, text)
}

func (p place) optional(f format, text string) {
	if text != "" {
		p.matches(f, text)
	}
}

func patternFaults(pattern string) func(string) []string {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) []string {
		if compiled().MatchString(text) {
			return nil
		}
		return []string{pattern}
	}
}
