package diag

import (
	"regexp"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/edit"
)

// Rewrite is a change to a field or list item. It becomes edits only if what is
// written there is what the action expects, and not a reference or a template.
type Rewrite struct {
	Action Action
	// From is the label or value that Rename and Set expect, and To the one that they write.
	From string `json:",omitempty"`
	To   string `json:",omitempty"`
	// At is empty for the finding's own position.
	At model.Position `json:",omitzero"`
}

// Action is a kind of Rewrite.
type Action string

// The edits that add or drop quotes and brackets do not hold the value, which may be a secret.
const (
	// Quote makes a string of a number, a boolean or CUE's bytes.
	Quote Action = "quote"
	// Unquote makes a number or boolean of a string.
	Unquote Action = "unquote"
	// Bracket makes a list of one value.
	Bracket Action = "bracket"
	// SwitchOff puts false in place of a string.
	SwitchOff Action = "switch-off"
	Rename    Action = "rename"
	Set       Action = "set"
)

// Rewrites returns the action as the one rewrite of a finding.
func (a Action) Rewrites() []Rewrite { return []Rewrite{{Action: a}} }

// SetString returns the rewrite of one string to another, or none if there is no other.
func SetString(from, to string) []Rewrite {
	if to == "" {
		return nil
	}
	return []Rewrite{{Action: Set, From: from, To: to}}
}

var (
	numberOrSwitch = regexp.MustCompile(`^([-+]?\.?[0-9][0-9a-fA-FxXo_.+-]*|(?i:true|false|yes|no|on|off|y|n))$`)
	// quotedNumber leaves out a number with a leading zero, which would be read as octal.
	quotedNumber = regexp.MustCompile(`^["'](-?(0|[1-9][0-9]*)(\.[0-9]+)?|true|false)["']$`)
	plainBytes   = regexp.MustCompile(`^'[^'"\\]*'$`)
)

// rewriteEdits returns the edits for all of a finding's rewrites, or none if one cannot be made.
func (c *Collector) rewriteEdits(at model.Position, rewrites []Rewrite) []model.Edit {
	var all []model.Edit
	for _, rewrite := range rewrites {
		place := rewrite.At.Or(at)
		node := c.nodeAt(place)
		if node == nil {
			return nil
		}
		edits := rewrite.edits(node, isCUE(place.File))
		if len(edits) == 0 {
			return nil
		}
		all = append(all, edits...)
	}
	return all
}

func (r Rewrite) edits(node *edit.Node, isCUE bool) []model.Edit {
	if r.Action == Rename && node.Name() == r.From {
		return []model.Edit{node.Rename(r.To)}
	}
	literal, isLiteral := node.Literal()
	written := node.Text()
	switch {
	case !isLiteral || node.IsAnchored():
		return nil
	case r.Action == Quote && numberOrSwitch.MatchString(written):
		return node.Enclose(`"`, `"`, 0)
	case r.Action == Quote && isCUE && plainBytes.MatchString(written):
		return node.Enclose(`"`, `"`, 1)
	case r.Action == Unquote && quotedNumber.MatchString(written):
		return node.Enclose("", "", 1)
	case r.Action == Bracket && written != "" && !strings.ContainsAny(written, ",\n"):
		return node.Enclose("[", "]", 0)
	case r.Action == SwitchOff && literal == r.From:
		return []model.Edit{node.Replace("false")}
	case r.Action == Set && literal == r.From:
		return []model.Edit{node.ReplaceString(r.To)}
	}
	return nil
}

// nodeAt returns nil if the file does not parse, or if nothing starts at the position.
func (c *Collector) nodeAt(at model.Position) *edit.Node {
	document := c.documents.Get(at.File, func() *edit.Document {
		data, err := c.space.ReadFile(at.File)
		if err != nil {
			return nil
		}
		document, err := edit.Parse(at.File, data)
		if err != nil {
			return nil
		}
		return document
	})
	if document == nil {
		return nil
	}
	return document.At(at)
}

func isCUE(file string) bool { return strings.HasSuffix(file, ".cue") }
