package rules

import (
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var unusedEntry = rule{
	id:       ruleid.UnusedEntry,
	severity: model.Warning,
	summary:  "A selector, override, ignore, sync window, file or `allowDelete` entry that has no effect",
	doc: "Such an entry is mostly a mistake that nothing else shows: the override is not applied, " +
		"or the freeze does not hold. The finding gives the nearest name. " +
		"Ignores and sync windows are judged only by a run that covers the whole fleet. " +
		"`diff` and `publish` report an `allowDelete` entry that permits nothing, " +
		"which would let a later mistake through: remove it once the deletion is done.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			checkSourcesGiveObjects(p, application)
			for _, use := range chartUses(application) {
				for _, layer := range use.Values {
					for _, f := range p.repeatedKeys(layer.Origin.Position) {
						p.reportApplication(application, f)
					}
				}
			}
		}
		for _, item := range p.Items {
			// A template is not YAML yet, and a CRD is long and seldom the user's own.
			isTemplate := strings.Contains(item.Origin.File, "templates/")
			if item.Generated || item.Origin.Via != "" || isTemplate || item.Kind == "CustomResourceDefinition" {
				continue
			}
			for _, f := range p.repeatedKeys(item.Origin.Position) {
				p.report(item, f)
			}
		}
	},
	hub: func(p hubPass) {
		if hasWindows := p.checker.windows.note(p.Hub); hasWindows {
			p.checker.trace.spoil()
		}
	},
}

func checkSourcesGiveObjects(p clusterPass, application *deployment.Application) {
	for _, source := range application.Evidence.Empty {
		p.reportApplication(application, finding{
			at:      source.At,
			message: sayf("%s holds no objects", source.Path),
			hint:    "fill it or remove it; of a folder, the files that end in .yaml, .yml or .json are read",
		})
	}
	for _, name := range application.Evidence.Unread {
		p.reportApplication(application, finding{
			at:      model.Position{File: name, Line: 1},
			message: sayf("%s looks like a manifest, but is not read", name),
			hint:    "give it the extension .yaml, .yml or .json",
		})
	}
	for _, use := range application.Evidence.Charts {
		for _, at := range use.LostSeparators {
			p.reportApplication(application, finding{
				at:      at,
				message: sayf("the template prints a second object here, which replaces the one before it"),
				hint:    "print a --- line before each object",
			})
		}
	}
}

// repeatedKeys looks at the document that starts at a position, if the user wrote it in YAML or JSON.
func (p pass) repeatedKeys(start model.Position) []finding {
	if start.File == "" || strings.HasSuffix(start.File, ".cue") {
		return nil
	}
	byFirstLine := p.checker.repeats.Get(start.File, func() map[int][]manifest.Repeat {
		found := map[int][]manifest.Repeat{}
		text := strings.Join(p.checker.collector.Lines(start.File), "\n")
		for _, document := range manifest.SplitObjects([]byte(text)) {
			// A lost separator repeats keys too, and has its own finding.
			if manifest.LostSeparator(document) == 0 {
				found[document.FirstLine()] = document.Repeats()
			}
		}
		return found
	})
	var findings []finding
	for _, repeat := range byFirstLine[start.Line] {
		findings = append(findings, finding{
			at:      model.Position{File: start.File, Line: repeat.Line, Column: repeat.Column},
			message: sayf("%s is set again on line %d, so this one is dropped whole", repeat.Path, repeat.LaterLine),
			hint:    "YAML does not merge repeated keys; make them one",
		})
	}
	return findings
}
