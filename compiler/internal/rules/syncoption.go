package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

var syncOption = rule{
	id:       ruleid.SyncOption,
	severity: model.Error,
	summary:  "A misspelt sync option, hook or wave, which Argo CD would ignore in silence",
	doc: "Options are exact and case-sensitive, and some work only on an Application or only on an object. " +
		"A misspelt hook makes its object vanish. Helm's own hook names pass, " +
		"and so do booleans that restate a default. " +
		"It warns of `Prune` and `Delete` on an Application whose hub is known to run an Argo CD before 3.4, " +
		"and of `Replace=true` on a Job or a claim, which the API server refuses.",
	object: checkAnnotations,
	cluster: func(p clusterPass) {
		checkApplicationOptions(p)
		checkReplace(p)
	},
}

func checkApplicationOptions(p clusterPass) {
	for _, application := range p.Applications {
		for _, option := range argo.SyncOptions(application.Object) {
			if f, isWrong := checkOption(option, onApplication, onObject); isWrong {
				f.path = optionPath(application, option)
				p.reportApplication(application, f)
			} else if isKeepOption(option) && p.Hub.Version.IsBefore(argo.KeepOptionsSince) {
				p.reportApplication(application, protectsNothing(application, option, p.Hub))
			}
		}
	}
	for _, set := range p.IdleSets() {
		for i, option := range manifest.Strings(set.Body(), templatePath("syncPolicy", "syncOptions")...) {
			if f, isWrong := checkOption(option, onApplication, onObject); isWrong && !strings.Contains(option, "{{") {
				f.path = templatePath("syncPolicy", "syncOptions", strconv.Itoa(i))
				p.report(set, f)
			}
		}
	}
}

// isKeepOption reports whether a sync option is meant to stop Argo CD from deleting objects.
func isKeepOption(option string) bool {
	return slices.Contains([]string{"Prune=false", "Prune=confirm", "Delete=false", "Delete=confirm"}, option)
}

func protectsNothing(application *deployment.Application, option string, hub *deployment.Hub) finding {
	return finding{
		path:     optionPath(application, option),
		severity: model.Warning,
		message: sayf("%s protects nothing here: hub %s runs Argo CD %s, and on an Application it counts only from %s",
			option, hub.Name, hub.Version, argo.KeepOptionsSince),
		hint: fmt.Sprintf("annotate each object to be kept with  %s: %s", argo.OptionsAnnotation, option),
	}
}

// optionPath leads to one of an Application's sync options.
func optionPath(application *deployment.Application, option string) model.Path {
	i := slices.Index(argo.SyncOptions(application.Object), option)
	return model.Path{"spec", "syncPolicy", "syncOptions", strconv.Itoa(i)}
}

// optionPlace is a place where sync options are written, with those that work only there.
type optionPlace struct {
	name    string
	options []string
}

var (
	sharedOptions = []string{
		"Validate=false", "SkipDryRunOnMissingResource=true", "PruneLast=true", "Replace=true",
		"ServerSideApply=true", "ServerSideApply=false",
		"Prune=false", "Prune=confirm", "Delete=false", "Delete=confirm",
	}
	onApplication = optionPlace{
		name: "an Application's spec.syncPolicy.syncOptions",
		options: []string{
			"CreateNamespace=true", "ApplyOutOfSyncOnly=true", "RespectIgnoreDifferences=true",
			"FailOnSharedResource=true", "ClientSideApplyMigration=false",
			"PrunePropagationPolicy=foreground", "PrunePropagationPolicy=background", "PrunePropagationPolicy=orphan",
		},
	}
	onObject = optionPlace{
		name:    "an object's " + argo.OptionsAnnotation + " annotation",
		options: []string{"Force=true"},
	}
)

var negate = strings.NewReplacer("=true", "=false", "=false", "=true").Replace

func checkOption(option string, here, elsewhere optionPlace) (f finding, isWrong bool) {
	known := slices.Concat(sharedOptions, here.options)
	negated := negate(option)
	restatesDefault := negated != option && slices.Contains(slices.Concat(known, elsewhere.options), negated)
	if slices.Contains(known, option) || restatesDefault {
		return finding{}, false
	}
	if slices.Contains(elsewhere.options, option) {
		return finding{
			message: sayf("Argo CD ignores the sync option %s here", option),
			hint:    "it works only in " + elsewhere.name,
		}, true
	}

	for _, each := range slices.Clone(known) {
		known = append(known, negate(each))
	}
	slices.Sort(known)
	known = slices.Compact(known)
	f = finding{
		message:    sayf("%q is not a sync option, and Argo CD would ignore it", option),
		correction: suggest.Correct(option, known),
	}
	name, _, _ := strings.Cut(option, "=")
	sameName := slices.DeleteFunc(known, func(each string) bool { return !strings.HasPrefix(each, name+"=") })
	if len(sameName) > 0 {
		f.hint = "write one of: " + strings.Join(sameName, ", ")
	}
	if slices.Contains(annotationValues[argo.CompareOptionsAnnotation], option) {
		f.hint = "it belongs in the annotation " + argo.CompareOptionsAnnotation
		f.correction = suggest.Correction{}
	}
	return f, true
}
