package engine

import (
	"time"
	_ "time/tzdata" // so that a named zone is known on every machine
)

// clockZone marks the times that come from the stand-in clock. Their time zone
// is not worth a second finding.
var clockZone = time.FixedZone("UTC", 0)

// instant returns the fixed time, or one long after or before it that differs in every field.
func instant(variant int) time.Time {
	return []time.Time{
		time.Date(2025, time.January, 15, 10, 20, 30, 0, clockZone),
		time.Date(2151, time.August, 28, 23, 47, 59, 987654321, clockZone),
		time.Date(1972, time.December, 3, 1, 2, 3, 4, clockZone),
	}[variant]
}

// Now stands in for sprig's now.
func (c Call) Now() time.Time { return instant(c.variant(Clock, 2)) }

// localZone stands in for the machine's time zone. All calls vary together:
// a date that is read and written in the same zone does not depend on it.
func (c Call) localZone() *time.Location {
	const hour = 3600
	zones := []*time.Location{time.UTC, time.FixedZone("EAST", 13*hour+hour*3/4), time.FixedZone("WEST", -12*hour)}
	variant, _ := c.record("time zone", Clock, len(zones)-1)
	return zones[variant]
}

// timeOf reads a date as sprig does, for which anything unknown means now.
func (c Call) timeOf(date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case *time.Time:
		return *date
	case int64:
		return time.Unix(date, 0)
	case int:
		return time.Unix(int64(date), 0)
	case int32:
		return time.Unix(int64(date), 0)
	}
	return c.Now()
}

// DateInZone stands in for sprig's dateInZone.
func (c Call) DateInZone(layout string, date any, zone string) string {
	moment := c.timeOf(date)
	if zone == "Local" {
		if moment.Location() != clockZone {
			moment = moment.In(c.localZone())
		}
		return moment.Format(layout)
	}
	location, err := time.LoadLocation(zone)
	if err != nil {
		location = time.UTC
	}
	return moment.In(location).Format(layout)
}

// Date stands in for sprig's date.
func (c Call) Date(layout string, date any) string { return c.DateInZone(layout, date, "Local") }

// HtmlDate stands in for sprig's htmlDate.
func (c Call) HtmlDate(date any) string { //nolint:staticcheck // named after the function
	return c.Date(time.DateOnly, date)
}

// HtmlDateInZone stands in for sprig's htmlDateInZone.
func (c Call) HtmlDateInZone(date any, zone string) string { //nolint:staticcheck // named after the function
	return c.DateInZone(time.DateOnly, date, zone)
}

// MustToDate stands in for sprig's mustToDate.
func (c Call) MustToDate(layout, text string) (time.Time, error) {
	return time.ParseInLocation(layout, text, c.localZone())
}

// ToDate stands in for sprig's toDate.
func (c Call) ToDate(layout, text string) time.Time {
	date, _ := c.MustToDate(layout, text)
	return date
}

// Ago stands in for sprig's ago.
func (c Call) Ago(date any) string { return c.Now().Sub(c.timeOf(date)).Round(time.Second).String() }

// DurationRound stands in for sprig's durationRound, which reads the clock when given a time.
func (c Call) DurationRound(duration any) string {
	if date, ok := duration.(time.Time); ok {
		duration = int64(c.Now().Sub(date))
	}
	return sprigFunctions()["durationRound"].(func(any) string)(duration)
}
