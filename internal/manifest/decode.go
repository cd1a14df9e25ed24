package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/quick"
)

// MaxDepth is the limit on how deeply maps and lists may nest.
const MaxDepth = 500

var tooDeepMessage = fmt.Sprintf("maps and lists nest deeper than the limit of %d levels", MaxDepth)

// Error is a fault in a document. Its message quotes no value from it.
type Error struct {
	// Line is the line of the file.
	Line    int
	Message string
	// NotObject marks valid YAML that is not a Kubernetes object.
	NotObject bool
}

func (e *Error) Error() string { return e.Message }

// Decode reads one document as a Kubernetes client does: YAML 1.1, through
// JSON. Whole numbers become int64. A failure is an *Error.
func Decode(document Document) (any, error) {
	data := document.Text
	if fields, ok := quick.Manifest(data); ok {
		return fields, nil
	}
	// YAML reads nearly all JSON, but not its "\/" or its surrogate pairs.
	if !json.Valid(data) {
		var err error
		data, err = yaml.YAMLToJSON(data)
		if err != nil {
			return nil, explain(err, document)
		}
	}
	var value any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &value); err != nil {
		return nil, explain(err, document)
	}
	if TooDeep(value) {
		return nil, &Error{Line: document.FirstLine(), Message: tooDeepMessage}
	}
	return value, nil
}

// TooDeep reports whether a decoded value nests deeper than MaxDepth.
func TooDeep(value any) bool { return tooDeep(value, MaxDepth) }

func tooDeep(value any, allowed int) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			if allowed == 0 || tooDeep(child, allowed-1) {
				return true
			}
		}
	case []any:
		for _, child := range value {
			if allowed == 0 || tooDeep(child, allowed-1) {
				return true
			}
		}
	}
	return false
}

var (
	yamlLine = regexp.MustCompile(`(?s)^yaml: (?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)`)
	// The parser's messages can quote a value, which may be a secret.
	quotedValue = regexp.MustCompile("(?s) `.*`|: map\\[.*|: \\[\\].*|, key: .*| '.*'")
)

// explain turns the parser's error into one with the file's line and a message that helps.
func explain(err error, document Document) *Error {
	line, message := locateError(err, document)
	if spaceLine := nearNoBreakSpace(document, line); spaceLine > 0 {
		line = spaceLine
		message = "the line has a non-breaking space (U+00A0) where a plain one belongs"
	} else if dashLine := nearShortSeparator(document, line); dashLine > 0 {
		line = dashLine
		message = "a line between documents has three dashes, at its very start"
	} else {
		line = startOfOpenBracket(document, line, message)
		message = reword(message)
	}
	return &Error{Line: line, Message: "invalid YAML: " + message}
}

// locateError splits the parser's error into a line of the file and the rest of its message.
func locateError(err error, document Document) (line int, message string) {
	match := yamlLine.FindStringSubmatch(err.Error())
	if match == nil {
		return document.FirstLine(), err.Error()
	}
	message = match[2]
	n, err := strconv.Atoi(match[1])
	if err != nil {
		return document.FirstLine(), message
	}

	// The parser counts lines from 0 in its grammar's errors, and from 1 in its scanner's.
	if strings.HasPrefix(message, "did not find expected") && !strings.Contains(message, "comment or line break") {
		n++
	}
	last := bytes.Count(bytes.TrimRight(document.Text, "\r\n"), []byte("\n")) + 1
	return document.Line + min(n, last) - 1, message
}

func reword(message string) string {
	switch {
	case strings.Contains(message, "max depth"):
		return tooDeepMessage
	case strings.Contains(message, "excessive aliasing"):
		return "its aliases expand past the limit"
	case strings.Contains(message, "unknown anchor"):
		return "a value starts with *, which names an anchor that is not defined; quote the value"
	case strings.Contains(message, "cannot start any token"):
		return "a line is indented with a tab, or an unquoted value starts with @, % or `"
	case strings.Contains(message, "mapping values are not allowed"):
		return `": " cannot stand here; check the indentation, or quote the value`
	case strings.Contains(message, "invalid map key"):
		return "a map or list is used as a key, as happens with an unquoted {{ template }}"
	case strings.Contains(message, "UTF-8"):
		return "the file is not UTF-8 text"
	case strings.Contains(message, "unsupported value"):
		return ".inf and .nan are not JSON numbers; quote them"
	case strings.Contains(message, "expected"):
		// These quote only punctuation.
		return message
	}
	return quotedValue.ReplaceAllString(message, "")
}

var shortSeparator = regexp.MustCompile(`^(--|-{4,}|—-?|–-?| +---)\s*$`)

// nearShortSeparator looks for a mistyped --- in a line or the one before it. It returns the line that has one, or 0.
func nearShortSeparator(document Document, line int) int {
	number := document.Line
	for text := range bytes.Lines(document.Text) {
		if (number == line-1 || number == line) && shortSeparator.Match(text) {
			return number
		}
		number++
	}
	return 0
}

// startOfOpenBracket returns the line of the [ or { that the parser saw no end of, or else the line where it gave up.
func startOfOpenBracket(document Document, line int, message string) int {
	var opener, closer []byte
	switch {
	case strings.HasSuffix(message, "',' or ']'"):
		opener, closer = []byte("["), []byte("]")
	case strings.HasSuffix(message, "',' or '}'"):
		opener, closer = []byte("{"), []byte("}")
	}
	// If the document's brackets pair up, a comma is missing instead.
	if bytes.Count(document.Text, opener) <= bytes.Count(document.Text, closer) {
		return line
	}
	lines := slices.Collect(bytes.Lines(document.Text))
	open := 0
	for i, text := range slices.Backward(lines[:min(line-document.Line+1, len(lines))]) {
		open += bytes.Count(text, opener) - bytes.Count(text, closer)
		if open > 0 {
			return document.Line + i
		}
	}
	return line
}

// nearNoBreakSpace looks for a non-breaking space, which pasting from a web page leaves, in the indentation or after
// the colon of a line or the one before it. It returns the line that has one, or 0.
func nearNoBreakSpace(document Document, line int) int {
	number := document.Line
	for text := range bytes.Lines(document.Text) {
		isNear := number == line-1 || number == line
		afterColon := bytes.Contains(text, []byte(":\u00a0"))
		inIndentation := bytes.HasPrefix(bytes.TrimLeft(text, " -"), []byte("\u00a0"))
		if isNear && (afterColon || inIndentation) {
			return number
		}
		number++
	}
	return 0
}

// Objects decodes a document into objects: none for null, and the items of a
// list. A failure is an *Error.
func Objects(document Document) ([]*model.Object, error) {
	value, err := Decode(document)
	if err != nil {
		return nil, err
	}
	objects, err := Flatten(value)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Line = document.FirstLine()
	}
	return objects, err
}

// Flatten turns a decoded value into objects, replacing each list by its items.
func Flatten(value any) ([]*model.Object, error) {
	if value == nil {
		return nil, nil
	}
	body, ok := value.(map[string]any)
	if !ok {
		return nil, &Error{Message: "the document is not a Kubernetes object: it has no fields", NotObject: true}
	}
	if len(body) == 0 {
		return nil, nil
	}
	// Argo CD takes any object with such items for a list, whatever its kind.
	items, hasItems := body["items"]
	list, isList := items.([]any)
	isEmptyList := hasItems && items == nil && body["spec"] == nil && body["status"] == nil
	if !isList && !isEmptyList {
		object, err := New(body)
		if err != nil {
			return nil, err
		}
		return []*model.Object{object}, nil
	}
	var objects []*model.Object
	for _, item := range list {
		flat, err := Flatten(withListType(item, body))
		if err != nil {
			return nil, err
		}
		objects = append(objects, flat...)
	}
	return objects, nil
}

// withListType gives an item of a typed list, such as a RoleList, the type that it may leave out.
func withListType(item any, list map[string]any) any {
	body, ok := item.(map[string]any)
	kind := strings.TrimSuffix(String(list, "kind"), "List")
	if !ok || kind == "" || body["kind"] != nil || body["apiVersion"] != nil {
		return item
	}
	return With(With(body, kind, "kind"), list["apiVersion"], "apiVersion")
}
