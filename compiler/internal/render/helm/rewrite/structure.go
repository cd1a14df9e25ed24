package rewrite

import (
	"fmt"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/garboard/garboard/compiler/model"
)

const (
	// direct is the variable that says whether a file's output goes straight to
	// Helm. Under include a template could see it, so it must hold no marks.
	direct = "$_direct"
	// Text longer than longText is kept out of the template.
	longText = 1024
	// Text longer than countedText counts toward the limit on output by itself.
	countedText = 128
)

func (p *printer) tree(body *parse.ListNode, isFile bool) {
	// An empty define must stay empty, or it would replace another of its name.
	if parse.IsEmptyTree(body) {
		for _, node := range body.Nodes {
			p.write(node.String())
		}
		return
	}
	p.isFile = isFile && p.mode != Inline
	p.repeated = !p.isFile
	p.assigned = map[string]bool{}

	p.action(body, fmt.Sprintf(`%s := (lookup %q "" "" %q).%s`, Frame, ProbeAPI, p.id, FrameKey))
	if p.isFile && p.Version == model.Helm4 {
		p.action(body, method("ChartAsMap", "."))
	}
	if p.marksLines() {
		p.action(body, direct+" := "+method("Direct"))
	}
	p.list(body, false)
	p.write("{{" + method("Leave") + "}}")
}

func (p *printer) marksLines() bool { return p.isFile && p.mode == Traced }

func (p *printer) list(list *parse.ListNode, isLoop bool) {
	size := 0
	for _, node := range list.Nodes {
		if text, ok := node.(*parse.TextNode); ok {
			size += len(text.Text)
		}
	}
	if isLoop || p.repeated && size > countedText {
		p.write("{{" + method("Step", size) + "}}")
	}
	for i, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			p.text(node)
		case *parse.ActionNode:
			if len(node.Pipe.Decl) > 0 {
				p.assignment(node)
			} else {
				p.print(node, inComment(list.Nodes[:i]))
			}
		case *parse.IfNode:
			p.branch("if", &node.BranchNode)
		case *parse.WithNode:
			p.branch("with", &node.BranchNode)
		case *parse.RangeNode:
			p.branch("range", &node.BranchNode)
		case *parse.TemplateNode:
			p.mark(node, actionMark)
			p.action(node, "template "+strconv.Quote(node.Name)+" "+p.pipeline(node.Pipe, unprinted))
		default:
			p.write(node.String())
		}
	}
}

func (p *printer) branch(keyword string, node *parse.BranchNode) {
	p.action(node, keyword+" "+p.pipeline(node.Pipe, unprinted))
	isLoop := keyword == "range"
	wasRepeated := p.repeated
	p.repeated = wasRepeated || isLoop
	p.list(node.List, isLoop)
	p.repeated = wasRepeated
	if node.ElseList != nil {
		p.write("{{else}}")
		p.list(node.ElseList, false)
	}
	p.write("{{end}}")
}

func (p *printer) text(node *parse.TextNode) {
	text := string(node.Text)
	p.mark(node, textMark)
	// Helm deletes "<no value>" wherever it stands, so it must get to see it.
	if p.isFile && !p.repeated && len(text) > longText && !strings.Contains(text, "<no value>") {
		p.Blocks = append(p.Blocks, text)
		p.write("{{" + method("Block", len(p.Blocks)-1) + "}}")
		return
	}
	p.write(text)
	if strings.HasSuffix(text, "{") {
		p.write(` {{- ""}}`) // or it would join the next brace
	}
}

func (p *printer) print(node *parse.ActionNode, inComment bool) {
	use := unprinted
	if p.mode == Traced && !inComment {
		use = printed
	}
	body := p.pipeline(node.Pipe, use)
	// Text that is printed once needs no counting, but any other value may be a map that holds itself.
	commands := node.Pipe.Cmds
	isPipedText := len(commands) > 1 && givesText(functionOf(commands[len(commands)-1]))
	if !strings.HasSuffix(body, spend) && (p.repeated || !isPipedText) {
		body += spend
	}
	p.mark(node, actionMark)
	p.action(node, body)
}

// assignment holds back the unset values that go into a variable until it is printed.
func (p *printer) assignment(node *parse.ActionNode) {
	if p.mode != Traced {
		p.action(node, p.pipeline(node.Pipe, unprinted))
		return
	}
	name := node.Pipe.Decl[0].Ident[0]
	p.action(node, method("Assigning"))
	p.action(node, p.pipeline(node.Pipe, printed))
	p.action(node, method("Assigned", strconv.Quote(name)))
	p.assigned[name] = true
}

func (p *printer) mark(node parse.Node, kind byte) {
	if p.marksLines() {
		line, _ := p.position(node)
		p.write("{{if " + direct + "}}" + mark(kind, line) + "{{end}}")
	}
}

// inComment reports whether the nodes end inside a YAML comment.
func inComment(before []parse.Node) bool {
	for i := len(before) - 1; i >= 0; i-- {
		if text, ok := before[i].(*parse.TextNode); ok {
			start := strings.LastIndexByte(string(text.Text), '\n')
			line := string(text.Text[start+1:])
			if strings.HasPrefix(line, "#") && (start >= 0 || i == 0) || strings.Contains(line, " #") {
				return true
			}
			if start >= 0 {
				return false
			}
		}
	}
	return false
}
