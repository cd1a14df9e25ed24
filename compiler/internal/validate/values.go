package validate

import (
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/garboard/garboard/internal/suggest"
)

// format is a rule for a string, with the words that explain it.
type format struct {
	name, rule string
	faults     func(string) []string
}

var (
	dnsLabel      = format{"name", "use at most 63 lower-case letters, digits and '-', with a letter or digit at each end", validation.IsDNS1123Label}
	serviceName   = format{"name", "use at most 63 lower-case letters, digits and '-'; start with a letter, and end with a letter or digit", validation.IsDNS1035Label}
	dnsName       = format{"name", "use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end", validation.IsDNS1123Subdomain}
	wildcardName  = format{"host name", `a wildcard is a whole first label, as in "*.example.com"`, validation.IsWildcardDNS1123Subdomain}
	pathSegment   = format{"name", `it cannot be "." or "..", or hold '/' or '%'`, content.IsPathSegmentName}
	qualifiedName = format{"key", `use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, after an optional prefix such as "example.com/"`, validation.IsQualifiedName}
	labelValue    = format{"label value", "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end", validation.IsValidLabelValue}
	dataKey       = format{"key", "use at most 253 letters, digits, '-', '_' and '.'", validation.IsConfigMapKey}
	portName      = format{"port name", "use at most 15 lower-case letters, digits and single '-', with at least one letter; a port number takes no quotes", validation.IsValidPortName}
	headerName    = format{"header name", "use letters, digits and '-'", validation.IsHTTPHeaderName}
	envName       = format{"variable name", "use printable ASCII characters other than '='", validation.IsRelaxedEnvVarName}
	strictEnvName = format{"variable name", "use letters, digits, '_', '-' and '.', and do not start with a digit", validation.IsEnvVarName}
	sysctlName    = format{"sysctl", `use lower-case words between dots, as in "net.core.somaxconn"`, patternFaults(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`)}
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

// oneOf checks a keyword that must be given.
func oneOf[T ~string](p place, value T, allowed ...string) {
	switch {
	case slices.Contains(allowed, string(value)):
	case value == "":
		p.missing()
	default:
		correction := suggest.Correct(string(value), allowed)
		p.failWithCorrection(correction, "%s is not allowed; use %s", quote(string(value)), orList(allowed))
	}
}

// defaultOr checks a keyword that the server fills in when it is empty.
func defaultOr[T ~string](p place, value T, allowed ...string) {
	if value != "" {
		oneOf(p, value, allowed...)
	}
}

// unsetOr checks a keyword that may be left out, but not left empty.
func unsetOr[T ~string](p place, value *T, allowed ...string) {
	if value != nil {
		oneOf(p, *value, allowed...)
	}
}

// between checks a number, if it is set.
func between[T int32 | int64](p place, value *T, low, high int64) {
	switch {
	case value == nil || (int64(*value) >= low && int64(*value) <= high):
	case high == math.MaxInt64:
		p.fail("must be at least %d, not %d", low, *value)
	default:
		p.fail("must be from %d to %d, not %d", low, high, *value)
	}
}

func atLeast[T int32 | int64](p place, value *T, low int64) { between(p, value, low, math.MaxInt64) }

func (p place) port(number int32) {
	if number == 0 && p.value() == nil {
		p.missing()
		return
	}
	between(p, &number, 1, math.MaxUint16)
}

func (p place) portOrName(port intstr.IntOrString) {
	if port.Type == intstr.String {
		p.required(portName, port.StrVal)
	} else {
		p.port(port.IntVal)
	}
}

func (p place) ip(text string) {
	if netutils.ParseIPSloppy(text) == nil {
		p.fail("%s is not an IP address", quote(text))
	}
}

func (p place) cidr(text string) {
	if _, _, err := netutils.ParseCIDRSloppy(text); err != nil {
		p.fail(`%s is not an address range such as "10.0.0.0/16"`, quote(text))
	}
}

// amount checks a count or a percentage, if it is set, and reports whether it is zero.
func (p place) amount(value *intstr.IntOrString, maxPercent int) (zero bool) {
	if value == nil {
		return false
	}
	if value.Type == intstr.Int {
		atLeast(p, &value.IntVal, 0)
		return value.IntVal == 0
	}
	if len(validation.IsValidPercent(value.StrVal)) > 0 {
		p.fail(`%s is neither a number without quotes nor a percentage such as "25%%"`, quote(value.StrVal))
		return false
	}
	percent, _ := strconv.Atoi(strings.TrimSuffix(value.StrVal, "%"))
	if percent > maxPercent {
		p.fail("must be at most %d%%", maxPercent)
	}
	return percent == 0
}

func (p place) noParentSteps(file string) {
	if slices.Contains(strings.Split(file, "/"), "..") {
		p.fail(`cannot contain ".."`)
	}
}

func (p place) relativePath(file string) {
	if path.IsAbs(file) {
		p.fail("must be a relative path")
	}
	p.noParentSteps(file)
}

// seen holds the names that earlier items of a list took.
type seen map[string]bool

func (s seen) add(p place, name string) {
	if s[name] && name != "" {
		p.fail("%s is used twice", quote(name))
	}
	s[name] = true
}

// atMostOne checks a struct whose pointer fields are alternatives, and reports whether any is set.
func (p place) atMostOne(union any) bool {
	_, set := alternatives(union)
	if len(set) > 1 {
		p.fail("sets %s; keep one of them", strings.Join(set, " and "))
	}
	return len(set) > 0
}

// exactlyOne is atMostOne where a choice must be made.
func (p place) exactlyOne(union any) {
	if all, _ := alternatives(union); !p.atMostOne(union) && !p.hasMisspeltChild() {
		p.fail("needs one of %s", orList(all))
	}
}

func (p place) hasMisspeltChild() bool {
	for _, meant := range p.misspelt {
		if slices.Equal(meant[:len(meant)-1], p.path) {
			return true
		}
	}
	return false
}

func alternatives(union any) (all, set []string) {
	for field, value := range reflect.ValueOf(union).Fields() {
		if value.Kind() == reflect.Pointer {
			all = append(all, jsonName(field))
			if !value.IsNil() {
				set = append(set, jsonName(field))
			}
		}
	}
	return all, set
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
