package quick

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// JSON reads a compact object as sigs.k8s.io/json does, with whole numbers as int64.
func JSON(text []byte) (fields map[string]any, ok bool) {
	defer recoverDeclined()
	require(utf8.Valid(text))
	r := &jsonReader{rest: text}
	value := r.value(0)
	require(len(r.rest) == 0)
	fields, ok = value.(map[string]any)
	return fields, ok
}

type jsonReader struct{ rest []byte }

// take skips a token if it comes next.
func (r *jsonReader) take(token string) bool {
	isNext := len(r.rest) >= len(token) && string(r.rest[:len(token)]) == token
	if isNext {
		r.rest = r.rest[len(token):]
	}
	return isNext
}

func (r *jsonReader) value(depth int) any {
	require(depth < maxDepth && len(r.rest) > 0)
	switch {
	case r.rest[0] == '"':
		return r.text()
	case r.take("{"):
		fields := map[string]any{}
		for !r.take("}") {
			require(len(fields) == 0 || r.take(","))
			key := r.text()
			require(r.take(":"))
			fields[key] = r.value(depth + 1)
		}
		return fields
	case r.take("["):
		items := []any{}
		for !r.take("]") {
			require(len(items) == 0 || r.take(","))
			items = append(items, r.value(depth+1))
		}
		return items
	case r.take("true"):
		return true
	case r.take("false"):
		return false
	case r.take("null"):
		return nil
	}
	end := bytes.IndexAny(r.rest, ",]}")
	require(end > 0)
	number := r.rest[:end]
	r.rest = r.rest[end:]
	return decimal(number)
}

func (r *jsonReader) text() string {
	const escapes, escaped = `"\nrt`, "\"\\\n\r\t"
	whole := r.rest
	require(r.take(`"`))
	var unescaped []byte
	isRare := false
	for {
		end := 0
		for end < len(r.rest) && r.rest[end] != '"' && r.rest[end] != '\\' && r.rest[end] >= ' ' {
			end++
		}
		piece := r.rest[:end]
		r.rest = r.rest[end:]
		if r.take(`"`) {
			if isRare {
				var text string
				require(json.Unmarshal(whole[:len(whole)-len(r.rest)], &text) == nil)
				return text
			}
			return string(unescaped) + string(piece)
		}

		require(r.take(`\`) && len(r.rest) > 0)
		if i := strings.IndexByte(escapes, r.rest[0]); i >= 0 {
			unescaped = append(append(unescaped, piece...), escaped[i])
		} else {
			isRare = true
		}
		r.rest = r.rest[1:]
	}
}
