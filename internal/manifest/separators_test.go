package manifest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSplitObjects(t *testing.T) {
	for text, want := range map[string][]string{
		"{\"a\":1}\n{\"b\":2}\n":                    {`1 {"a":1}`, `2 {"b":2}`},
		"{\"a\":1}{\"b\":2}":                        {`1 {"a":1}`, `1 {"b":2}`},
		"# c\r\n{\r\n\"a\":1}\r\n\r\n{\"b\":2} # c": {"2 {\r\n\"a\":1}", `5 {"b":2}`},
		"{\"a\":1}\n{\"b\":":                        {`1 {"a":1}`, `2 {"b":`},
		"{a: 1}\n---\nb: 2\n":                       {"1 {a: 1}", "3 b: 2"},
	} {
		var got []string
		for _, document := range SplitObjects([]byte(text)) {
			got = append(got, fmt.Sprintf("%d %s", document.FirstLine(), strings.TrimSpace(string(document.Text))))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestCheckWhole(t *testing.T) {
	for text, want := range map[string]int{
		"kind: A\nmetadata: {}\nkind: B\nmetadata: {}\n":              3,
		"# c\r\nmetadata:\r\nkind: A\r\n\r\nmetadata:\r\nkind: B\r\n": 5,
		"{\"a\": 1}\n\n{\"b\": 2}\n":                                  3,
		"  a: 1\nb: 2\n":                                              2,
		"  a: 1\n  b: 2\n# c\n":                                       0,
		"{a: 1} # c\n":                                                0,
		"kind: A\nkind: A\nmetadata: {}\n":                            0,
		"kind: A\nmetadata: {}\ndata: |\n  kind: B\n  metadata: {}\n": 0,
	} {
		got := 0
		if failure := CheckWhole(Document{Text: []byte(text), Line: 1}); failure != nil {
			got = failure.Line
		}
		if got != want {
			t.Errorf("%q is cut short at line %d, want %d", text, got, want)
		}
	}
}

func TestCarriageReturnsAloneEndLines(t *testing.T) {
	documents := Split(Text([]byte("a: 1\r---\rb: 2\r")))
	if len(documents) != 2 || documents[1].Line != 3 {
		t.Errorf("got %+v, want a second document on line 3", documents)
	}
}
