package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/internal/manifest"
)

// step is a field of a kustomization or, if index is not negative, one of its entries.
type step struct {
	field string
	index int
}

// steps lists what a layer does, in the library's order.
func (l *layer) steps() (steps []step) {
	for _, field := range []string{
		"openapi", "resources", "configurations", "crds",
		"configMapGenerator", "secretGenerator", "generators", "components",
		"patchesStrategicMerge", "patches", "namespace", "namePrefix", "nameSuffix", "labels", "commonAnnotations",
		"patchesJson6902", "replicas", "images", "replacements", "transformers", "validators", "vars", "sortOptions",
	} {
		entries, isList := l.body[field].([]any)
		for i := range entries {
			steps = append(steps, step{field, i})
		}
		if !isList && l.body[field] != nil {
			steps = append(steps, step{field, -1})
		}
	}
	return steps
}

var failingLayer = regexp.MustCompile(`recursed accumulation of path '[^']*'|couldn't make target for path '[^']*'`)

// diagnose turns the library's error into a fault at a line. The error rarely
// says which entry failed, so this finds the fewest steps that fail in the same way.
func (g *gatherer) diagnose(root *layer, failure error) error {
	if err := g.invalidResources(); err != nil {
		return err
	}
	if err := g.repeatedKey(failure); err != nil {
		return err
	}

	l := g.layerOf(root, failure)
	failed, found := g.failingStep(root, l, failure)
	if !found {
		return l.at.place(g.explain(failure, ""))
	}
	at := l.site(failed.field, l.writtenIndex(failed))
	if entry, ok := g.lastPart(manifest.String(l.body, failed.field, fmt.Sprint(failed.index))); ok {
		at = entry.entry
	}
	return at.place(g.explain(failure, failed.field))
}

// layerOf returns the layer in which the library has failed.
func (g *gatherer) layerOf(root *layer, failure error) *layer {
	paths := strings.Join(failingLayer.FindAllString(failure.Error(), -1), " ")
	if found, ok := g.lastPart(paths); ok && found.layer != nil {
		return found.layer
	}
	return root
}

// failingStep finds the step of a layer that brings a failure about, by building from root.
func (g *gatherer) failingStep(root, l *layer, failure error) (_ step, found bool) {
	steps := l.steps()
	culprit := sort.Search(len(steps), func(last int) bool {
		shortened := maps.Clone(g.tree)
		shortened[l.path()] = manifest.Encode(l.bodyWithout(steps[last+1:]))
		_, err := g.buildOnce(shortened, root)
		return err != nil && sameFailure(err, failure)
	})
	if culprit == len(steps) {
		return step{}, false
	}
	return steps[culprit], true
}

// bodyWithout returns the layer's kustomization without its last steps.
func (l *layer) bodyWithout(last []step) map[string]any {
	body := maps.Clone(l.body)
	for _, dropped := range slices.Backward(last) {
		if dropped.index > 0 {
			body[dropped.field] = manifest.List(body, dropped.field)[:dropped.index]
		} else {
			delete(body, dropped.field)
		}
	}
	return body
}

var memoryAddress = regexp.MustCompile(`0x[0-9a-f]+`)

func sameFailure(a, b error) bool {
	return memoryAddress.ReplaceAllString(a.Error(), "") == memoryAddress.ReplaceAllString(b.Error(), "")
}

var keyTwice = regexp.MustCompile(`mapping key \\*"([^"\\]*)\\*" already defined`)

// repeatedKey finds the line of a key that the library has refused to see twice, if it is in a file of resources.
func (g *gatherer) repeatedKey(failure error) error {
	match := keyTwice.FindStringSubmatch(failure.Error())
	for _, each := range g.parts {
		if match == nil || each.objects == nil {
			continue
		}
		for _, document := range manifest.Split(each.objects.data) {
			for _, repeat := range document.AllRepeats() {
				if repeat.Path[len(repeat.Path)-1] != match[1] {
					continue
				}
				const format = "%s is set again on line %d, which kustomize refuses"
				message := fmt.Sprintf(format, repeat.Path, repeat.LaterLine)
				fault := &diag.Finding{Message: message, Hint: "make them one"}
				return each.objects.place(fault, repeat.Line, repeat.Column)
			}
		}
	}
	return nil
}

// invalidResources reports broken files at their own lines, which the library does not know.
func (g *gatherer) invalidResources() error {
	var faults []error
	for _, each := range g.parts {
		if each.objects == nil {
			continue
		}
		for _, document := range manifest.Split(each.objects.data) {
			objects, err := g.decoder.Objects(document)
			if failure, ok := errors.AsType[*manifest.Error](err); ok {
				faults = append(faults, each.objects.invalid(failure))
			}
			for _, object := range objects {
				if object.Name == "" && !strings.HasSuffix(object.Kind, "List") {
					at := site{file: each.objects, document: document}.field("metadata")
					faults = append(faults, at.fault("", "%s has no metadata.name, which kustomize needs", object))
				}
			}
		}
	}
	return errors.Join(faults...)
}
