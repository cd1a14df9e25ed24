package quick

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// usual are documents that must not be declined.
var usual = []string{
	"# a\na: 1\nb:\n  c: -2.5 # d\n\n  e: [x, \"y\", 'z', 3]\n  f: {}\ng: []\nh:\n",
	"a:\n- b: yes\n  c: ~\n-   - 1\n    - 100m\n-\n  d\n-\n- \"e\": 1.2.3\nf:\n    - --flag=a:b#c\n",
	"a: one\n  two\n\n  - three\nb: 'it''s\n\n  so '\n\"c d\": \"e\\n\\\"f\\\" \n  \\ g\"\nh : 2025-01-15",
	"a: |\n  one\n\n   \ttwo\n  # é\n\nb: >- # c\n    one\n    two\n\n    three\n     four\n    five\n # d\nc: |-\n x",
	"  a:\n    - |\n      b\n    - c: >\n        d\n      e: f\n  a: again\n",
}

// sameAsLibraries checks whatever is not declined, and reports whether the text was read as YAML.
func sameAsLibraries(t *testing.T, text []byte) bool {
	if got, ok := JSON(text); ok {
		var want map[string]any
		if err := kjson.UnmarshalCaseSensitivePreserveInts(text, &want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives %#v, want %#v, %v", text, got, want, err)
		}
	}
	got, ok := Manifest(text)
	if !ok {
		return false
	}
	var want, wantValues map[string]any
	data, err := yaml.YAMLToJSON(text)
	if err != nil || kjson.UnmarshalCaseSensitivePreserveInts(data, &want) != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q gives %#v, want %#v, %v", text, got, want, err)
	}
	if values, _ := Values(text); yaml.Unmarshal(text, &wantValues) != nil || !reflect.DeepEqual(values, wantValues) {
		t.Fatalf("%q gives the values %#v, want %#v", text, values, wantValues)
	}
	if again, ok := JSON(data); !ok || !reflect.DeepEqual(again, want) {
		t.Fatalf("%s gives %#v", data, again)
	}
	writesAsLibrary(t, got)
	return true
}

func writesAsLibrary(t *testing.T, value any) bool {
	got, ok := Marshal(value)
	if !ok {
		return false
	}
	if want, err := yaml.Marshal(value); err != nil || string(got) != string(want) {
		t.Fatalf("%#v is written as\n%s\nwant\n%s%v", value, got, want, err)
	}
	return true
}

func TestWriting(t *testing.T) {
	pieces := append(strings.Fields(`a B _ - : # ' " \ | ? < . 0 1 9 12 e 0x no ~ --- 2025-01-15 é`),
		" ", " ", "  ", "\n", strings.Repeat("word ", 8), strings.Repeat("x", 37))
	scalars := []any{
		nil, true, 1, int64(-1), 0.0, 0.5, 1e-5, 1e6, 1234567.5, 1e20, 1e21, []any{}, []any(nil), map[string]any{},
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) (text string) {
		for range random.IntN(most + 1) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	var value func() any
	value = func() any {
		switch random.IntN(7) {
		case 0:
			return []any{value(), value()}
		case 1:
			shared := text(1)
			return map[string]any{shared + text(2): value(), shared + text(2): value()}
		case 2:
			return scalars[random.IntN(len(scalars))]
		}
		return text(8)
	}
	written := 0
	for range 30_000 {
		if writesAsLibrary(t, map[string]any{text(2): value()}) {
			written++
		}
	}
	if written < 10_000 {
		t.Errorf("only %d values were written", written)
	}
}

func TestUsualDocumentsAreRead(t *testing.T) {
	for _, text := range usual {
		if !sameAsLibraries(t, []byte(text)) {
			t.Errorf("%q is declined", text)
		}
	}
}

func TestEditedDocuments(t *testing.T) {
	const words = `- : # ' " \ | > + [ ] { } , & * ! ? % @ . _ 0 1 e x ~ << --- ... 0x 0b 0o .inf no é \u00e9`
	pieces := append(strings.Fields(words),
		"", "", " ", " ", "  ", "\n", "\n", "\n  ", "\n- ", ": ", " #", "\t", "\r", "\u0085", "\u00a0", "\xff")
	texts := append([]string{`{"a":[1,-2.5,true,null,{}],"b\n":"c\"\u003c"}`, "a: 1\n", "1: b"}, usual...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		text := texts[random.IntN(len(texts))]
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		sameAsLibraries(t, []byte(text))
	}
}

func FuzzReading(f *testing.F) {
	for _, text := range usual {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) { sameAsLibraries(t, text) })
}
