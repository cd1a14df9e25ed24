package fleet

import (
	"io/fs"
	"strings"

	"cuelang.org/go/cue/format"

	"github.com/garboard/garboard/schema"
)

// Format formats CUE as `cue fmt` does.
func Format(source []byte) ([]byte, error) { return format.Source(source) }

// Schema returns the embedded schemas as the text of one CUE file.
func Schema() string {
	const clause = "package schema\n"
	text := clause
	names, _ := fs.Glob(schema.Files, "*.cue")
	for _, name := range names {
		data, _ := fs.ReadFile(schema.Files, name)
		text += strings.TrimPrefix(strings.ReplaceAll(string(data), "\r\n", "\n"), clause)
	}
	return text
}
