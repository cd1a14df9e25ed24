package quick

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// foldColumn is the column after which the library breaks a line at its next space.
	foldColumn = 80
	// maxSimpleKey is the length of the longest key that the library writes without a "? " before it.
	maxSimpleKey = 128
)

// Marshal writes a decoded map or list in the very bytes of sigs.k8s.io/yaml.
func Marshal(value any) (text []byte, ok bool) {
	defer recoverDeclined()
	_, isText := value.(string)
	require(!isText)
	w := &writer{}
	w.value(value, 0, 0)
	return w.out, true
}

type writer struct{ out []byte }

func (w *writer) write(text string) { w.out = append(w.out, text...) }

func (w *writer) indent(width int) {
	for range width {
		w.out = append(w.out, ' ')
	}
}

// value writes from the middle of a line to the end of one. Any further line is indented by width.
func (w *writer) value(value any, width, depth int) {
	require(depth < maxDepth)
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	if len(fields)+len(items) == 0 {
		w.scalar(value, width)
		w.write("\n")
		return
	}
	for i, key := range slices.SortedFunc(maps.Keys(fields), compareKeys) {
		w.indent(min(i, 1) * width)
		w.field(key, fields[key], width, depth)
	}
	for i, item := range items {
		w.indent(min(i, 1) * width)
		w.write("- ")
		w.value(item, width+2, depth+1)
	}
}

func (w *writer) field(key string, value any, width, depth int) {
	require(len(key) <= maxSimpleKey && key != "<<" && !strings.Contains(key, "\n"))
	w.write(styled(key))
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	if len(items) == 0 {
		width += 2
	}
	if len(fields)+len(items) == 0 {
		w.write(": ")
	} else {
		w.write(":\n")
		w.indent(width)
	}
	w.value(value, width, depth+1)
}

// compareKeys puts letters last. The library also compares runs of digits as numbers, which is declined here.
func compareKeys(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	hasDigit := func(text string, i int) bool { return 0 <= i && i < len(text) && isDigit(text[i]) }
	switch {
	case i == len(a) || i == len(b):
		return len(a) - len(b)
	case isLetter(a[i]) && !isLetter(b[i]):
		return 1
	case isLetter(b[i]) && !isLetter(a[i]):
		return -1
	case isDigit(a[i]) || isDigit(b[i]):
		require(isDigit(a[i]) && isDigit(b[i]) && !hasDigit(a, i+1) && !hasDigit(b, i+1))
	}
	return cmp.Compare(a[i], b[i])
}

func (w *writer) scalar(value any, width int) {
	switch value := value.(type) {
	case nil:
		w.write("null")
	case bool:
		w.write(strconv.FormatBool(value))
	case int:
		w.write(strconv.Itoa(value))
	case int64:
		w.write(strconv.FormatInt(value, 10))
	case float64:
		// Outside this range, and for a fraction beyond a million, the library writes an exponent.
		size := math.Abs(value)
		isWhole := size == math.Trunc(size)
		require(math.Float64bits(value) == 0 || 1e-3 <= size && size < 1e15 && (isWhole || size < 1e6))
		w.write(strconv.FormatFloat(value, 'f', -1, 64))
	case map[string]any:
		require(value != nil)
		w.write("{}")
	case []any:
		require(value != nil)
		w.write("[]")
	case string:
		if strings.Contains(value, "\n") {
			w.literal(value, width)
		} else {
			w.folded(styled(value), width)
		}
	default:
		require(false)
	}
}

func (w *writer) literal(text string, width int) {
	body, endsLine := strings.CutSuffix(text, "\n")
	require(text[0] != ' ' && text[0] != '\n' && !strings.HasSuffix(body, "\n"))
	w.write("|")
	if !endsLine {
		w.write("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		require(isPrintableASCII(line) && !strings.HasSuffix(line, " "))
		w.write("\n")
		w.indent(min(len(line), 1) * width)
		w.write(line)
	}
}

func (w *writer) folded(text string, width int) {
	lineStart := bytes.LastIndexByte(w.out, '\n') + 1
	for i := range len(text) {
		if text[i] != ' ' || len(w.out)-lineStart <= foldColumn || text[i-1] == ' ' || text[i+1] == ' ' {
			w.out = append(w.out, text[i])
			continue
		}
		w.write("\n")
		lineStart = len(w.out)
		w.indent(width)
	}
}

var (
	simpleNumber = regexp.MustCompile(`^-?\d{1,15}(\.\d+)?$`)
	dateOrTime   = regexp.MustCompile(`^\d{4}-|^[-+]?\d[\d_]*:[\d:._]*$`)
)

// styled returns a line of text with the quotes that it needs.
func styled(text string) string {
	require(isPrintableASCII(text) && strings.TrimSpace(text) == text)
	if kind := kindOf([]byte(text)); kind != textKind {
		require(kind != numberKind || simpleNumber.MatchString(text))
		return `"` + text + `"`
	}
	require(isLetter(text[0]) || !dateOrTime.MatchString(text))

	startsWithIndicator := strings.ContainsAny(text[:1], "#,[]{}&*!|>'\"%@`") ||
		strings.ContainsAny(text[:1], "?:-") && (len(text) == 1 || text[1] == ' ') ||
		strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...")
	holdsIndicator := strings.Contains(text, ": ") || strings.HasSuffix(text, ":") || strings.Contains(text, " #")
	if startsWithIndicator || holdsIndicator {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}

func isPrintableASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
