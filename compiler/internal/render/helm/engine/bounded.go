package engine

import (
	"math"
	"reflect"
	"regexp"
	"strings"
)

// spendRange counts the numbers from start to stop before they are made.
func (c Call) spendRange(start, stop, step int) error {
	if step == 0 {
		return nil
	}
	count := (float64(stop) - float64(start)) / float64(step)
	// Counting past the largest number would wrap around and never end.
	if count > MaxSteps || count > 0 && math.Abs(float64(stop)+float64(step)) >= math.MaxInt {
		return tooManySteps()
	}
	return c.frame.run.spendTimes(int(max(count, 0)), 8)
}

// Until is sprig's until, within the limits.
func (c Call) Until(count int) ([]int, error) {
	if count < 0 {
		return c.UntilStep(0, count, -1)
	}
	return c.UntilStep(0, count, 1)
}

// UntilStep is sprig's untilStep, within the limits.
func (c Call) UntilStep(start, stop, step int) ([]int, error) {
	if err := c.spendRange(start, stop, step); err != nil {
		return nil, err
	}
	return sprigFunctions()["untilStep"].(func(int, int, int) []int)(start, stop, step), nil
}

// Seq is sprig's seq, within the limits.
func (c Call) Seq(bounds ...int) (string, error) {
	// The bounds are [start [step]] stop.
	start := 1
	stop := 1
	step := 1
	if len(bounds) > 0 {
		stop = bounds[len(bounds)-1]
	}
	if len(bounds) > 1 {
		start = bounds[0]
	}
	if len(bounds) > 2 {
		step = bounds[1]
	} else if stop < start {
		step = -1
	}
	if err := c.spendRange(start, stop, step); err != nil {
		return "", err
	}
	return sprigFunctions()["seq"].(func(...int) string)(bounds...), nil
}

// Repeat is sprig's repeat, within the limits.
func (c Call) Repeat(count int, text string) (string, error) {
	if err := c.frame.run.spendTimes(count, len(text)); err != nil {
		return "", err
	}
	return strings.Repeat(text, count), nil
}

// Replace is sprig's replace, within the limits.
func (c Call) Replace(old, replacement, text string) (string, error) {
	if err := c.frame.run.spendTimes(strings.Count(text, old), len(replacement)); err != nil {
		return "", err
	}
	return strings.ReplaceAll(text, old, replacement), nil
}

// Indent is sprig's indent, within the limits.
func (c Call) Indent(width int, text string) (string, error) {
	indented, err := c.Nindent(width, text)
	return strings.TrimPrefix(indented, "\n"), err
}

// Nindent is sprig's nindent, within the limits.
func (c Call) Nindent(width int, text string) (string, error) {
	if err := c.frame.run.spendTimes(strings.Count(text, "\n")+1, width); err != nil {
		return "", err
	}
	newline := "\n" + strings.Repeat(" ", width)
	return newline + strings.ReplaceAll(text, "\n", newline), nil
}

// Join is sprig's join, within the limits.
func (c Call) Join(separator string, list any) (string, error) {
	if items := reflect.ValueOf(list); items.Kind() == reflect.Slice {
		if err := c.frame.run.spendTimes(items.Len(), len(separator)); err != nil {
			return "", err
		}
	}
	return sprigFunctions()["join"].(func(string, any) string)(separator, list), nil
}

// replaceMatches counts what the replacements will add before it makes them.
func (c Call) replaceMatches(
	pattern, text, replacement string, replace func(*regexp.Regexp, string, string) string,
) (string, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	matches := 0
	compiled.ReplaceAllStringFunc(text, func(string) string {
		matches++
		return ""
	})
	if err := c.frame.run.spendTimes(matches, len(replacement)); err != nil {
		return "", err
	}
	return replace(compiled, text, replacement), nil
}

// RegexReplaceAll is sprig's regexReplaceAll, within the limits.
func (c Call) RegexReplaceAll(pattern, text, replacement string) (string, error) {
	return c.replaceMatches(pattern, text, replacement, (*regexp.Regexp).ReplaceAllString)
}

// RegexReplaceAllLiteral is sprig's regexReplaceAllLiteral, within the limits.
func (c Call) RegexReplaceAllLiteral(pattern, text, replacement string) (string, error) {
	return c.replaceMatches(pattern, text, replacement, (*regexp.Regexp).ReplaceAllLiteralString)
}
