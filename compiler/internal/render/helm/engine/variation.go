package engine

import (
	"slices"
	"strconv"
	"strings"
)

// The causes of an impure call.
const (
	Randomness = "randomness"
	Clock      = "the clock"
	MapOrder   = "map order"
)

// EverySite is the site of a Variation that varies all calls at once.
const EverySite = "*"

// Variation makes the calls at one site give their Variant'th other result.
// The zero value leaves each call with its fixed stand-in.
type Variation struct {
	Site    string
	Variant int
}

func (v Variation) String() string { return v.Site + "#" + strconv.Itoa(v.Variant) }

// ParseVariation is the inverse of String.
func ParseVariation(text string) Variation {
	i := strings.LastIndexByte(text, '#')
	variant, _ := strconv.Atoi(text[i+1:])
	return Variation{Site: text[:max(i, 0)], Variant: max(variant, 0)}
}

// Impure is a site whose calls could give other results.
type Impure struct {
	Site, Function, Cause string
	// Source and Line are those of the call, or of the tpl that ran it.
	Source *Source
	Line   int
	// Variants is how many other results are worth trying.
	Variants int
	calls    int
}

// variant notes that the call ran, and returns the result to give: 0 for the fixed one.
func (c Call) variant(cause string, variants int) int {
	variant, _ := c.record(c.id(), cause, variants)
	return variant
}

// record notes that a call ran at a site. It returns the result to give, and how often the site has run.
func (c Call) record(site, cause string, variants int) (variant, calls int) {
	if variants < 1 {
		return 0, 0
	}
	c.frame.run.recorder.giveUp()
	impure := c.impureAt(site, cause)
	impure.Variants = max(impure.Variants, variants)
	impure.calls++

	if vary := c.frame.run.Vary; vary.Site == site || vary.Site == EverySite {
		variant = min(vary.Variant, variants)
	}
	return variant, impure.calls
}

// impureAt returns the run's entry for a site, and adds it on the first call.
func (c Call) impureAt(site, cause string) *Impure {
	run := c.frame.run
	for _, impure := range run.Impure {
		if impure.Site == site {
			return impure
		}
	}

	// A string passed to tpl has no file, so the call is reported at the outermost tpl.
	outer := c
	for outer.frame.source.caller != nil {
		outer = *outer.frame.source.caller
	}
	impure := &Impure{
		Site:     site,
		Function: c.site.Text,
		Cause:    cause,
		Source:   outer.frame.source,
		Line:     outer.site.Line,
	}
	run.Impure = append(run.Impure, impure)
	return impure
}

// reorder puts sorted items into the call's order: as they are, reversed, or rotated.
func reorder[T any](c Call, cause string, items []T) []T {
	variants := min(len(items)-1, 1)
	if len(items) > 2 {
		variants = 3
	}
	variant := c.variant(cause, variants)
	if variant == 1 {
		slices.Reverse(items)
	} else if variant > 1 {
		items = slices.Concat(items[variant-1:], items[:variant-1])
	}
	return items
}
