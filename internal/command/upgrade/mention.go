package upgrade

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/garboard/garboard/compiler/model"
)

// mention is a place where the text of a version stands, with the text that would take its place.
type mention struct {
	// Position counts its column in characters, as an edit does.
	model.Position
	old, next string
}

func (m mention) edit() model.Edit {
	end := m.Column + utf8.RuneCountInString(m.old)
	return model.Edit{Position: m.Position, EndLine: m.Line, EndColumn: end, NewText: m.next}
}

// mentions finds the versions of some pins in the fleet's files, in order.
func (d draft) mentions(pins []model.Pin, target string) (found []mention) {
	for _, alike := range byVersion(pins) {
		old, next := changingParts(alike[0].Version, target)
		for _, file := range d.files() {
			for _, at := range occurrences(file, d.text(file), old) {
				found = append(found, mention{at, old, next})
			}
		}
	}
	return found
}

// changingParts drops a prefix that two versions share, since the fleet may add that, as in "v\(number)".
func changingParts(from, to string) (old, next string) {
	first, firstIsVersion := parseVersion(from)
	second, secondIsVersion := parseVersion(to)
	if firstIsVersion && secondIsVersion && first.series == second.series && first.hasV == second.hasV {
		return first.number.Original(), second.number.Original()
	}
	return from, to
}

// These continue a version, so that 1.2.3 is not found in 11.2.3 or in 1.2.3-rc.1.
var (
	continuesBefore = regexp.MustCompile(`[\d.]$`)
	continuesAfter  = regexp.MustCompile(`^([-+\w]|\.\d)`)
)

func occurrences(file, text, version string) (found []model.Position) {
	if !strings.Contains(text, version) {
		return nil
	}
	pattern := regexp.MustCompile(regexp.QuoteMeta(version))
	for i, line := range strings.Split(text, "\n") {
		for _, span := range pattern.FindAllStringIndex(line, -1) {
			if !continuesBefore.MatchString(line[:span[0]]) && !continuesAfter.MatchString(line[span[1]:]) {
				column := utf8.RuneCountInString(line[:span[0]]) + 1
				found = append(found, model.Position{File: file, Line: i + 1, Column: column})
			}
		}
	}
	return found
}

// atPins returns the mentions that stand first in the field of a pin, or else in that of a var or param that it reads.
func atPins(mentions []mention, pins []model.Pin) (found []mention) {
	add := func(field model.Position) bool {
		i := slices.IndexFunc(mentions, func(m mention) bool {
			return m.File == field.File && m.Line == field.Line && m.Column >= field.Column
		})
		if i >= 0 && !slices.Contains(found, mentions[i]) {
			found = append(found, mentions[i])
		}
		return i >= 0
	}
	for _, pin := range pins {
		if !add(pin.At) {
			for _, input := range pin.Inputs() {
				add(input.Position)
			}
		}
	}
	return found
}
