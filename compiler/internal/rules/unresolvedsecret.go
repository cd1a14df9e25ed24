package rules

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var unresolvedSecret = rule{
	id:       ruleid.UnresolvedSecret,
	severity: model.Warning,
	summary:  "A SOPS, vals or vault placeholder, which nothing resolves in rendered files",
	doc: "No plugin sees what garboard renders, so `ENC[...]`, `ref+awssecrets://...` or `<path:...#...>` " +
		"would itself be the password. An object for an operator that resolves them, such as a SopsSecret, passes, " +
		"as does `vault:...#...` on a cluster with the Bank-Vaults webhook. " +
		"In hand-written files only Helm values are checked, and not if `argocd-cm` is set up for helm-secrets.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			mayHavePlugin := p.Hub.Config.HasHelmPlugin || p.Hub.Config.Unreadable
			if application.Committed || !mayHavePlugin {
				checkPlaceholders(p, application)
			}
		}
	},
}

// secretTool is a program that replaces placeholders by secrets.
type secretTool struct {
	// what names one of its placeholders.
	what string
	// cue is cheap to search for; the pattern runs only where it occurs.
	cue     string
	pattern *regexp.Regexp
}

var (
	sops = &secretTool{"text that SOPS encrypted", "ENC[AES", regexp.MustCompile(`ENC\[AES256_GCM,data:[^\]]*\]`)}
	vals = &secretTool{"a vals reference", "ref+", regexp.MustCompile(`\b(?:secret)?ref\+[a-z0-9]+://[^\s"']*`)}

	vaultPlugin = &secretTool{
		"a placeholder of argocd-vault-plugin", "<path:", regexp.MustCompile(`<path:[^\s#>]+#[^>\n]+>`),
	}
	bankVaults = &secretTool{
		"a Bank-Vaults reference", "vault:", regexp.MustCompile(`(?:^|\$\{)(?:>>)?vault:[\w.-]+/[\w./-]+#\w+`),
	}

	secretTools = []*secretTool{sops, vals, vaultPlugin, bankVaults}
)

type placeholder struct {
	tool *secretTool
	text string
	path model.Path
}

func findPlaceholder(text string, path model.Path) (placeholder, bool) {
	for _, tool := range secretTools {
		if !strings.Contains(text, tool.cue) {
			continue
		}
		// A whole SOPS file, with its checksum, is there for a program to decrypt.
		isWholeFile := tool == sops && strings.Contains(text, "lastmodified")
		if match := tool.pattern.FindString(text); match != "" && !isWholeFile {
			return placeholder{tool, match, path}, true
		}
	}
	return placeholder{}, false
}

const unresolvedHint = "let an ExternalSecret or the like bring the secret into the cluster, and refer to that Secret"

func checkPlaceholders(p clusterPass, application *deployment.Application) {
	inValues := checkValuesAreResolved(p, application)
	if !application.Committed {
		return // a config management plugin may discover the source
	}
	for _, resource := range application.Resources {
		all := p.checker.placeholders.Get(resource.Digest, func() []placeholder {
			return placeholdersIn(resource.Object)
		})
		i := slices.IndexFunc(all, func(found placeholder) bool {
			return !inValues[found.text] && !p.mayResolve(application, found)
		})
		if i >= 0 {
			p.report(application.Item(resource), finding{
				path:    all[i].path,
				message: sayf("%s holds %s in %s, which nothing resolves", resource, all[i].tool.what, all[i].path),
				hint:    unresolvedHint,
			})
		}
	}
}

// checkValuesAreResolved returns the text of the placeholders that it has reported.
func checkValuesAreResolved(p clusterPass, application *deployment.Application) map[string]bool {
	reported := map[string]bool{}
	encryptedLayers := map[string]bool{}
	eachHelmValue(application, func(value helmValue) {
		found, ok := findPlaceholder(manifest.String(value.value), value.path)
		if !ok || p.mayResolve(application, found) {
			return
		}
		reported[found.text] = true
		// SOPS encrypts every value of a file, and one finding says it all.
		if layer := value.layer().Name; found.tool == sops {
			if encryptedLayers[layer] {
				return
			}
			encryptedLayers[layer] = true
		}
		p.reportApplication(application, finding{
			at:      value.position(),
			message: sayf("the value %s holds %s, which nothing resolves", value.path, found.tool.what),
			hint:    unresolvedHint,
			notes:   value.inputs(),
		})
	})
	return reported
}

// mayResolve reports whether something on the cluster may resolve one of an Application's placeholders.
func (p clusterPass) mayResolve(application *deployment.Application, found placeholder) bool {
	if found.tool == bankVaults {
		return !application.Committed || slices.ContainsFunc(p.Items, mentionsBankVaults)
	}
	return slices.ContainsFunc(application.Resources, func(resource model.Resource) bool {
		return takesPlaceholders(resource.Object) && bytes.Contains(resource.JSON, []byte(found.text))
	})
}

var bankVaultsName = regexp.MustCompile(`banzaicloud\.(io|com)|bank-vaults|secrets-webhook`)

func mentionsBankVaults(item deployment.Item) bool {
	return item.Kind != "CustomResourceDefinition" && bankVaultsName.Match(item.JSON)
}

// takesPlaceholders reports whether an object is for an operator that resolves them, or passes them on to a plugin.
func takesPlaceholders(object *model.Object) bool {
	return strings.HasPrefix(object.Kind, "Sops") || object.Kind == "ValsSecret" || argo.IsOwnKind(object)
}

func placeholdersIn(object *model.Object) []placeholder {
	if object.Kind == "CustomResourceDefinition" || takesPlaceholders(object) {
		return nil
	}
	var all []placeholder
	add := func(path model.Path, leaf any) {
		if found, ok := findPlaceholder(manifest.String(leaf), path); ok {
			all = append(all, found)
		}
	}
	if argo.IsSecret(object) {
		entries := argo.SecretData(object)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			add(entries[key].Path, entries[key].Value)
		}
	}
	hasCue := func(tool *secretTool) bool { return bytes.Contains(object.JSON, []byte(tool.cue)) }
	if slices.ContainsFunc(secretTools, hasCue) {
		manifest.EachLeaf(object.Body(), nil, add)
	}
	// With this annotation, the plugin takes any <name> for a placeholder.
	const pathAnnotation = "avp.kubernetes.io/path"
	if object.Annotations[pathAnnotation] != "" {
		all = append(all,
			placeholder{vaultPlugin, pathAnnotation, model.Path{"metadata", "annotations", pathAnnotation}})
	}
	return all
}
