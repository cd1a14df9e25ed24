package findings

import (
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// withoutValue cuts a line after the name of the field at a column.
func withoutValue(line string, column int) string {
	start := min(max(column-1, 0), len(line))
	colon := strings.Index(line[start:], ":")
	switch {
	case line == "" || strings.Contains(line[:start], secret.Hidden):
		return line
	case colon < 0 || strings.HasPrefix(line, "..."):
		return line[:len(line)-len(strings.TrimLeft(line, " \t"))] + secret.Hidden
	}
	return line[:start+colon+1] + " " + secret.Hidden
}

// Lines returns the lines of one of the user's files.
func (c *Collector) Lines(file string) []string {
	return c.lines.Get(file, func() []string {
		data, err := c.space.ReadFile(file)
		if err != nil {
			return nil
		}
		return strings.Split(strings.ReplaceAll(string(manifest.Text(data)), "\r\n", "\n"), "\n")
	})
}

func (c *Collector) excerpt(at model.Position) string {
	if at.File == "" || at.Line < 1 {
		return ""
	}
	lines := c.Lines(at.File)
	if at.Line > len(lines) {
		return ""
	}
	const widest = 200
	line := []rune(secret.Line(lines, at.Line-1))
	if len(line) > widest {
		start := max(min(at.Column-widest/4, len(line)-widest), 0)
		return "..."[:min(start, 1)*3] + string(line[start:start+widest]) + "..."
	}
	return string(line)
}
