package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	yaml "go.yaml.in/yaml/v3"
)

// SplitObjects is Split for a file of manifests. There, as for kubectl, JSON objects need nothing between them.
func SplitObjects(text []byte) []Document {
	var documents []Document
	for _, document := range Split(text) {
		documents = append(documents, splitJSON(document)...)
	}
	return documents
}

// splitJSON cuts off each JSON object that a document begins with. Whatever follows them is the last part.
func splitJSON(rest Document) []Document {
	var documents []Document
	for {
		content := rest.content()
		if len(content.Text) == 0 {
			return documents
		}
		length := lengthOfJSONObject(content.Text)
		if length == 0 {
			return append(documents, rest)
		}
		object := Document{Text: content.Text[:length], Line: content.Line}
		documents = append(documents, object)
		rest = Document{Text: content.Text[length:], Line: object.Line + bytes.Count(object.Text, []byte("\n"))}
	}
}

// lengthOfJSONObject returns 0 if text does not begin with one.
func lengthOfJSONObject(text []byte) int {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) || decoder.Decode(new(json.RawMessage)) != nil {
		return 0
	}
	return int(decoder.InputOffset())
}

// DecodeWhole is Decode that also fails where CheckWhole does.
func DecodeWhole(document Document) (any, error) {
	if failure := CheckWhole(document); failure != nil {
		return nil, failure
	}
	return Decode(document)
}

// CheckWhole returns an error if Decode would drop a part of the document in silence, as Helm and kubectl do.
func CheckWhole(document Document) *Error {
	if line := LostSeparator(document); line > 0 {
		const message = "a second object begins here and replaces the one above; put a --- line between them"
		return &Error{Line: line, Message: message}
	}

	// YAML ends a document after its closing brace, or at a line that is indented less than its first.
	text := document.content().Text
	if len(text) == 0 || text[0] != '{' && text[0] != ' ' || json.Valid(text) {
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(document.Text))
	firstIsValid := decoder.Decode(new(yaml.Node)) == nil
	if !firstIsValid {
		return nil // Decode reports it
	}
	err := decoder.Decode(new(yaml.Node))
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	line, _ := locateError(err, document)
	if text[0] == ' ' {
		return &Error{Line: line, Message: "this line is indented less than the first, so it and the rest are not read"}
	}
	return &Error{Line: line, Message: "a second object begins here with no --- line before it, so it is not read"}
}

// LostSeparator returns the line at which a second object begins within a document, or 0.
// YAML takes its fields for repeats of the first one's, and keeps the last of each.
func LostSeparator(document Document) int {
	text := document.content().Text
	margin := string(text[:len(text)-len(bytes.TrimLeft(text, " "))])
	isRepeated := func(field string) bool {
		count := bytes.Count(text, []byte("\n"+margin+field))
		return count > 1 || count == 1 && bytes.HasPrefix(text, []byte(margin+field))
	}
	if !isRepeated("kind:") || !isRepeated("metadata:") {
		return 0
	}
	seen := map[string]bool{}
	number := document.Line
	for line := range bytes.Lines(document.Text) {
		name, _, _ := bytes.Cut(line, []byte(":"))
		switch field := string(name); field {
		case margin + "apiVersion", margin + "kind", margin + "metadata":
			if seen[field] {
				return number
			}
			seen[field] = true
		}
		number++
	}
	return 0
}
