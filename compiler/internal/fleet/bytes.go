package fleet

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// base64Field matches the names of fields that take base64, which is what bytes are written as.
var base64Field = regexp.MustCompile(`(?i)^binaryData$|(caBundle|caData|certData|base64|b64)$`)

// warnOfBytes reports the text in single quotes at or below a path.
func (l *loader) warnOfBytes(value cue.Value, path model.Path, where scope) {
	if !l.syntax.hasBytes || len(path) > anyDepth {
		return
	}
	value, _ = value.Default()
	if value.Kind() == cue.BytesKind {
		if data, _ := value.Bytes(); isText(data) {
			// One evaluation may serve many clusters, so the finding names none.
			l.warn(scope{}.annotate(diag.Finding{
				Rule:     ruleid.ValueType,
				At:       l.locateIn(where, path),
				Message:  fieldName(path) + " is in single quotes, which make bytes in CUE, so it is written as base64",
				Hint:     "put text in double quotes",
				Rewrites: diag.Quote.Rewrites(),
			}, path))
		}
		return
	}

	items, err := value.List()
	for i := 0; err == nil && items.Next(); i++ {
		l.warnOfBytes(items.Value(), extend(path, strconv.Itoa(i)), where)
	}
	kind, _ := child(value, "kind").String()
	for fields, err := value.Fields(); err == nil && fields.Next(); {
		if fields.Selector().LabelType() != cue.StringLabel {
			continue
		}
		name := fields.Selector().Unquoted()
		takesBase64 := base64Field.MatchString(name) || kind == "Secret" && name == "data"
		// An addon's param is judged where it is used.
		isParams := len(path) == 2 && path[0] == "addons" && name == "params"
		if !takesBase64 && !isParams {
			l.warnOfBytes(fields.Value(), extend(path, name), where)
		}
	}
}

func isText(data []byte) bool {
	isControl := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	return len(data) > 0 && utf8.Valid(data) && !bytes.ContainsFunc(data, isControl)
}

// fieldName names a field without its parents, so that one line which sets it for many clusters is one finding.
func fieldName(path model.Path) string {
	for i, step := range slices.Backward(path) {
		if _, err := strconv.Atoi(step); err != nil {
			return path[i:].String()
		}
	}
	return path.String()
}
