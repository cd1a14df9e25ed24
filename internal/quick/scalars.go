package quick

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
)

func (r *yamlReader) startsPlain() bool {
	return strings.IndexByte("?:,[]{}#&*!|>'\"%@`", r.peek(0)) < 0 && !r.isIndicator('-')
}

// plainLine reads unquoted text up to a key's colon, a comment or the end of the line.
func (r *yamlReader) plainLine() []byte {
	line := r.restOfLine()
	for i, c := range line {
		if c > ':' {
			continue
		}
		require(c != '\t')
		if c == ':' && (i+1 == len(line) || line[i+1] == ' ') || c == '#' && i > 0 && line[i-1] == ' ' {
			line = line[:i]
			break
		}
	}
	r.at += len(line)
	return bytes.TrimRight(line, " ")
}

// plain reads an unquoted scalar, which goes on in the lines that are indented more than its parent.
func (r *yamlReader) plain(parent int) any {
	require(r.startsPlain() && parent != atEnd)
	r.buffer = append(r.buffer[:0], r.plainLine()...)
	for r.peek(0) == '\n' {
		lineEnd := r.at
		newlines := r.skipLineBreaks()
		if r.at == len(r.text) || r.column <= parent || r.peek(0) == '#' {
			r.at = lineEnd
			break
		}
		r.fold(newlines)
		r.buffer = append(r.buffer, r.plainLine()...)
	}
	r.nextLine()
	return r.resolve(r.buffer)
}

// skipLineBreaks goes from the end of a line to the next text.
func (r *yamlReader) skipLineBreaks() (newlines int) {
	for ; r.at < len(r.text) && r.peek(0) == '\n'; newlines++ {
		r.at++
		r.column = r.skipSpaces()
	}
	return newlines
}

// fold joins two lines with a space, unless there are empty lines between them.
func (r *yamlReader) fold(newlines int) {
	if newlines == 1 {
		r.buffer = append(r.buffer, ' ')
	}
	r.addNewlines(newlines - 1)
}

func (r *yamlReader) addNewlines(count int) {
	for range count {
		r.buffer = append(r.buffer, '\n')
	}
}

func (r *yamlReader) quoted() string {
	const escapes, escaped = `"\nrt `, "\"\\\n\r\t "
	quote, column := r.peek(0), r.column
	r.buffer = r.buffer[:0]
	r.at++
	// The spaces at the end of a line are dropped, but not those that were escaped.
	for kept := 0; ; {
		require(r.at < len(r.text))
		c := r.text[r.at]
		switch {
		case c == '\n':
			r.buffer = r.buffer[:kept]
			r.fold(r.skipLineBreaks())
			require(!r.isAtMarker())
		case c == '\'' && quote == c && r.peek(1) == c:
			r.buffer = append(r.buffer, c)
			r.at += 2
		case c == quote:
			r.at++
			r.column = column
			return string(r.buffer)
		case c == '\\' && quote == '"':
			i := strings.IndexByte(escapes, r.peek(1))
			require(i >= 0)
			r.buffer = append(r.buffer, escaped[i])
			r.at += 2
		default:
			require(c != '\t')
			r.buffer = append(r.buffer, c)
			r.at++
		}
		if c != ' ' {
			kept = len(r.buffer)
		}
	}
}

// block reads a scalar that begins with | or >.
func (r *yamlReader) block(parent int) string {
	isFolded, isStripped := r.peek(0) == '>', r.peek(1) == '-'
	r.at++
	if isStripped {
		r.at++
	}
	require(parent != atEnd && r.endsLine())
	r.skipLine()

	// The first line gives the indentation.
	first := r.restOfLine()
	content := bytes.TrimLeft(first, " ")
	indent := len(first) - len(content)
	require(indent > parent && len(content) > 0 && content[0] != '\t')

	r.buffer = r.buffer[:0]
	newlines, mayFold := 0, false
	for r.at < len(r.text) {
		line := r.restOfLine()
		if len(bytes.TrimLeft(line[:min(indent, len(line))], " ")) > 0 {
			break
		}
		if len(line) > indent {
			isFlush := line[indent] != ' ' && line[indent] != '\t'
			if mayFold && isFlush {
				r.fold(newlines)
			} else {
				r.addNewlines(newlines)
			}
			r.buffer = append(r.buffer, line[indent:]...)
			newlines, mayFold = 0, isFolded && isFlush
		}
		if r.at += len(line); r.at < len(r.text) {
			r.at++
			newlines++
		}
	}
	if !isStripped {
		r.addNewlines(min(newlines, 1))
	}
	r.findContent()
	return string(r.buffer)
}

// kind is what YAML 1.1 takes an unquoted scalar for.
type kind int

const (
	textKind kind = iota
	nullKind
	trueKind
	falseKind
	numberKind
)

func kindOf(text []byte) kind {
	switch string(text) {
	case "", "~", "null", "Null", "NULL":
		return nullKind
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return trueKind
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return falseKind
	}
	if first := text[0]; (isDigit(first) || first == '-' || first == '+' || first == '.') && mayBeNumber(text) {
		return numberKind
	}
	return textKind
}

func mayBeNumber(text []byte) bool {
	bare := strings.ToLower(strings.ReplaceAll(string(text), "_", ""))
	_, intErr := strconv.ParseInt(bare, 0, 64)
	_, floatErr := strconv.ParseFloat(bare, 64)
	unsigned := strings.TrimLeft(bare, "+-")
	return !errors.Is(intErr, strconv.ErrSyntax) || !errors.Is(floatErr, strconv.ErrSyntax) ||
		unsigned == ".inf" || unsigned == ".nan" || strings.HasPrefix(unsigned, "0b")
}

func (r *yamlReader) resolve(text []byte) any {
	switch kindOf(text) {
	case textKind:
		return string(text)
	case nullKind:
		return nil
	case trueKind:
		return true
	case falseKind:
		return false
	}
	number := decimal(text)
	if whole, isWhole := number.(int64); isWhole && r.onlyFloats {
		return float64(whole)
	}
	return number
}

// decimal reads a number in its shortest spelling, which means the same in YAML and JSON.
func decimal(text []byte) any {
	var shortest [32]byte
	if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		require(bytes.Equal(strconv.AppendInt(shortest[:0], whole, 10), text))
		return whole
	}
	fraction, err := strconv.ParseFloat(string(text), 64)
	require(err == nil && fraction != math.Trunc(fraction) && !math.IsNaN(fraction))
	require(bytes.Equal(strconv.AppendFloat(shortest[:0], fraction, 'f', -1, 64), text))
	return fraction
}
