package diag

import (
	"regexp"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/suggest"
)

// wouldRepeatKey reports whether the word at a position is a YAML key whose mapping has the right key too.
// The later of two equal keys wins, so to correct it would silently drop a value.
func (c *Collector) wouldRepeatKey(correction suggest.Correction, at model.Position) bool {
	if isCUE(at.File) {
		return false
	}
	quote := at
	quote.Column--
	for _, start := range []model.Position{at, quote} {
		if node := c.nodeAt(start); node != nil && node.Name() == correction.Written {
			return node.Parent().Field(correction.Meant) != nil
		}
	}
	// In a template, or in YAML within a string, only indentation tells.
	own := blockKey.FindStringSubmatch(c.Line(at))
	if own == nil || own[2] != correction.Written {
		return false
	}
	return blockHasKey(c.Lines(at.File), at.Line-1, len(own[1]), correction.Meant)
}

// blockKey matches a line's indentation, with any dashes, and its key.
var blockKey = regexp.MustCompile(`^((?: |- )*)["']?([^\s"':#{]+)["']?:(?:\s|$)`)

// blockHasKey looks through the block mapping that has a key on one of the lines, at some indentation.
func blockHasKey(lines []string, index, indentation int, key string) bool {
	found := false
	for i, line := range lines {
		match := blockKey.FindStringSubmatch(line)
		isOutside := strings.HasPrefix(line, "---") || match != nil && len(match[1]) < indentation
		isSibling := match != nil && len(match[1]) == indentation
		if isOutside || isSibling && strings.Contains(match[1], "-") {
			if i > index {
				break
			}
			found = false
		}
		found = found || isSibling && match[2] == key
	}
	return found
}
