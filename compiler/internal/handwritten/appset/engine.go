package appset

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"text/template/parse"
)

// The limits on one string of a template.
const (
	MaxSteps = 100_000
	MaxBytes = 4 << 20
)

const noValue = "<no value>"

// missingKey is a field that a template reads and its parameters lack.
type missingKey struct{ expression string }

func (m *missingKey) Error() string { return m.expression + " is not set" }

// failure is any other fault of a template.
type failure struct {
	message, hint string
	// near is some text of the template at the fault.
	near string
	// unknowable marks a template that Argo CD may well accept.
	unknowable bool
}

func (f *failure) Error() string { return f.message }

// engine runs the Go templates of one ApplicationSet, one at a time.
type engine struct {
	base   *template.Template
	parsed map[string]*template.Template
	steps  int
}

// stepFunction is called on each turn of a loop and each call of a template.
const stepFunction = "_step"

func newEngine(options []string) *engine {
	g := &engine{parsed: map[string]*template.Template{}}
	g.base = template.New("").Option(options...).Funcs(functions()).Funcs(template.FuncMap{stepFunction: func() (string, error) {
		if g.steps++; g.steps > MaxSteps {
			return "", &failure{message: fmt.Sprintf("it loops more than the limit of %d times", MaxSteps), unknowable: true}
		}
		return "", nil
	}})
	return g
}

func (g *engine) parse(text string) (*template.Template, error) {
	if parsed := g.parsed[text]; parsed != nil {
		return parsed, nil
	}
	parsed, err := g.base.Clone()
	if err == nil {
		parsed, err = parsed.Parse(text)
	}
	if err != nil {
		return nil, err
	}
	step, err := parse.Parse("", "{{"+stepFunction+"}}", "", "", map[string]any{stepFunction: true})
	if err != nil {
		return nil, err
	}
	for _, each := range parsed.Templates() {
		countSteps(each.Root, true, step[""].Root.Nodes[0])
	}
	g.parsed[text] = parsed
	return parsed, nil
}

// countSteps puts step at the start of every list that can run many times.
func countSteps(list *parse.ListNode, repeats bool, step parse.Node) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		}
		countSteps(branch.List, node.Type() == parse.NodeRange, step)
		countSteps(branch.ElseList, false, step)
	}
	if repeats {
		list.Nodes = append([]parse.Node{step}, list.Nodes...)
	}
}

// execute fails with a *missingKey or a *failure.
func (g *engine) execute(text string, parameters map[string]any) (string, error) {
	parsed, err := g.parse(text)
	if err != nil {
		return "", explain(err, text)
	}
	output, err := g.run(parsed, parameters)
	if err == nil && strings.Contains(output, noValue) && !strings.Contains(text, noValue) {
		// Argo CD would deploy that text. The strict option tells which key it stands for.
		strict, _ := parsed.Clone()
		if _, err = g.run(strict.Option("missingkey=error"), parameters); err == nil {
			return "", &missingKey{firstAction.FindString(text)}
		}
	}
	if err != nil {
		return "", explain(err, text)
	}
	return output, nil
}

func (g *engine) run(parsed *template.Template, parameters map[string]any) (string, error) {
	g.steps = 0
	var output boundedText
	err := parsed.Execute(&output, parameters)
	return output.text.String(), err
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > MaxBytes {
		return 0, errTooLarge()
	}
	return b.text.Write(data)
}

func errTooLarge() error {
	return &failure{message: fmt.Sprintf("it builds more than the limit of %d MiB of text", MaxBytes>>20), unknowable: true}
}

var (
	firstAction = regexp.MustCompile(`\{\{.*?\}\}`)
	errorPrefix = regexp.MustCompile(`(?s)^template: [^:]*:(\d+)(?::\d+)?: (?:executing "[^"]*" at <(.*?)>: )?(.*)`)
	undefined   = regexp.MustCompile(`^function "(\w+)" not defined`)
)

// explain rewords an error of text/template.
func explain(err error, text string) error {
	if own, ok := errors.AsType[*failure](err); ok {
		return own
	}
	match := errorPrefix.FindStringSubmatch(err.Error())
	if match == nil {
		return &failure{message: err.Error()}
	}
	expression, message := match[2], match[3]
	if strings.HasPrefix(message, "map has no entry for key") || strings.HasPrefix(message, "nil pointer evaluating") || strings.HasSuffix(message, "index of untyped nil") {
		return &missingKey{expression}
	}
	result := &failure{message: strings.NewReplacer("interface {}", "any", "map[string]interface {}", "map").Replace(message), near: expression}
	if expression != "" {
		result.message = fmt.Sprintf("at `%s`, %s", expression, result.message)
	} else if name := undefined.FindStringSubmatch(message); name != nil {
		result.near, result.hint = name[1], fmt.Sprintf("under goTemplate a key is written .%s; tpl, include and required do not exist", name[1])
	} else {
		var line int
		_, _ = fmt.Sscan(match[1], &line)
		if lines := strings.Split(text, "\n"); line > 0 && line <= len(lines) {
			result.near = strings.TrimSpace(lines[line-1])
		}
	}
	return result
}
