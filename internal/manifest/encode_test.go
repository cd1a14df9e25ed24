package manifest

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	yaml "go.yaml.in/yaml/v3"
)

var fragments = []string{
	"", " ", "  ", "\n", "\n\n", "\t", "\r\n", "\r", "a", "word", "Z",
	"y", "No", "ON", "off", "true", "null", "Null", "~", "=", "<<",
	"0", "010", "089", "0o17", "0x1F", "0b11", "1_000", "1e3", "4471e02", "1.10", ".5",
	".inf", "-.INF", ".nan", "+1", "-1", "1:30", "100m", "1Gi", "1p3", "0x1p-2",
	"2024-01-02", "2024-01-02T03:04:05Z", "2024-01-02 03:04:05",
	"-", "--", "---", "...", "--flag", ":", ": ", " #", "#",
	"?", "|", ">", "!", "&a", "*a", "%", "@", "`", "'", `"`, `\`, "{", "}", "[", "]", ",", "/", "$", "(", "^",
	"\x00", "\x07", "\x1b", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", "\uffff",
	"é", "한글", "😀", strings.Repeat("long ", 250),
}

func randomText(r *rand.Rand) string {
	var text strings.Builder
	for range 1 + r.IntN(3)*r.IntN(3) {
		text.WriteString(fragments[r.IntN(len(fragments))])
	}
	return text.String()
}

func randomValue(r *rand.Rand, depth int) any {
	switch choice := r.IntN(12); {
	case choice < 2 && depth > 0:
		fields := map[string]any{}
		for range r.IntN(5) {
			fields[randomText(r)] = randomValue(r, depth-1)
		}
		return fields
	case choice < 4 && depth > 0:
		items := []any{}
		for range r.IntN(4) {
			items = append(items, randomValue(r, depth-1))
		}
		return items
	case choice == 4:
		scalars := []any{nil, true, false, int64(0), int64(math.MaxInt64), int64(math.MinInt64), int64(r.Uint64())}
		return scalars[r.IntN(len(scalars))]
	case choice == 5:
		return []float64{0.25, -1.5, 1e21, 1e-7, 1.5e300, r.Float64()}[r.IntN(6)]
	}
	return randomText(r)
}

func TestAnyObjectSurvivesWritingAndReading(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		checkRoundTrip(t, []any{randomValue(r, 4), map[string]any{randomText(r): randomValue(r, 4)}})
	}
}

func FuzzTextSurvivesWritingAndReading(f *testing.F) {
	for _, fragment := range fragments {
		f.Add(fragment)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		checkRoundTrip(t, map[string]any{text: []any{text, map[string]any{"a": text}}})
	})
}

func checkRoundTrip(t *testing.T, spec any) {
	t.Helper()
	body := map[string]any{"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": "a"}, "spec": spec}
	object, err := New(body)
	if err != nil {
		t.Fatal(err)
	}
	documents := Split(object.YAML)
	if len(documents) != 1 {
		t.Fatalf("%d documents in:\n%s", len(documents), object.YAML)
	}
	read, err := Objects(documents[0])
	if err != nil {
		t.Fatalf("%v in:\n%s", err, object.YAML)
	}
	if !bytes.Equal(object.JSON, read[0].JSON) || !bytes.Equal(object.YAML, read[0].YAML) {
		t.Fatalf("a Kubernetes client reads another object:\n%s\n%s", cmp.Diff(body, read[0].Body()), object.YAML)
	}
	var modern any
	if err := yaml.Unmarshal(object.YAML, &modern); err != nil {
		t.Fatalf("YAML 1.2: %v in:\n%s", err, object.YAML)
	}
	want, _ := json.Marshal(body)
	if got, _ := json.Marshal(modern); !bytes.Equal(want, got) {
		t.Fatalf("YAML 1.2 reads %s from:\n%s", got, object.YAML)
	}
}

func TestEncodeLayout(t *testing.T) {
	got := Encode(map[string]any{
		"b": []any{"--flag=1", map[string]any{"x": "100m", "y": "1.10"}, []any{int64(1)}},
		"a": map[string]any{"empty": map[string]any{}, "none": nil, "script": "one\n  two\n", "word": "on"},
	})
	want := `a:
  empty: {}
  none: null
  script: |
    one
      two
  word: "on"
b:
- --flag=1
- x: 100m
  "y": "1.10"
- - 1
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}
