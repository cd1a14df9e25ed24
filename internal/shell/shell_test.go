package shell

import "testing"

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"":          `''`,
		"a.io/b-c":  `a.io/b-c`,
		"a b!":      `'a b!'`,
		`it's "$x"`: `"it's \"\$x\""`,
		"it's!":     `"$(printf 'it\047s\041')"`,
		"-a\nb\n":   `"$(printf '\055a\012b')` + "\n\"",
	} {
		if got := Quote(text); got != want {
			t.Errorf("Quote(%q) = %s, want %s", text, got, want)
		}
	}
}
