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

// templateError is any other fault of a template.
type templateError struct {
	message, hint string
	// near is some text of the template at the fault.
	near string
	// notChecked marks a template that garboard cannot run, but Argo CD may.
	notChecked bool
}

func (f *templateError) Error() string { return f.message }

// engine runs the Go templates of one ApplicationSet, one at a time.
type engine struct {
	base   *template.Template
	parsed map[string]*template.Template
	steps  int
}

// stepFunction is called on each turn of a loop and each call of a template.
const stepFunction = "_step"

func newEngine(options []string) *engine {
	e := &engine{parsed: map[string]*template.Template{}}
	e.base = template.New("").Option(options...).Funcs(functions()).Funcs(template.FuncMap{stepFunction: e.step})
	return e
}

// step counts one step of a template, and stops it at the limit.
func (e *engine) step() (string, error) {
	e.steps++
	if e.steps > MaxSteps {
		message := fmt.Sprintf("it loops more than the limit of %d times", MaxSteps)
		return "", &templateError{message: message, notChecked: true}
	}
	return "", nil
}

func (e *engine) parse(text string) (*template.Template, error) {
	if parsed := e.parsed[text]; parsed != nil {
		return parsed, nil
	}
	parsed, err := e.base.Clone()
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
	e.parsed[text] = parsed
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

// execute fails with a *missingKey or a *templateError.
func (e *engine) execute(text string, parameters map[string]any) (string, error) {
	parsed, err := e.parse(text)
	if err != nil {
		return "", explain(err, text)
	}
	output, err := e.run(parsed, parameters)
	if err == nil && strings.Contains(output, noValue) && !strings.Contains(text, noValue) {
		// Argo CD would deploy that text. The strict option tells which key it stands for.
		strict, _ := parsed.Clone()
		_, err = e.run(strict.Option("missingkey=error"), parameters)
		if err == nil {
			return "", &missingKey{firstAction.FindString(text)}
		}
	}
	if err != nil {
		return "", explain(err, text)
	}
	return output, nil
}

func (e *engine) run(parsed *template.Template, parameters map[string]any) (string, error) {
	e.steps = 0
	var output boundedText
	err := parsed.Execute(&output, parameters)
	return output.text.String(), err
}

var (
	firstAction = regexp.MustCompile(`\{\{.*?\}\}`)
	errorPrefix = regexp.MustCompile(`(?s)^template: [^:]*:(\d+)(?::\d+)?: (?:executing "[^"]*" at <(.*?)>: )?(.*)`)
	undefined   = regexp.MustCompile(`^function "(\w+)" not defined`)
)

// explain rewords an error of text/template.
func explain(err error, text string) error {
	if own, ok := errors.AsType[*templateError](err); ok {
		return own
	}
	match := errorPrefix.FindStringSubmatch(err.Error())
	if match == nil {
		return &templateError{message: err.Error()}
	}
	expression, message := match[2], match[3]
	isMissingKey := strings.HasPrefix(message, "map has no entry for key") ||
		strings.HasPrefix(message, "nil pointer evaluating") ||
		strings.HasSuffix(message, "index of untyped nil")
	if isMissingKey {
		return &missingKey{expression}
	}

	plainTypes := strings.NewReplacer("interface {}", "any", "map[string]interface {}", "map")
	result := &templateError{message: plainTypes.Replace(message), near: expression}
	if expression != "" {
		result.message = fmt.Sprintf("at `%s`, %s", expression, result.message)
	} else if name := undefined.FindStringSubmatch(message); name != nil {
		result.near = name[1]
		result.hint = "under goTemplate a key is written ." + name[1] + "; tpl, include and required do not exist"
	} else {
		var line int
		_, _ = fmt.Sscan(match[1], &line)
		if lines := strings.Split(text, "\n"); line > 0 && line <= len(lines) {
			result.near = strings.TrimSpace(lines[line-1])
		}
	}
	return result
}
