package validate

import (
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/garboard/garboard/internal/suggest"
)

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

// countOrPercent checks a count or a percentage, if it is set, and reports whether it is zero.
func (p place) countOrPercent(value *intstr.IntOrString, maxPercent int) (zero bool) {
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

// nameSet holds the names that earlier items of a list took.
type nameSet map[string]bool

func (s nameSet) add(p place, name string) {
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
	all, _ := alternatives(union)
	if !p.atMostOne(union) && !p.hasMisspeltChild() {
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
