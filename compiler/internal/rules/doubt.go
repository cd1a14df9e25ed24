package rules

import (
	"regexp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// isDoubtful reports whether a finding may come only of what garboard had to guess or leave out.
func (p pass) isDoubtful(item deployment.Item, f finding) bool {
	application := item.Application
	switch {
	case application == nil:
		return false
	case application.IsUncertain && !item.IsManifest():
		return !f.isUnknownField && !p.isWrittenOut(item, f)
	case !application.StandIn || f.isUnknownField:
		return false
	case application.HasStandInCluster && slices.Contains(aboutTheCluster, p.rule):
		return true
	case standin.In(application.Project) && (p.rule == ruleid.ProjectSource || p.rule == ruleid.ProjectResource):
		return true
	}
	return len(f.path) > 0 && holdsStandIn(manifest.Get(item.Body(), f.path...))
}

// aboutTheCluster are the rules that depend on which cluster it is, and on what else that has.
var aboutTheCluster = []ruleid.ID{
	ruleid.ProjectDestination, ruleid.DanglingReference, ruleid.PodAdmission, ruleid.SelfDestruct,
	ruleid.DuplicateObject,
}

func holdsStandIn(value any) bool { return standin.In(string(manifest.Encode(value))) }

// substitution matches what a chart or a plugin may replace.
var substitution = regexp.MustCompile(`\{\{|[<$]|\(\(|ref\+|ENC\[`)

// isWrittenOut reports whether a field is invalid just as the user has written it.
func (p pass) isWrittenOut(item deployment.Item, f finding) bool {
	if p.rule == ruleid.RemovedAPI {
		return true
	}
	value := manifest.Get(item.Body(), f.path...)
	if p.rule != ruleid.InvalidObject || len(f.path) == 0 || value == nil || manifest.Map(value) != nil {
		return false
	}
	at := item.Origin.At(f.path...)
	lines := p.checker.collector.Lines(at.File)
	if at.Line < 1 || at.Line > len(lines) || item.Origin.Via != "" {
		return false
	}
	return !substitution.MatchString(lines[at.Line-1]) && !substitution.Match(manifest.Encode(value))
}
