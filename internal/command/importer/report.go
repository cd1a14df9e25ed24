package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

// Report says what an import did, and what is left for a person to do.
type Report struct {
	// Files are those that were written.
	Files []string
	// Applications counts the original's, without the parents that the fleet replaces.
	// Exact ones have the same name and objects in the fleet.
	Applications, Converted, Exact int
	// Differences, Left and Review hold a sentence each.
	Differences, Left, Review []string
	// Errors are those that kept the fleet from being written.
	Errors []model.Diagnostic
	// Steps are shell commands and comments that hand the Applications over.
	Steps []string
}

func (c *conversion) report(files []string) *Report {
	r := &Report{Files: files}
	for _, p := range c.placements {
		isOriginal := p.replaces == nil
		if isOriginal {
			r.Applications++
		}
		if p.skipReason != "" {
			r.Left = append(r.Left, fmt.Sprintf("%s (%s): %s", p.Name, p.Origin.Position, p.skipReason))
			continue
		}
		differences := compare(p.Application, p.compiled)
		for _, each := range differences {
			r.Differences = append(r.Differences, p.Name+": "+each)
		}
		if isOriginal {
			r.Converted++
		}
		if isOriginal && len(differences) == 0 {
			r.Exact++
		}
	}
	r.Left = append(r.Left, c.leftBehind()...)
	if len(files) > 0 {
		r.Review = c.review()
		r.Steps = c.steps()
	} else if len(c.addons) > 0 {
		isError := func(each model.Diagnostic) bool { return each.Severity == model.Error }
		r.Errors = lists.Filter(c.compiled.Diagnostics, isError)
	}
	return r
}

// leftBehind lists what is no Application of its own: a parent's other objects, and what could not be expanded.
func (c *conversion) leftBehind() (left []string) {
	for _, parent := range c.parents {
		if others := c.unmanagedObjects(parent); len(others) > 0 && !parent.StandIn {
			left = append(left, fmt.Sprintf("%s (%s): the fleet replaces this parent, but not its %s",
				parent.Name, parent.Origin.Position, words.List(others)))
		}
	}
	left = append(left, c.leftInRootCharts()...)
	for _, found := range c.original.Diagnostics {
		isListed := slices.ContainsFunc(c.placements, func(p *placement) bool { return p.Failure == found.Message })
		if hidesApplications(found) && !isListed {
			left = append(left, fmt.Sprintf("%s: %s", found.Position, found.Message))
		}
		if isUndeployed(found) {
			line := fmt.Sprintf("%s: %s", found.Position, found.Message)
			for _, note := range found.Notes {
				line += "; " + note.Message
			}
			left = append(left, line)
		}
	}
	return left
}

// isUndeployed reports whether a finding lists files that lint set aside, since nothing deploys them.
func isUndeployed(found model.Diagnostic) bool {
	return ruleid.ID(found.Rule) == ruleid.UnusedEntry && strings.Contains(found.Message, "not checked")
}

// hidesApplications reports whether a finding means that the original may have Applications that were not seen.
func hidesApplications(found model.Diagnostic) bool {
	switch ruleid.ID(found.Rule) {
	case ruleid.NotChecked, ruleid.ApplicationSet, ruleid.Schema, ruleid.Render:
		return true
	case ruleid.MissingKey:
		return found.Object == ""
	}
	return false
}

// review lists the choices that import had to guess at, sorted.
func (c *conversion) review() []string {
	notes := slices.Concat(c.draftNotes, c.notesOnUnknownAPIs())
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }

	if c.FleetRepo == "" {
		note("fleet.cue: repo is %s; Argo CD will read the hydrated branch there", c.fleetRepo())
	}
	if c.Kubernetes == "" {
		note("clusters/: kubernetes is %s, a guess; set each cluster's version, or import with --kubernetes",
			c.kubernetes())
	}
	for rule := range c.ignoredRules {
		note("fleet.cue: the original breaks %s, which is ignored", rule)
	}

	hubs := c.usedHubs()
	for i, hub := range hubs {
		first := slices.IndexFunc(hubs, func(other *cluster) bool { return other.instance == hub.instance })
		if first < i {
			note("%s: the Applications in the namespace %s are taken to have their own Argo CD, beside that of %s",
				hub.file(), hub.namespace, hubs[first].name)
		}
	}

	for _, name := range c.copiesWithCommentedCredentials() {
		note("%s: a comment in it may hold a credential; remove that before you commit", name)
	}

	reachedBy := map[string]*cluster{}
	for _, spoke := range c.usedClusters() {
		if other := reachedBy[spoke.address.Server]; other != nil && spoke.hub != nil && spoke.address.Server != "" {
			note("%s: it has the server of %s, under another hub; bootstrap only the hubs that exist",
				spoke.file(), other.name)
		} else {
			reachedBy[spoke.address.Server] = spoke
		}
	}

	for _, p := range c.active() {
		if project := c.projectOf(p); project != p.Project {
			original := cmp.Or(p.Project, "default")
			note("projects.cue: %s takes the place of %s, with only the rights in use", project, original)
			for _, field := range c.safeguardsOf(p.Project) {
				note("projects.cue: %s lacks the %s of %s", project, field, p.Project)
			}
		}

		file := p.addon.file()
		if p.replaces != nil {
			note("%s: it keeps the other objects of the parent %s managed", file, p.replaces.Name)
		}
		if p.mergedBecause != "" {
			note("%s: its values files are merged into its values, as %s", file, p.mergedBecause)
		}
		if p.withheld != "" {
			note("%s: %s, and is left behind; the chart renders the same without it", file, p.withheld)
		}
		if p.dropsWave {
			note("%s: its sync wave is dropped, as the addons would wait for each other", file)
		}
		if p.needsNamespace {
			note("%s: it no longer asks to create its namespace, which %s forbids; that must exist", file, p.Project)
		}
		for _, revision := range p.missingRevisions {
			note("%s: it followed %s, which the clone lacks, so its files are the work tree's", file, revision)
		}
		for each := range p.ignores {
			note("%s: it breaks %s, which is ignored", file, each.rule)
		}
		for _, source := range p.Sources {
			if source.URL != "" && pinned(&source) != source.Version {
				note("%s: %s is pinned to %s", file, cmp.Or(source.Version, "HEAD"), pinned(&source))
			}
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// safeguardsOf names the fields of one of the original's projects that a project which replaces it does not get.
func (c *conversion) safeguardsOf(name string) (fields []string) {
	for _, project := range c.original.Projects {
		for _, field := range []string{"syncWindows", "roles", "signatureKeys"} {
			if project.Name == name && manifest.Get(project.Body(), "spec", field) != nil {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Converted %d of %s; %d render exactly the same objects.\n",
		r.Converted, words.Count(r.Applications, "Application"), r.Exact)
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			text.WriteString("\n" + title + "\n")
		}
		for _, line := range lines {
			text.WriteString("  " + report.Printable(secret.Mask(line)) + "\n")
		}
	}
	var errors []string
	for _, each := range r.Errors {
		errors = append(errors, fmt.Sprintf("%s: %s", each.Position, each.Message))
	}
	section("Differences from the original:", r.Differences)
	section("Not converted:", r.Left)
	section("The fleet does not compile yet:", errors)
	section("To review:", r.Review)
	section("To hand the Applications over, deleting nothing that runs:", r.Steps)
	return text.String()
}
