package manifest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

func TestSplit(t *testing.T) {
	const stream = "%YAML 1.1\n# a\n---\r\n\na: |\n  ---\n--- # b\n---\n--- {b: 1}\n...\n----: c"
	var got []string
	for _, document := range Split([]byte(stream)) {
		got = append(got, fmt.Sprintf("%d %q", document.FirstLine(), document.Text))
	}
	if diff := cmp.Diff([]string{`5 "\na: |\n  ---\n"`, `9 "--- {b: 1}\n"`, `11 "----: c"`}, got); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for _, test := range []struct{ text, want string }{
		{"a: 1\nb:\n  - x\n y: 2\n", "13 invalid YAML: did not find expected key"},
		{
			"a: 1\nb: *hunter2\n",
			"10 invalid YAML: a value starts with *, which names an anchor that is not defined; quote the value",
		},
		{"a: !!int hunter2\n", "10 invalid YAML: cannot decode !!str"},
		{"a:\u00a01\nb: 2\n", "10 invalid YAML: the line has a non-breaking space"},
		{bomb, "10 invalid YAML: its aliases expand past the limit"},
		{strings.Repeat("[", 100000), "10 invalid YAML: maps and lists nest deeper than the limit of 500 levels"},
		{
			strings.Repeat("[", 600) + strings.Repeat("]", 600),
			"10 maps and lists nest deeper than the limit of 500 levels",
		},
	} {
		text, want := test.text, test.want
		_, err := Decode(Document{Text: []byte(text), Line: 10})
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("%.30q gives %#v, want %s", text, err, want)
		}
		got := fmt.Sprint(failure.Line, " ", failure.Message)
		if !strings.HasPrefix(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%.30q gives %#v, want %s", text, err, want)
		}
	}
}

func TestLocate(t *testing.T) {
	document := Document{Line: 10, Text: []byte(`base: &base
  a: 1
spec:
  <<: *base
  list:
  - x
  - {b: 2}
  values: |
    c:
      d: 3
`)}
	for path, want := range map[string]string{
		"spec a":          "11:3",
		"spec list 1 b":   "16:6",
		"spec absent":     "12:1",
		"spec values c d": "19:7",
	} {
		if line, column := document.Locate(strings.Fields(path)); fmt.Sprintf("%d:%d", line, column) != want {
			t.Errorf("%s is at %d:%d, want %s", path, line, column, want)
		}
	}
}

func FuzzReading(f *testing.F) {
	const objects = "apiVersion: v1\nkind: A\nmetadata: {name: a}\n---\nkind: List\nitems: [{}]"
	for _, seed := range testenv.Mutants(objects, "&a [*a]", "--- {a: 1}\n...", "a: |\n  b: 1") {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, document := range Split(Text(data)) {
			document.Locate(model.Path{"a", "b"})
			objects, _ := Objects(document)
			for _, object := range objects {
				again, err := Objects(Document{Text: object.YAML, Line: 1})
				if err != nil || len(again) != 1 || string(again[0].YAML) != string(object.YAML) {
					t.Errorf("%s does not read back: %v", object.YAML, err)
				}
			}
		}
	})
}
