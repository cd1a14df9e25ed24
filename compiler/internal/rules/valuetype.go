package rules

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm/reads"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var valueType = rule{
	id:       ruleid.ValueType,
	severity: model.Warning,
	summary:  "A value whose type changes its meaning: `\"false\"` for a switch, `1.10` or `4820917` for a tag",
	doc: "To a template any text is true, `\"false\"` included. " +
		"A number loses its spelling, so the tag `1.10` becomes `1.1`, and Helm prints `4820917` as `4.820917e+06`. " +
		"In CUE, single quotes make bytes, which are written as base64. " +
		"garboard renders what Helm would, so mend the quotes.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			eachHelmValue(application, func(value helmValue) {
				if f, isFaulty := judgeType(p, application, value); isFaulty {
					p.reportApplication(application, f)
				}
			})
		}
		for _, item := range p.Items {
			checkNumerals(p, item)
		}
	},
}

func judgeType(p clusterPass, application *deployment.Application, value helmValue) (finding, bool) {
	if text, isText := value.value.(string); isText {
		if printedFloat.MatchString(text) && namesText(value.layer().Values, value.path) {
			return printedWithExponent(value), true
		}
		return judgeSwitch(value, text)
	}
	number, isNumber := asNumber(value.value)
	if !isNumber {
		return finding{}, false
	}
	if f, isRespelt := judgeSpelling(p, application, value, number); isRespelt {
		return f, true
	}
	return judgeExponent(application, value, number)
}

// reads returns nothing for a chart that was not rendered.
func (v helmValue) reads() *reads.Reads {
	if v.use.Chart != nil {
		if found, err := v.use.Chart.Reads(); err == nil {
			return found
		}
	}
	return &reads.Reads{}
}

func judgeSwitch(value helmValue, text string) (finding, bool) {
	meansOff := func(word string) bool { return strings.EqualFold(text, word) }
	if !slices.ContainsFunc([]string{"false", "no", "off", "0"}, meansOff) || !value.reads().IsSwitch(value.path) {
		return finding{}, false
	}
	const format = "the value %s is the text %q, which does not switch anything off in the chart %s"
	return finding{
		at:       value.position(),
		message:  sayf(format, value.path, text, value.use.Chart.Name()),
		hint:     "any text counts as true; make it the boolean false, without quotes",
		rewrites: []diag.Rewrite{{Action: diag.SwitchOff, From: text}},
		notes:    value.inputs(),
	}, true
}

// printedFloat matches a whole number of seven digits or more, as a Go template prints it.
var printedFloat = regexp.MustCompile(`^\d\.\d+e\+\d\d$`)

// printedWithExponent is for a number that an ApplicationSet or a parent chart has printed into the values.
func printedWithExponent(value helmValue) finding {
	return finding{
		at:      value.position(),
		message: sayf("the value %s is a number that a template has printed with an exponent", value.path),
		hint:    "put the number in quotes where it is first written",
	}
}

// endsAnImage reports whether a number with a fraction is the tag of a rendered image.
func endsAnImage(application *deployment.Application, number float64) bool {
	if number == math.Trunc(number) {
		return false
	}
	ending := ":" + digitsOf(number)
	isTagged := func(resource model.Resource) (found bool) {
		if bytes.Contains(resource.JSON, []byte(ending)) {
			manifest.EachLeaf(resource.Body(), nil, func(path model.Path, leaf any) {
				found = found || path[len(path)-1] == "image" && strings.HasSuffix(manifest.String(leaf), ending)
			})
		}
		return found
	}
	return slices.ContainsFunc(application.Resources, isTagged)
}

// judgeSpelling finds a number that stands for text, and that is not written as it prints.
func judgeSpelling(
	p clusterPass, application *deployment.Application, value helmValue, number float64,
) (finding, bool) {
	layer := value.layer()
	// Past this, a float no longer holds every whole number.
	const largestExact = 1 << 53
	isTooLong := math.Abs(number) >= largestExact
	isText := namesText(layer.Values, value.path) || value.reads().IsVersion(value.path) ||
		endsAnImage(application, number)
	if !isTooLong && !isText {
		return finding{}, false
	}
	written := p.numeralAt(layer.Origin, value.path, number)
	if written.Text == "" {
		written = layer.Numerals[value.path.String()]
	}
	return respelt(sayf("the value %s", value.path), written, number, mayBeSecret(layer.Values, value.path))
}

// judgeExponent finds a number that a template prints as Go prints a large or tiny float.
func judgeExponent(application *deployment.Application, value helmValue, number float64) (finding, bool) {
	printed := fmt.Sprint(number)
	if !strings.Contains(printed, "e") {
		return finding{}, false
	}
	layer := value.layer()
	showsIt := func(resource model.Resource) bool {
		return resource.Kind != "CustomResourceDefinition" && bytes.Contains(resource.JSON, []byte(printed))
	}
	// Nearly every chart prints a tag as it is, so one that cannot be had is taken to. A parameter is no float.
	isUnseenTag := value.use.Chart == nil && value.path[len(value.path)-1] == "tag" && layer.Origin.File != ""
	if !isUnseenTag && !slices.ContainsFunc(application.Resources, showsIt) {
		return finding{}, false
	}
	f := finding{
		at:       value.position(),
		message:  sayf("the value %s is a number, which the chart prints with an exponent", value.path),
		hint:     "put it in quotes",
		rewrites: diag.Quote.Rewrites(),
	}
	if !mayBeSecret(layer.Values, value.path) {
		f.notes = value.inputs()
		f.message = sayf("the value %s is the number %s, which the chart prints as %s",
			value.path, digitsOf(number), printed)
		f.hint = fmt.Sprintf("put it in quotes: %q", digitsOf(number))
	}
	return f, true
}
