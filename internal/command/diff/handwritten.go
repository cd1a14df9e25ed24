package diff

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
)

// HandWritten is a step between two revisions of a repository that has no fleet.
type HandWritten struct {
	// Before and After share a Reader.
	Before, After *hydrated.Tree
	// Permitted holds the globs of the settings, and AllowDelete those of the command line.
	Permitted   []model.Permission
	AllowDelete []string
	// Positions has the line of each Application and ApplicationSet that is still there.
	Positions map[hydrated.Place]model.Position
}

// Compare returns what the step does, and its dangers as findings.
func (h HandWritten) Compare() (Report, []model.Diagnostic, error) {
	compiled := Compiled{Fleet: model.Fleet{AllowDelete: h.Permitted}, AllowDelete: h.AllowDelete}
	step := newComparison(h.Before, h.After, compiled, newPermissions(compiled))
	hazards := step.hazards()
	for i := range hazards {
		each := &hazards[i]
		each.message = withoutFleetWords(each.message)
		each.hint = withoutFleetWords(each.hint)
		each.at = h.Positions[each.Place]
		if application := h.Before.Application(each.Place); application != nil {
			each.at = each.at.Or(h.Positions[application.Owner])
		}
	}
	report := step.report(hazards)
	for _, change := range report.Changes {
		for i, effect := range change.Effects {
			change.Effects[i].Reason = predict.Reason(withoutFleetWords(string(effect.Reason)))
		}
	}
	findings := diagnostics(hazards, "add %s to the list allowDelete in .garboard.yaml, or use --allow-delete")
	return report, append(findings, step.permissions.unused()...), h.After.Err()
}

// fleetPhrases gives the steps that `publish --prepare` would take, and the words for a repository with no branch.
var fleetPhrases = strings.NewReplacer(
	"remove the objects before the project's right to them: "+prepareFirst+", and publish again",
	"remove the objects first, and narrow the project once Argo CD has synced that",
	orphanByPrepare, "to keep the objects running, first merge the Application without its finalizer",
	keepByPrepare, "to keep the objects, first merge them with the sync options Prune=false,Delete=false",
	keepDataByPrepare, "to keep the data, first merge it with the sync options Prune=false,Delete=false",
	prepareFirst+", and publish again", "first merge it with the sync options Prune=false,Delete=false",
	"first publish the addon", "first merge the Application",
	"first publish ", "first merge ",
	"the addon's Application", "the Application",
	"the old Application of addon ", "the old Application ",
	"the published Application", "its Application",
	"it is published with", "it has",
	"what is published", "the earlier revision",
	"clusters.<hub>.argocd does not state", "the repository does not show",
)

var addonWord = regexp.MustCompile(`(^| )addon `)

func withoutFleetWords(text string) string {
	text = addonWord.ReplaceAllString(fleetPhrases.Replace(text), "${1}Application ")
	return strings.ReplaceAll(text, "Application "+SetPrefix, "ApplicationSet ")
}

// SetPrefix begins the name of the addon that stands for an ApplicationSet.
const SetPrefix = "ApplicationSet:"

func ownerOf(file *hydrated.File) string {
	return cmp.Or(file.Owner.Addon, "being applied by hand")
}

// checkInstalledData guards the objects that hold data, and that a root chart installs beside its Applications.
func (g *guard) checkInstalledData() {
	for _, object := range g.prediction.Objects {
		live := object.Before
		isByHand := live != nil && live.Level == hydrated.InAddon && live.Owner.Addon == "" && !live.Generated
		if !isByHand || object.After != nil || isDeployer(live.Identity) || !g.losesData(object) {
			continue
		}
		if live.Text("metadata", "annotations", "helm.sh/resource-policy") == "keep" {
			continue
		}
		subject := live.Owner.Cluster + "/" + live.String()
		g.refuse(hazard{
			Place:    live.Owner,
			object:   live.String(),
			message:  live.String() + " is removed from its root chart; upgrading the release would delete it",
			hint:     "to keep the data, first merge it with the annotation helm.sh/resource-policy: keep",
			patterns: []string{glob.QuoteMeta(subject)},
		}, subject)
	}
}

// leavesItToChildren reports whether a hand-written Application or ApplicationSet has nothing of its own to lose.
// Each of the Applications that it deploys is judged by itself.
func (g *guard) leavesItToChildren(place hydrated.Place) bool {
	before := g.before.Application(place)
	if before == nil || before.Deploys == nil {
		return false
	}
	hasChildren := g.before.Any(place.Folder(), func(file *hydrated.File) bool { return file.Generated })
	if !before.IsApplication() {
		return hasChildren || !deletesWhatItDeploys(before)
	}
	return hasChildren && !g.anyResourceOf(place)
}
