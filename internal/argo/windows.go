package argo

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/gobwas/glob"
	"github.com/robfig/cron/v3"

	"github.com/garboard/garboard/internal/manifest"
)

// SyncWindow is an entry of a project's syncWindows.
type SyncWindow struct {
	Kind, Schedule, Duration, TimeZone string
	Applications, Clusters, Namespaces []string
	AndOperator                        bool
}

func (w SyncWindow) String() string {
	return fmt.Sprintf("%s %q for %s", w.Kind, w.Schedule, w.Duration)
}

// SyncWindows are the windows that apply to one Application.
type SyncWindows []SyncWindow

// WindowsOf takes the manifests of a project and of one of its Applications.
func WindowsOf(project, application map[string]any) SyncWindows {
	var windows SyncWindows
	// The API server refuses a project whose windows have other types.
	text, _ := json.Marshal(manifest.List(project, "spec", "syncWindows"))
	_ = json.Unmarshal(text, &windows)
	return slices.DeleteFunc(windows, func(window SyncWindow) bool { return !window.appliesTo(application) })
}

func (w SyncWindow) appliesTo(application map[string]any) bool {
	to := ReadDestination(application)
	addresses := slices.DeleteFunc([]string{to.Name, to.Server}, func(address string) bool { return address == "" })
	var matches []bool
	for _, criterion := range []struct{ patterns, values []string }{
		{w.Applications, []string{manifest.String(application, "metadata", "name")}},
		{w.Clusters, addresses},
		{w.Namespaces, []string{to.Namespace}},
	} {
		if len(criterion.patterns) > 0 {
			matches = append(matches, matchesAny(criterion.patterns, criterion.values))
		}
	}
	return slices.Contains(matches, true) && (!w.AndOperator || !slices.Contains(matches, false))
}

func matchesAny(patterns, values []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		compiled, err := glob.Compile(pattern)
		return err == nil && slices.ContainsFunc(values, func(value string) bool { return MatchGlob(compiled, value) })
	})
}

// period returns the one that covers a moment or, failing that, the next. It is zero if there is never one.
func (w SyncWindow) period(at time.Time) (start, end time.Time, err error) {
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(w.Schedule)
	if err != nil {
		return start, end, fmt.Errorf("%s: %w", w, err)
	}
	duration, err := time.ParseDuration(w.Duration)
	if err != nil {
		return start, end, fmt.Errorf("%s: %w", w, err)
	}
	zone, err := time.LoadLocation(w.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	start = schedule.Next(at.In(zone).Add(-duration))
	return start, start.Add(duration), nil
}

// Closure is a time in which Argo CD starts no automated sync.
type Closure struct {
	// Window is a deny window that is active, or else the allow window that is the next to be.
	Window SyncWindow
	// Until is zero if no end is in sight.
	Until time.Time
}

// ClosedAt returns nil if a sync may start. It fails for a window that cannot be parsed, which stops every sync.
func (ws SyncWindows) ClosedAt(at time.Time) (*Closure, error) {
	first, err := ws.obstacleAt(at)
	if first == nil {
		return nil, err
	}
	// One window may close as another opens.
	const mostWindows = 100
	until := first.Until
	for range mostWindows {
		if until.IsZero() {
			break
		}
		next, _ := ws.obstacleAt(until)
		if next == nil {
			return &Closure{Window: first.Window, Until: until}, nil
		}
		until = next.Until
	}
	return &Closure{Window: first.Window}, nil
}

// obstacleAt returns one window that stops a sync, with the time at which it no longer does.
func (ws SyncWindows) obstacleAt(at time.Time) (*Closure, error) {
	var denial, nextAllowed *Closure
	isAllowed := false
	for _, window := range ws {
		start, end, err := window.period(at)
		isActive := !start.After(at)
		switch {
		case err != nil:
			return nil, err
		case window.Kind == "deny" && isActive && start.IsZero():
			// To Argo CD, a schedule that never fires is always active.
			denial = &Closure{Window: window}
		case window.Kind == "deny" && isActive:
			denial = &Closure{Window: window, Until: end}
		case window.Kind == "allow" && isActive:
			isAllowed = true
		case window.Kind == "allow" && (nextAllowed == nil || start.Before(nextAllowed.Until)):
			nextAllowed = &Closure{Window: window, Until: start}
		}
	}
	if denial != nil || isAllowed {
		return denial, nil
	}
	return nextAllowed, nil
}
