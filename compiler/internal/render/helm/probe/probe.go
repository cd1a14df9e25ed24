// Package probe is what a rewritten template calls while Helm runs it. It
// stands in for the functions that give another result on each run, holds a
// render to its limits, and notes the values that are printed but not set.
//
// The exported methods of Frame and Call are called by name from the text that
// package rewrite writes. A reflect.Value passes through them unchanged.
package probe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/garboard/garboard/compiler/internal/render/helm/rewrite"
	"github.com/garboard/garboard/compiler/model"
)

// Source is a rewritten file of a chart, or a string passed to tpl.
type Source struct {
	*rewrite.Template
	// Name is the file's path, and Local says that it is the user's.
	Name  string
	Local bool
	// caller is the call of tpl that ran it, if any.
	caller *Call
}

// Run is the state of one execution of a chart. It is used by one goroutine.
type Run struct {
	ctx         context.Context
	sources     map[string]*Source
	conversions *Conversions
	vary        Variation

	depth, steps, bytes int
	// file is the template that Helm itself is executing.
	file atomic.Pointer[Source]

	// Impure lists the calls that ran and could give another result, in order.
	Impure []*Impure
	// Misses lists what was printed although it is not set.
	Misses []Miss
	// leftAt is where, in Misses, those of the frame that ended last begin.
	leftAt int
}

// NewRun returns a run over sources, by the IDs with which they were rewritten. It adds to the map.
func NewRun(ctx context.Context, sources map[string]*Source, conversions *Conversions, vary Variation) *Run {
	return &Run{ctx: ctx, sources: sources, conversions: conversions, vary: vary}
}

// File returns the template that Helm itself is executing, or nil. Any goroutine may call it.
func (r *Run) File() *Source { return r.file.Load() }

// Frame is one execution of a file or a define.
type Frame struct {
	run    *Run
	source *Source
	// enteredAt and assigningAt are where, in the run's Misses, those of this frame
	// and of its current assignment begin.
	enteredAt, assigningAt int
	// held has the misses that went into each variable.
	held map[string][]Miss
	// tplText and tplData are the arguments of the call of tpl that is under way.
	tplText string
	tplData any
}

// Enter begins a file or a define of the source with an ID.
func (r *Run) Enter(id string) (*Frame, error) {
	frame := &Frame{run: r, source: r.sources[id], enteredAt: len(r.Misses)}
	r.depth++
	if r.depth == 1 {
		r.file.Store(frame.source)
	}
	if r.depth > MaxDepth {
		return nil, &LimitError{fmt.Sprintf("templates call each other deeper than the limit of %d levels", MaxDepth)}
	}
	_, err := frame.Step(0)
	return frame, err
}

// Leave ends the frame.
func (f *Frame) Leave() string {
	f.run.depth--
	f.run.leftAt = f.enteredAt
	return ""
}

// Direct reports whether the frame prints straight to Helm, and not into an include.
func (f *Frame) Direct() bool { return f.run.depth == 1 }

// Block prints one of the template's long runs of text, as a mark if it can.
func (f *Frame) Block(index int) (string, error) {
	if f.Direct() {
		return rewrite.BlockMark(index), nil
	}
	return f.source.Blocks[index], f.run.spend(len(f.source.Blocks[index]))
}

// Call is a call of an intercepted function, which is one of its methods.
type Call struct {
	frame *Frame
	site  *rewrite.Site
}

// At returns the call at one of the template's sites.
func (f *Frame) At(site int) Call { return Call{f, &f.source.Sites[site]} }

// id is the same in every run.
func (c Call) id() string {
	return c.frame.source.Name + ":" + strconv.Itoa(c.site.Line) + ":" + strconv.Itoa(c.site.Column)
}

// Tpl takes the arguments of tpl, and rewrites the text if it is a template.
func (c Call) Tpl(text string, data any) (string, error) {
	f := c.frame
	f.tplText, f.tplData = text, data
	if err := f.run.spend(len(text)); err != nil || !strings.Contains(text, "{{") {
		return "", err
	}
	id := "tpl" + strconv.Itoa(len(f.run.sources))
	template, err := rewrite.New(id, text, rewrite.Inline, f.source.Version)
	if err != nil {
		return "", fmt.Errorf("the text is not a valid template: %w", err)
	}
	f.run.sources[id] = &Source{Template: template, Name: c.id(), caller: &c}
	f.tplText = string(template.Text)
	return "", nil
}

// PlainText returns the result of tpl for a text without actions, and else "".
func (f *Frame) PlainText() string {
	if strings.Contains(f.tplText, "{{") {
		return ""
	}
	return strings.ReplaceAll(f.tplText, "<no value>", "")
}

// TplText returns the text for Helm's tpl.
func (f *Frame) TplText() string { return f.tplText }

// TplData returns the data for Helm's tpl.
func (f *Frame) TplData() any { return f.tplData }

// FailError is a message of the chart's own, from the template function fail or required.
type FailError struct{ Message string }

func (e *FailError) Error() string { return e.Message }

// Fail is Helm's fail, whose error would lose the line of a helper.
func (Call) Fail(message string) (string, error) { return "", &FailError{message} }

// Required is Helm's required, for the same reason.
func (Call) Required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, &FailError{message}
	}
	return value, nil
}

// FunctionNames returns the functions that a template may have meant.
func FunctionNames(version model.HelmVersion) []string {
	names := []string{
		"include", "tpl", "required", "lookup", "printf", "print", "index",
		"toYaml", "toYamlPretty", "fromYaml", "fromYamlArray", "fromJsonArray", "toToml", "fromToml",
	}
	if version == model.Helm4 {
		names = append(names, "mustToYaml", "mustToToml")
	}
	return slices.AppendSeq(names, maps.Keys(sprigFunctions()))
}
