// Package engine runs a chart's templates as Helm does. It interprets the trees of text/template's parser
// itself, so that it can stand in for the functions that give another result on each run, hold a render
// to its limits, note the values that are printed but not set, and reuse what a template printed before.
package engine

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"text/template/parse"

	"github.com/garboard/garboard/compiler/model"
)

// Options are the inputs of a run, apart from the chart and its values.
type Options struct {
	Version model.HelmVersion
	Vary    Variation
	// Memory is shared by the runs of one chart.
	Memory *Memory
	// Kubernetes is the cluster's version, and HasAPI answers for its APIs.
	Kubernetes string
	HasAPI     func(api string) bool
	// Unshared runs every template, even where its output is known.
	Unshared bool
}

// Run is the state of one execution of a chart. It is used by one goroutine.
type Run struct {
	Options
	ctx          context.Context
	capabilities any
	templates    *namespace
	variables    []variable

	steps, bytes int
	// file is the template whose output is being made, and recorder notes what it reads.
	file     atomic.Pointer[Source]
	recorder *recorder

	// Impure lists the calls that ran and could give another result, in order.
	Impure []*Impure
	// Misses lists what was printed although it is not set.
	Misses []Miss
	// leftAt is where, in Misses, those of the frame that ended last begin.
	leftAt int
}

// NewRun returns a run that ends when its context does.
func NewRun(ctx context.Context, options Options) *Run { return &Run{Options: options, ctx: ctx} }

// File returns the template whose output is being made, or nil. Any goroutine may call it.
func (r *Run) File() *Source { return r.file.Load() }

// frame is one execution of a file, a define or a text passed to tpl.
type frame struct {
	run    *Run
	source *Source
	caller *frame
	depth  int
	out    *printer
	// line is that of the action under way, and at the node that was evaluated last.
	line int
	at   parse.Node
	// firstVariable is where the frame's own variables begin among the run's.
	firstVariable int
	// held has the misses that went into each variable.
	held map[string][]Miss
}

type variable struct {
	name  string
	value reflect.Value
}

// enter runs a template. caller is nil for a file whose output goes to the release.
func (r *Run) enter(caller *frame, template definition, dot reflect.Value, out *printer) {
	f := &frame{run: r, source: template.source, caller: caller, depth: 1, out: out, firstVariable: len(r.variables)}
	f.line = template.line
	if caller != nil {
		f.depth = caller.depth + 1
	}
	if f.depth > MaxDepth {
		f.check(&LimitError{fmt.Sprintf("templates call each other deeper than the limit of %d levels", MaxDepth)})
	}
	f.check(r.step())

	missesBefore := len(r.Misses)
	r.variables = append(r.variables, variable{"$", dot})
	template.body()(f, dot)
	r.variables = r.variables[:f.firstVariable]
	r.leftAt = missesBefore
}

// print runs a template, and returns its text or its *Failure.
func (r *Run) print(caller *frame, template definition, dot any) (out *printer, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Failure:
			err = cause
		default:
			panic(cause)
		}
	}()
	out = &printer{}
	r.enter(caller, template, reflect.ValueOf(dot), out)
	return out, nil
}

func (f *frame) variable(name string) *reflect.Value {
	variables := f.run.variables
	for i := len(variables) - 1; i >= f.firstVariable; i-- {
		if variables[i].name == name {
			return &variables[i].value
		}
	}
	panic(f.failure("undefined variable: %s", name))
}

// Call is a call of a function that needs the run or its own place. Each of its methods is such a function.
type Call struct {
	frame *frame
	site  *Site
}

// id is the same in every run.
func (c Call) id() string {
	return c.frame.source.Name + ":" + strconv.Itoa(c.site.Line) + ":" + strconv.Itoa(c.site.Column)
}

// Include is Helm's include.
func (c Call) Include(name string, dot any) (string, error) {
	template, ok := c.frame.run.templates.find(name)
	if !ok {
		return "", fmt.Errorf("template %q not defined", name)
	}
	out, err := c.frame.run.print(c.frame, template, dot)
	return out.text.String(), err
}

// Tpl is Helm's tpl. What the text defines holds until it ends.
func (c Call) Tpl(text string, dot any) (string, error) {
	run := c.frame.run
	if err := run.spend(len(text)); err != nil || !strings.Contains(text, "{{") {
		return withoutNoValue(text), err
	}
	parsed, err := run.Memory.parse(text, run.Version)
	if err != nil {
		return "", fmt.Errorf("the text is not a valid template: %w", err)
	}

	source := &Source{Parsed: parsed, Name: c.id(), caller: &c}
	if outer := run.templates; len(parsed.defines) > 0 {
		run.templates = &namespace{outer: outer, own: map[string]definition{}}
		run.templates.addDefines(source)
		defer func() { run.templates = outer }()
	}
	out, err := run.print(c.frame, definition{parsed.root, source}, dot)
	return withoutNoValue(out.text.String()), err
}

// Fail is Helm's fail.
func (Call) Fail(message string) (string, error) { return "", &FailError{message} }

// Required is Helm's required.
func (Call) Required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, &FailError{message}
	}
	return value, nil
}
