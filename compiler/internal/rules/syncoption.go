package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

var syncOption = rule{
	id: "sync-option", severity: model.Error,
	summary: "A misspelt sync option, hook or wave, which Argo CD would ignore in silence",
	doc: "Options are exact and case-sensitive, and some work only on an Application or only on an object. A misspelt hook makes its object vanish. " +
		"Helm's own hook names pass, and so do booleans that restate a default.",
	run: func(p *Pass) {
		for _, app := range p.Apps {
			for _, option := range argo.SyncOptions(app.Object) {
				if f, wrong := checkApplicationOption(option); wrong {
					f.path = generate.OptionPath(app.Application, option)
					p.reportApp(app, f)
				}
			}
		}
		p.eachIdleSet(func(set Item, spec map[string]any, at model.Path) {
			for i, option := range manifest.Strings(spec, "syncPolicy", "syncOptions") {
				if f, wrong := checkApplicationOption(option); wrong && !strings.Contains(option, "{{") {
					f.path = slices.Concat(at, []string{"syncPolicy", "syncOptions", strconv.Itoa(i)})
					p.report(set, f)
				}
			}
		})
		p.eachObject(checkAnnotations)
	},
}

func checkApplicationOption(option string) (finding, bool) {
	return checkOption(option, applicationOptions, objectOptions, "an object's "+argo.OptionsAnnotation+" annotation")
}

var (
	sharedOptions = []string{
		"Validate=false", "SkipDryRunOnMissingResource=true", "PruneLast=true", "Replace=true", "ServerSideApply=true", "ServerSideApply=false",
		"Prune=false", "Prune=confirm", "Delete=false", "Delete=confirm",
	}
	applicationOptions = []string{
		"CreateNamespace=true", "ApplyOutOfSyncOnly=true", "RespectIgnoreDifferences=true", "FailOnSharedResource=true", "ClientSideApplyMigration=false",
		"PrunePropagationPolicy=foreground", "PrunePropagationPolicy=background", "PrunePropagationPolicy=orphan",
	}
	objectOptions = []string{"Force=true"}
)

var opposite = strings.NewReplacer("=true", "=false", "=false", "=true")

func checkOption(option string, here, elsewhere []string, otherPlace string) (finding, bool) {
	known := slices.Concat(sharedOptions, here)
	switch {
	case slices.Contains(known, option), slices.Contains(slices.Concat(known, elsewhere), opposite.Replace(option)) && opposite.Replace(option) != option:
		return finding{}, false
	case slices.Contains(elsewhere, option):
		return finding{message: fmt.Sprintf("Argo CD ignores the sync option %s here", option), hint: "it works only in " + otherPlace}, true
	}
	for _, each := range slices.Clone(known) {
		known = append(known, opposite.Replace(each))
	}
	name, _, _ := strings.Cut(option, "=")
	sameName := slices.DeleteFunc(slices.Clone(known), func(each string) bool { return !strings.HasPrefix(each, name+"=") })
	hint := suggest.Hint(option, known)
	if hint == "" && len(sameName) > 0 {
		hint = "write one of: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(sameName))), ", ")
	}
	return finding{message: fmt.Sprintf("%q is not a sync option, and Argo CD would ignore it", option), hint: hint}, true
}

// annotationValues holds what each comma-separated annotation may list.
var annotationValues = map[string][]string{
	argo.HookAnnotation: {"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"},
	argo.HelmHookAnnotation: {
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete",
		"pre-rollback", "post-rollback", "test", "test-success", "test-failure", "crd-install",
	},
	"argocd.argoproj.io/hook-delete-policy": {"BeforeHookCreation", "HookSucceeded", "HookFailed"},
	"helm.sh/hook-delete-policy":            {"before-hook-creation", "hook-succeeded", "hook-failed"},
	"argocd.argoproj.io/compare-options": {
		"IgnoreExtraneous", "ServerSideDiff=true", "ServerSideDiff=false", "IncludeMutationWebhook=true", "IncludeMutationWebhook=false",
	},
}

func checkAnnotations(object *model.Object) []finding {
	var found []finding
	for _, key := range slices.Sorted(maps.Keys(object.Annotations)) {
		for _, f := range checkAnnotation(key, object.Annotations[key]) {
			f.path, f.message = model.Path{"metadata", "annotations", key}, object.String()+": "+f.message
			found = append(found, f)
		}
	}
	return found
}

func checkAnnotation(key, value string) (found []finding) {
	switch known := annotationValues[key]; {
	case known != nil:
		for _, each := range argo.SplitList(value) {
			if !slices.Contains(known, each) {
				hint := cmp.Or(suggest.Hint(each, known), "write one of: "+strings.Join(known, ", "))
				found = append(found, finding{message: fmt.Sprintf("%q is not a value of %s, and Argo CD would ignore it", each, key), hint: hint})
			}
		}
	case key == argo.OptionsAnnotation:
		for _, option := range argo.SplitList(value) {
			if f, wrong := checkOption(option, objectOptions, applicationOptions, "an Application's spec.syncPolicy.syncOptions"); wrong {
				found = append(found, f)
			}
		}
	case key == argo.WaveAnnotation:
		if _, err := strconv.Atoi(value); err != nil {
			found = append(found, finding{message: fmt.Sprintf("the sync wave %q is not a whole number, and Argo CD would take it for 0", value), hint: `write it as in "-1" or "2"`})
		}
	case strings.HasPrefix(key, "argo"):
		if meant := misspeltAnnotation(key); meant != "" {
			found = append(found, finding{message: fmt.Sprintf("Argo CD does not know the annotation %s", key), hint: fmt.Sprintf("did you mean %q?", meant)})
		}
	}
	return found
}

// misspeltAnnotation returns the annotation that differs from key in its domain or in its name, but not both.
func misspeltAnnotation(key string) string {
	const domain = "argocd.argoproj.io"
	names := []string{"sync-wave", "sync-options", "hook", "hook-delete-policy", "compare-options"}
	prefix, name, _ := strings.Cut(key, "/")
	if prefix == domain {
		if meant, ok := suggest.Closest(name, names); ok {
			return domain + "/" + meant
		}
	} else if _, near := suggest.Closest(prefix, []string{domain}); (near || prefix == "argoproj.io") && slices.Contains(names, name) {
		return domain + "/" + name
	}
	return ""
}
