package edit_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/edit"
)

type change func(*edit.Node) (model.Edit, error)

func set(value string) change {
	return func(n *edit.Node) (model.Edit, error) { return n.ReplaceString(value), nil }
}

func rename(name string) change {
	return func(n *edit.Node) (model.Edit, error) { return n.Rename(name), nil }
}

func add(name, value string) change {
	return func(n *edit.Node) (model.Edit, error) { return n.Add(name, value) }
}

func push(item string) change {
	return func(n *edit.Node) (model.Edit, error) { return n.Append(item) }
}

func remove(n *edit.Node) (model.Edit, error) { return n.Remove(), nil }

func removeChild(i int) change {
	return func(n *edit.Node) (model.Edit, error) { return n.Children()[i].Remove(), nil }
}

func removeFromFirstItem(n *edit.Node) (model.Edit, error) { return removeChild(0)(n.Children()[0]) }

// savings are the ways in which an editor may save a text.
var savings = map[string]func(string) string{
	"LF":           func(text string) string { return text },
	"CRLF and BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	"CR":           func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"UTF-16": func(text string) string {
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return saved
	},
}

func TestChanges(t *testing.T) {
	for _, c := range []struct {
		file, path string
		change     change
		text, want string
	}{
		{"a.cue", "a.v", set("2"), "a: {é: 1, v:   \"1\"} // why\n", "a: {é: 1, v:   \"2\"} // why\n"},
		{"a.cue", "a.v", set("2"), "a: #B & {v: _x}\n", "a: #B & {v: \"2\"}\n"},
		{"a.cue", "a", set("2"), "a: \"\"\"\n\tx\n\t\"\"\"\nb: 1\n", "a: \"2\"\nb: 1\n"},
		{"a.cue", "a.b", rename("c-d"), "a: b: 1\n", "a: \"c-d\": 1\n"},
		{"a.cue", "a", push("2"), "a: [1]\n", "a: [1, 2]\n"},
		{"a.cue", "a", push("2"), "a: []\n", "a: [2]\n"},
		{"a.cue", "a", push("{\n\tb: 2\n}"), "a: [\n\t1, // one\n]\n", "a: [\n\t1, // one\n\t{\n\t\tb: 2\n\t},\n]\n"},
		{"a.cue", "a", add("c", "2"), "a: {\n\tb: 1 // one\n}\n", "a: {\n\tb: 1 // one\n\tc: 2\n}\n"},
		{"a.cue", "a", add("c", "2"), "a: b: 1\n", "a: {b: 1, c: 2}\n"},
		{"a.cue", "", add("c", "2"), "package p\n// end", "package p\n// end\n\nc: 2\n"},
		{"a.cue", "a.b.c", remove, "// top\na: b: c: 1 // one\nd: 2\n", "// top\nd: 2\n"},
		{"a.cue", "a.b", remove, "a: {b: 1, c: 2}\n", "a: {c: 2}\n"},
		{"a.cue", "a.c", remove, "a: {b: 1, c: 2}\n", "a: {b: 1}\n"},
		{"a.cue", "a", removeChild(1), "a: [{\n\tb: 1\n}, {\n\tb: 2\n}]\n", "a: [{\n\tb: 1\n}]\n"},
		{"a.cue", "a", removeChild(0), "a: [\n\tfor x in y {x},\n\t2,\n]\n", "a: [\n\t2,\n]\n"},

		{"a.yaml", "a.v", set("1.10"), "---\n---\na: {é: 1, v: x} # why\n",
			"---\n---\na: {é: 1, v: \"1.10\"} # why\n"},
		{"a.yaml", "a", set("1.2.3"), "a: &x 'it''s'\nb: *x\n", "a: &x '1.2.3'\nb: *x\n"},
		{"a.yaml", "a", set("x"), "a: # none\nb: 1\n", "a: x # none\nb: 1\n"},
		{"a.yaml", "a", set("x"), "a: |\n  b: 1\n  # text\nb: 1\n", "a: x\nb: 1\n"},
		{"a.yaml", "a", rename("on"), "a: 1\n", "\"on\": 1\n"},
		{"a.yaml", "a", push("b: 2\nc: 3"), "a:\n- b: 1 # one\nd: 4\n", "a:\n- b: 1 # one\n- b: 2\n  c: 3\nd: 4\n"},
		{"a.yaml", "a", push("2"), "a: [\n  1 # one\n  ]\n", "a: [\n  1, # one\n  2\n  ]\n"},
		{"a.yaml", "a", add("c", "\n- 2"), "a:\n    b: 1", "a:\n    b: 1\n    c:\n      - 2"},
		{"a.yaml", "a.b", remove, "a:\n  b:\n  - 1\n  # two\n  c: 2\n", "a:\n  # two\n  c: 2\n"},
		{"a.yaml", "a.b", remove, "a:\n  b: 1\nc: 2\n", "a: {}\nc: 2\n"},
		{"a.yaml", "a", removeChild(0), "a:\n- b: 1\n  c: 2\n- 3\n", "a:\n- 3\n"},
		{"a.yaml", "a", removeFromFirstItem, "a:\n- b: 1\n  c: 2\n", "a:\n- c: 2\n"},
		{"a.json", "", add("b", "2"), "{\n  \"a\": 1\n}\n", "{\n  \"a\": 1,\n  \"b\": 2\n}\n"},
		{"a.json", "b", remove, "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"a\": 1\n}\n"},
	} {
		for saving, save := range savings {
			document, err := edit.Parse(c.file, []byte(save(c.text)))
			if err != nil {
				t.Fatal(err)
			}
			made, err := c.change(document.Lookup(strings.FieldsFunc(c.path, isDot)...)[0])
			if err != nil {
				t.Fatal(err)
			}
			got, err := edit.Applied([]byte(save(c.text)), made)
			if err != nil || string(got) != save(c.want) {
				t.Errorf("%q with %s becomes %q, want %q (%v)", c.text, saving, got, c.want, err)
			}
		}
	}
}

func isDot(r rune) bool { return r == '.' }

func TestAtCountsColumnsAsEachParserDoes(t *testing.T) {
	for file, column := range map[string]int{"a.cue": 12, "a.yaml": 11} {
		document, err := edit.Parse(file, []byte("a: {é: 1, b: 2}\n"))
		if err != nil {
			t.Fatal(err)
		}
		if node := document.At(model.Position{Line: 1, Column: column}); node == nil || node.Name() != "b" {
			t.Errorf("%s: found %v", file, node)
		}
	}
}

func TestTryUndoesWhatIsNotAccepted(t *testing.T) {
	files := edit.Files{Root: t.TempDir()}
	name := filepath.Join(files.Root, "a.yaml")
	if err := os.WriteFile(name, []byte("a: b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	document, err := files.Parse("a.yaml")
	if err != nil {
		t.Fatal(err)
	}
	field := document.Root().Field("a")
	sound := []model.Edit{field.ReplaceString("c")}
	for _, c := range []struct {
		edits   []model.Edit
		accept  bool
		failure error
		want    string
	}{
		{sound, false, nil, "a: b\n"},
		{sound, true, errors.New("interrupted"), "a: b\n"},
		{[]model.Edit{field.ReplaceString("c"), field.Remove()}, true, nil, "a: b\n"},
		{sound, true, nil, "a: c\n"},
	} {
		kept, _ := files.Try(c.edits, func() (bool, error) { return c.accept, c.failure })
		got, _ := os.ReadFile(name)
		if string(got) != c.want || kept != (c.want == "a: c\n") {
			t.Errorf("%+v: kept is %t, and the file holds %q", c, kept, got)
		}
	}
	if info, _ := os.Stat(name); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is now %v", info.Mode())
	}
}
