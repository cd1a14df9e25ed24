package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

// Report says what an import did, and what is left for a person to do.
type Report struct {
	// Files are those that were written.
	Files []string
	// Applications counts the original's, less the parents that the fleet replaces.
	// Exact ones have the same name and objects in the fleet.
	Applications, Converted, Exact int
	// Differences, Left and Review hold a sentence each.
	Differences, Left, Review []string
	// Errors are those that the fleet still has.
	Errors []model.Diagnostic
	// Steps are shell commands and comments that hand the Applications over.
	Steps []string
}

func (c *conversion) report(files []string) *Report {
	r := &Report{Files: files, Applications: len(c.placements)}
	for _, p := range c.placements {
		if p.left != "" {
			r.Left = append(r.Left, fmt.Sprintf("%s (%s): %s", p.Name, p.Origin.Position, p.left))
			continue
		}
		differences := compare(p.Application, c.generated(p))
		if r.Converted++; len(differences) == 0 {
			r.Exact++
		}
		for _, each := range differences {
			r.Differences = append(r.Differences, p.Name+": "+each)
		}
	}
	r.Left = append(r.Left, c.leftBehind()...)
	if len(files) > 0 {
		r.Review, r.Steps = c.review(), c.steps()
		r.Errors = slices.DeleteFunc(slices.Clone(c.compiled.Diagnostics), func(each model.Diagnostic) bool { return each.Severity != model.Error })
	}
	return r
}

// leftBehind lists what is no Application of its own: a parent's other objects, and what could not be expanded.
func (c *conversion) leftBehind() (left []string) {
	for _, parent := range c.parents {
		var others []string
		for _, resource := range parent.Resources {
			if !isArgo(resource) {
				others = append(others, resource.String())
			}
		}
		if len(others) > 0 {
			left = append(left, fmt.Sprintf("%s (%s): the fleet replaces this parent, but not its %s", parent.Name, parent.Origin.Position, words.List(others)))
		}
	}
	for _, found := range c.original.Diagnostics {
		hides := slices.Contains([]string{"not-checked", "applicationset", "schema", "render"}, found.Rule) || found.Rule == "missing-key" && found.Object == ""
		if hides && !slices.ContainsFunc(c.placements, func(p *placement) bool { return p.Failure == found.Message }) {
			left = append(left, fmt.Sprintf("%s: %s", found.Position, found.Message))
		}
	}
	return left
}

// review lists the choices that were made without knowing.
func (c *conversion) review() []string {
	notes := map[string]bool{}
	note := func(when bool, format string, args ...any) {
		if when {
			notes[fmt.Sprintf(format, args...)] = true
		}
	}
	note(c.FleetRepo == "", "fleet.cue: repo is %s; Argo CD will read the hydrated branch there", c.fleetRepo())
	note(c.Kubernetes == "", "clusters/: kubernetes is %s, a guess; set each cluster's version, or import with --kubernetes", c.kubernetes())
	for _, rule := range slices.Sorted(maps.Keys(c.accepted)) {
		note(true, "fleet.cue: the original breaks %s, which is ignored", rule)
	}
	for _, p := range c.active() {
		note(c.projectOf(p) != p.Project, "projects.cue: %s takes the place of %s, with only the rights in use", c.projectOf(p), cmp.Or(p.Project, "default"))
		for _, project := range c.original.Projects {
			for _, field := range []string{"syncWindows", "roles", "signatureKeys"} {
				note(project.Name == p.Project && c.projectOf(p) != p.Project && manifest.Get(project.Body(), "spec", field) != nil,
					"projects.cue: %s lacks the %s of %s", c.projectOf(p), field, p.Project)
			}
		}
		for _, revision := range p.unseen {
			note(true, "%s: it followed %s, which the clone lacks, so its files are the work tree's", p.addon.file(), revision)
		}
		for each := range p.ignores {
			note(true, "%s: it breaks %s, which is ignored", p.addon.file(), each[0])
		}
		for _, source := range p.Sources {
			note(source.URL != "" && pinned(&source) != source.Version, "%s: %s is pinned to %s", p.addon.file(), cmp.Or(source.Version, "HEAD"), pinned(&source))
		}
	}
	return slices.Sorted(maps.Keys(notes))
}

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Converted %d of %s; %d render exactly the same objects.\n", r.Converted, words.Count(r.Applications, "Application"), r.Exact)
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
