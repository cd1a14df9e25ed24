package rewrite

import (
	"cmp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/garboard/garboard/compiler/model"
)

// use is what becomes of an expression's value.
type use int

const (
	unprinted use = iota
	printed
	// printedAsData goes through toYaml or its like.
	printedAsData
	// unordered goes to a function that takes no notice of a list's order.
	unordered
)

// spend counts a result toward the limit on what a render builds.
const spend = " | " + Frame + ".Spend"

func (p *printer) pipeline(pipe *parse.PipeNode, result use) string {
	if pipe == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(declarations(pipe))

	// Each command's value is the last argument of the next, so uses are worked out from the end.
	uses := make([]use, len(pipe.Cmds))
	for i, command := range slices.Backward(pipe.Cmds) {
		uses[i] = result
		result = argumentUse(functionOf(command), result)
	}

	for i, command := range pipe.Cmds {
		if i > 0 {
			text.WriteString(" | ")
			arguments := command.Args[1:]
			if function := functionOf(command); function == "" {
				uses[i] = unprinted // a method, which must get the piped value itself
			} else if walksArgument(function, arguments, len(arguments)) && !givesText(functionOf(pipe.Cmds[i-1])) {
				text.WriteString(method("Check") + " | ")
			}
		}
		text.WriteString(p.command(command, uses[i]))
	}
	if slices.ContainsFunc(pipe.Cmds, func(command *parse.CommandNode) bool { return grows(functionOf(command)) }) {
		text.WriteString(spend)
	}
	return text.String()
}

// declarations returns the `$a, $b := ` or `$a = ` that a pipeline begins with, if any.
func declarations(pipe *parse.PipeNode) string {
	if len(pipe.Decl) == 0 {
		return ""
	}
	var names []string
	for _, variable := range pipe.Decl {
		names = append(names, variable.String())
	}
	if pipe.IsAssign {
		return strings.Join(names, ", ") + " = "
	}
	return strings.Join(names, ", ") + " := "
}

func functionOf(command *parse.CommandNode) string {
	if identifier, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return identifier.Ident
	}
	return ""
}

func (p *printer) command(command *parse.CommandNode, result use) string {
	function := functionOf(command)
	if function == "" && len(command.Args) == 1 {
		return p.operand(command.Args[0], result)
	}
	if question, ok := p.apiQuestion(command); ok {
		return question
	}
	var text string
	if function == "" {
		text = p.operand(command.Args[0], unprinted)
	} else {
		text = p.function(command.Args[0].(*parse.IdentifierNode), command.Args[1:], result)
	}
	for i, argument := range command.Args[1:] {
		operand := p.operand(argument, argumentUse(function, result))
		if walksArgument(function, command.Args[1:], i) && !isLiteral(argument) {
			operand = "(" + method("Check", operand) + ")"
		}
		text += " " + operand
	}
	switch {
	case function == "tpl":
		// Helm's tpl copies every template of the chart, which plain text can do without.
		return text + " | or " + method("PlainText") + " (tpl " + method("TplText") + " " + method("TplData") + ")"
	case function == "include" && p.mode == Traced && !result.isPrinted():
		return text + " | " + method("Unprinted")
	case (function == "index" || function == "first" || function == "last") && result.isPrinted():
		return text + " | " + p.watch(command, result)
	}
	return text
}

func (p *printer) function(node *parse.IdentifierNode, arguments []parse.Node, result use) string {
	name := node.Ident
	switch name {
	case "osBase", "osClean", "osDir", "osExt", "osIsAbs":
		// These follow the machine's path separator; Argo CD renders on Linux.
		portable := strings.TrimPrefix(name, "os")
		return strings.ToLower(portable[:1]) + portable[1:]
	}

	orderIsIgnored := result == unordered && (name == "keys" || name == "values")
	isUndefined := NeedsHelm4(name) && p.Version != model.Helm4
	if !Intercepted(name) || isHarmless(name, arguments) || orderIsIgnored || isUndefined {
		return name
	}
	return "(" + method("At", p.site(node, Site{Text: name})) + ")." + MethodFor(name)
}

func (p *printer) operand(node parse.Node, result use) string {
	var text string
	switch node := node.(type) {
	case *parse.IdentifierNode:
		return p.function(node, nil, result)
	case *parse.PipeNode:
		return "(" + p.pipeline(node, result) + ")"
	case *parse.DotNode:
		text = "."
	case *parse.FieldNode:
		text = p.fields(node, "", node.Ident)
	case *parse.ChainNode:
		text = p.fields(node, p.operand(node.Node, unprinted), node.Field)
	case *parse.VariableNode:
		name := node.Ident[0]
		text = p.fields(node, name, node.Ident[1:])
		if onlyPrinted, isAssigned := p.assigned[name]; isAssigned && len(node.Ident) == 1 {
			// Once a template tests a variable, it is taken to allow for an unset value.
			p.assigned[name] = onlyPrinted && result.isPrinted()
			if p.assigned[name] {
				return "(" + method("Variable", `"`+name+`"`, result == printedAsData, name) + ")"
			}
			return text
		}
	default:
		return node.String()
	}
	if result.isPrinted() {
		return "(" + p.watch(node, result) + " " + text + ")"
	}
	return text
}

// fields writes receiver.a.b, and passes the receivers of a few of Helm's methods through the frame.
func (p *printer) fields(node parse.Node, receiver string, names []string) string {
	chain := func(names []string) string { return strings.Join(append([]string{""}, names...), ".") }

	// The hook is a method of probe.Call. It gets the value that names[:split] lead to.
	var hook string
	var split int
	switch whole := chain(names); {
	case strings.HasSuffix(whole, ".APIVersions.Has"):
		hook = "Capabilities"
		split = len(names) - 2
	case strings.HasSuffix(whole, ".AsConfig"), strings.HasSuffix(whole, ".AsSecrets"):
		hook = "Files"
		split = len(names) - 1
	default:
		return receiver + whole
	}

	receiver = cmp.Or(receiver+chain(names[:split]), ".")
	site := p.site(node, Site{Text: names[len(names)-1]})
	return "((" + method("At", site) + ")." + hook + " " + receiver + ")" + chain(names[split:])
}

// apiQuestion turns `has "x" .Capabilities.APIVersions`, which would read the whole list, into one question.
func (p *printer) apiQuestion(command *parse.CommandNode) (string, bool) {
	if functionOf(command) != "has" || len(command.Args) != 3 || command.Args[1].Type() != parse.NodeString {
		return "", false
	}
	list, ok := command.Args[2].(*parse.FieldNode)
	if !ok || !slices.Equal(list.Ident, []string{"Capabilities", "APIVersions"}) {
		return "", false
	}
	return p.fields(list, "", append(slices.Clip(list.Ident), "Has")) + " " + command.Args[1].String(), true
}

// watch returns a call that reports its last argument, the node's value, if that is not set.
func (p *printer) watch(node parse.Node, result use) string {
	base, keys := pathOf(node)
	if base == "" {
		base, keys = "0", nil
	}
	site := p.site(node, Site{Text: node.String(), Keys: keys, AsData: result == printedAsData})
	return method("Printed", site, base)
}

// pathOf splits an expression such as `index $.Values.a "b"` into a dot or
// variable and the keys below it. The base is "" for any other expression.
func pathOf(node parse.Node) (base string, keys []string) {
	switch node := node.(type) {
	case *parse.DotNode:
		return ".", nil
	case *parse.FieldNode:
		return ".", node.Ident
	case *parse.VariableNode:
		return node.Ident[0], node.Ident[1:]
	case *parse.ChainNode:
		base, keys = pathOf(node.Node)
		return base, slices.Concat(keys, node.Field)
	case *parse.PipeNode:
		if len(node.Cmds) == 1 {
			return pathOf(node.Cmds[0])
		}
	case *parse.CommandNode:
		if len(node.Args) == 1 {
			return pathOf(node.Args[0])
		}
		if functionOf(node) != "index" {
			break
		}
		base, keys = pathOf(node.Args[1])
		for _, argument := range node.Args[2:] {
			key, ok := argument.(*parse.StringNode)
			if !ok {
				return "", nil
			}
			keys = append(slices.Clip(keys), key.Text)
		}
	}
	return base, keys
}
