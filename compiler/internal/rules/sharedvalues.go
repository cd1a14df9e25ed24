package rules

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// In hand-written files one line of values often reaches several charts: they share a values file,
// or their parent hands its own values to each. Such a line is unknown only if none of them reads it.

// valueReaders holds the charts that get values from each file, or from the templates of each parent chart.
type valueReaders struct {
	mutex    sync.Mutex
	bySource map[string][]valueReader
	waiting  []func()
}

// whenAllAreKnown keeps a check for finish.
func (v *valueReaders) whenAllAreKnown(check func()) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.waiting = append(v.waiting, check)
}

func (v *valueReaders) finish() {
	for _, check := range v.waiting {
		check()
	}
	v.waiting = nil
}

// valueReader is one chart with one layer of its values.
type valueReader struct {
	layer model.Layer
	// unread holds the outermost keys that it does not read.
	unread []model.Path
	// isUnknown is set when the chart could not be had.
	isUnknown bool
}

// sourceOf returns the file that a layer is written in or, for a template, the chart's folder of templates.
func sourceOf(layer model.Layer) (source string, isTemplate bool) {
	chart, _, isTemplate := strings.Cut("/"+layer.Origin.File, "/templates/")
	return chart, isTemplate
}

func (v *valueReaders) add(layers []model.Layer, reader valueReader) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.bySource == nil {
		v.bySource = map[string][]valueReader{}
	}
	for _, layer := range layers {
		if layer.Origin.File != "" {
			source, _ := sourceOf(layer)
			reader.layer = layer
			v.bySource[source] = append(v.bySource[source], reader)
		}
	}
}

// isReadElsewhere reports whether another chart that gets a value from the same line reads it, or may.
// Call it once every cluster has been checked.
func (p pass) isReadElsewhere(
	application *deployment.Application, layer model.Layer, key model.Path, isSlip bool,
) bool {
	source, _ := sourceOf(layer)
	at := sync.OnceValue(func() model.Position { return layer.Origin.At(key...) })
	isHandedOn := p.isHandedOn(application, layer, key)
	namesKey := func(read string) bool { return strings.HasPrefix(read+".", key.String()+".") }
	if isHandedOn && slices.ContainsFunc(application.ReadByParent, namesKey) {
		return true
	}
	value := manifest.Get(layer.Values, key...)
	return slices.ContainsFunc(p.checker.valueReaders.bySource[source], func(other valueReader) bool {
		hasKey := len(other.layer.Values) > 0 && reflect.DeepEqual(manifest.Get(other.layer.Values, key...), value)
		if !hasKey || other.isUnknown && isSlip || other.passesOver(key) {
			return false
		}
		return isHandedOn || other.layer.Origin.At(key...) == at()
	})
}

// isHandedOn reports whether a key comes from a parent chart's values, as its template does not spell it out.
func (p pass) isHandedOn(application *deployment.Application, layer model.Layer, key model.Path) bool {
	_, isTemplate := sourceOf(layer)
	return isTemplate && !p.spellsOut(application.Origin.File, key[len(key)-1]+":") &&
		!p.spellsOut(application.Origin.File, "name: "+key.String())
}

var anchor = regexp.MustCompile(`^[^#]*: +&([\w-]+)`)

// lendsAnchor reports whether the value on a line has an anchor that its file refers to.
func (p pass) lendsAnchor(at model.Position) bool {
	match := anchor.FindStringSubmatch(p.checker.collector.Line(at))
	if match == nil {
		return false
	}
	alias := regexp.MustCompile(`^[^#]*\*` + match[1] + `([^\w-]|$)`)
	return slices.ContainsFunc(p.checker.collector.Lines(at.File), alias.MatchString)
}

func (p pass) spellsOut(file, text string) bool {
	holdsText := func(line string) bool { return strings.Contains(line, text) }
	return slices.ContainsFunc(p.checker.collector.Lines(file), holdsText)
}

func (r valueReader) passesOver(key model.Path) bool {
	return slices.ContainsFunc(r.unread, func(unread model.Path) bool {
		return len(unread) <= len(key) && slices.Equal(unread, key[:len(unread)])
	})
}
