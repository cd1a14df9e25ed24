package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// This file holds the part of unused-entry that is about sync windows.

// windowedProjects gathers the projects that have sync windows. Several hubs may
// share one, and a window is in use if it matches an Application on any of them.
type windowedProjects struct {
	mutex    sync.Mutex
	projects map[model.Digest]*windowedProject
}

type windowedProject struct {
	name         string
	subject      deployment.Subject
	windows      argo.SyncWindows
	applications []*deployment.Summary
	// isClosed is set when the input has all of its Applications.
	isClosed bool
}

func (w *windowedProjects) note(hub *deployment.Hub) (hasWindows bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, project := range hub.Projects {
		written := manifest.List(project.Body(), "spec", "syncWindows")
		if len(written) == 0 {
			continue
		}
		hasWindows = true
		if w.projects == nil {
			w.projects = map[model.Digest]*windowedProject{}
		}
		key := memo.Key(project.Name, project.Origin.Position, written)
		if w.projects[key] == nil {
			w.projects[key] = newWindowedProject(project)
		}
		for _, application := range hub.Applications {
			if application.Project == project.Name {
				w.projects[key].applications = append(w.projects[key].applications, application)
			}
		}
	}
	return hasWindows
}

func newWindowedProject(project *deployment.Project) *windowedProject {
	subject := project.Manifest().Subject()
	subject.Clusters = nil // those are of one hub only
	return &windowedProject{
		name:     project.Name,
		subject:  subject,
		windows:  argo.ReadWindows(project.Object),
		isClosed: project.Generated,
	}
}

// CheckWindows reports the sync windows that have no effect. Call it before
// Finish, and only if the hubs were checked with all of their Applications.
func (c *Checker) CheckWindows() {
	for _, project := range c.windows.projects {
		slices.SortFunc(project.applications, func(a, b *deployment.Summary) int { return cmp.Compare(a.Name, b.Name) })
		for i, window := range project.windows {
			path := model.Path{"spec", "syncWindows", strconv.Itoa(i)}
			if err := window.Validate(); err != nil {
				pass{c, ruleid.InvalidObject}.reportOn(project.subject, finding{
					path:     path,
					severity: model.Warning,
					message: sayf("a sync window of project %s stops every sync that it matches: %v",
						project.name, err),
					hint: `write five cron fields and a duration, as in "0 22 * * *" and "8h"`,
				})
			}
			for _, f := range slices.Concat(project.judgeTimes(window), project.judge(window)) {
				f.path = slices.Concat(path, f.path)
				pass{c, ruleid.UnusedEntry}.reportOn(project.subject, f)
			}
		}
	}
}

// judgeTimes finds a window that does not hold at the times that it seems to name.
func (w *windowedProject) judgeTimes(window argo.SyncWindow) []finding {
	switch {
	case window.NeverStarts():
		return []finding{{
			path:    model.Path{"schedule"},
			message: sayf("no day fits the schedule of a sync window of project %s, so it is always active", w.name),
			hint:    "the fields are minute, hour, day of the month, month and day of the week",
		}}
	case window.IsEmpty():
		return []finding{{
			path:    model.Path{"duration"},
			message: sayf("a sync window of project %s lasts for no time", w.name),
			hint:    `give it a duration such as "8h"`,
		}}
	case !window.HasKnownZone():
		return []finding{{
			path: model.Path{"timeZone"},
			message: sayf("there is no time zone %q, so a sync window of project %s goes by UTC",
				window.TimeZone, w.name),
			hint: `write an IANA name, such as "Europe/Berlin"`,
		}}
	}
	return nil
}

// judge returns the findings about a window, with paths from the window on.
func (w *windowedProject) judge(window argo.SyncWindow) []finding {
	switch {
	case window.Kind != "allow" && window.Kind != "deny":
		return []finding{{
			path:    model.Path{"kind"},
			message: sayf("a sync window of project %s neither allows nor denies", w.name),
			hint:    `set its kind to "allow" or "deny"`,
		}}
	case len(window.Applications)+len(window.Clusters)+len(window.Namespaces) == 0:
		return []finding{{
			message: sayf("a sync window of project %s names no applications, clusters or namespaces", w.name),
			hint:    `it matches nothing; for the whole project, write applications: ["*"]`,
		}}
	}

	uncovered := slices.DeleteFunc(slices.Clone(w.applications), func(application *deployment.Summary) bool {
		return window.Covers(application.Name, application.Destination)
	})
	var findings []finding
	for _, list := range listsOf(window) {
		findings = append(findings, w.judgeList(list, uncovered)...)
	}
	coversNone := len(uncovered) == len(w.applications) && len(uncovered) > 0
	if len(findings) > 0 || !coversNone || !w.isClosed {
		return findings
	}
	hint := "with andOperator, one Application must match all of its lists"
	for _, list := range listsOf(window) {
		if len(list.patterns) > 0 && !slices.ContainsFunc(list.patterns, w.isMatchedIn(list)) {
			hint = fmt.Sprintf("its %s are %s", list.field, words.List(list.namesOf(w.applications)))
		}
	}
	message := sayf("a sync window of project %s matches none of its Applications", w.name)
	return []finding{{message: message, hint: hint}}
}

// windowList is one of the three lists by which a window matches Applications.
type windowList struct {
	field    string
	patterns []string
	// nameOf returns what Argo CD compares the patterns with.
	nameOf func(*deployment.Summary) string
	// aliasesOf returns what else a user knows that by.
	aliasesOf func(*deployment.Summary) []string
}

func listsOf(window argo.SyncWindow) []windowList {
	return []windowList{{
		field:     "applications",
		patterns:  window.Applications,
		nameOf:    func(a *deployment.Summary) string { return a.Name },
		aliasesOf: func(a *deployment.Summary) []string { return []string{a.Addon} },
	}, {
		field:    "clusters",
		patterns: window.Clusters,
		nameOf:   func(a *deployment.Summary) string { return cmp.Or(a.Destination.Server, a.Destination.Name) },
		aliasesOf: func(a *deployment.Summary) []string {
			return []string{a.Cluster, a.Address.Name, a.Address.Server}
		},
	}, {
		field:     "namespaces",
		patterns:  window.Namespaces,
		nameOf:    func(a *deployment.Summary) string { return a.Destination.Namespace },
		aliasesOf: func(*deployment.Summary) []string { return nil },
	}}
}

func (l windowList) namesOf(applications []*deployment.Summary) []string {
	var names []string
	for _, application := range applications {
		names = append(names, l.nameOf(application))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func windowMatches(pattern, name string) bool {
	return name != "" && argo.SyncWindow{Applications: []string{pattern}}.Covers(name, model.Destination{})
}

// isMatchedIn returns a test of whether a pattern of a list matches any Application of the project.
func (w *windowedProject) isMatchedIn(list windowList) func(pattern string) bool {
	names := list.namesOf(w.applications)
	return func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return windowMatches(pattern, name) })
	}
}

// judgeList finds the patterns that match nothing, and seem to be meant for an Application that the window misses.
func (w *windowedProject) judgeList(list windowList, uncovered []*deployment.Summary) []finding {
	var findings []finding
	isMatched := w.isMatchedIn(list)
	for i, pattern := range list.patterns {
		if isMatched(pattern) {
			continue
		}
		meant := slices.DeleteFunc(slices.Clone(uncovered), func(application *deployment.Summary) bool {
			isAlias := func(alias string) bool { return windowMatches(pattern, alias) }
			return !slices.ContainsFunc(list.aliasesOf(application), isAlias)
		})
		f := finding{
			path: model.Path{list.field, strconv.Itoa(i)},
			message: sayf("%q in the %s of a sync window matches no Application of project %s",
				pattern, list.field, w.name),
		}
		if len(meant) > 0 {
			f.hint = "Argo CD compares it with what an Application itself says, which is " +
				words.List(list.namesOf(meant))
		} else {
			f.correction = suggest.CorrectSlip(pattern, list.namesOf(uncovered))
		}
		if f.hint != "" || f.correction.Meant != "" {
			findings = append(findings, f)
		}
	}
	return findings
}
