package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

const keepItOut = "git keeps it for good: change it, and let an ExternalSecret or the like bring it into the cluster"

var plaintextSecret = rule{
	id: "plaintext-secret", severity: model.Error,
	summary: "A Secret with data, a private key or access token anywhere, or a password in Helm values",
	doc: "Whatever is rendered is committed, and base64 hides nothing. A Secret without data passes, as do Argo CD's cluster and repository Secrets " +
		"without credentials, and placeholders such as `<path:...>` or `ENC[...]`. If a Secret holds only settings, ignore it with that as the reason.",
	run: func(p *Pass) {
		inValues := map[*App][]string{}
		for _, app := range p.Apps {
			inValues[app] = p.checkValues(app)
			p.checkURLs(app)
		}
		verdicts := map[*model.Object][]leak{}
		for _, item := range p.items {
			// Argo CD renders hand-written Applications itself, so what a remote chart or a random function makes is in no commit.
			if p.Fleet == nil && (item.Origin.Via != "" || item.App != nil && item.App.drifts(item.Object)) {
				continue
			}
			leaks, known := verdicts[item.Object]
			if !known {
				leaks = leaksOf(item.Object)
				verdicts[item.Object] = leaks
			}
			for _, each := range leaks {
				// A value is reported where it is set, not again where it ends up.
				if !slices.ContainsFunc(inValues[item.App], func(value string) bool { return strings.Contains(each.value, value) }) {
					p.report(item, finding{path: each.path, message: each.message, hint: keepItOut})
				}
			}
		}
	},
}

type leak struct {
	path           model.Path
	message, value string
}

// checkValues reports the credentials in an Application's Helm values, and returns them.
func (p *Pass) checkValues(app *App) []string {
	var layers []model.Layer
	for _, source := range app.Sources {
		layers = append(layers, source.Values...)
	}
	// A kustomization's charts are not among the sources.
	for _, use := range app.Evidence.Charts {
		layers = append(layers, slices.DeleteFunc(slices.Clone(use.Values), func(layer model.Layer) bool {
			return slices.ContainsFunc(layers, func(other model.Layer) bool {
				return other.Name == layer.Name && other.Origin.Position == layer.Origin.Position
			})
		})...)
	}
	var found []string
	for _, layer := range layers {
		if layer.Origin.Via != "" {
			continue // someone else's file
		}
		for _, credential := range secret.Credentials(layer.Values) {
			found = append(found, credential.Value)
			p.reportApp(app, finding{
				at: layer.Origin.At(credential.Path...), message: fmt.Sprintf("the Helm value %s holds %s", credential.Path, credential.What),
				hint: "git keeps it for good: change it, and point the chart at an existing Secret",
			})
		}
	}
	return found
}

// checkURLs reports a login in the URL of an Application's source.
func (p *Pass) checkURLs(app *App) {
	for _, path := range argo.SourcePaths(app.Body()) {
		if path = append(path, "repoURL"); secret.HasLogin(manifest.String(app.Body(), path...)) {
			p.reportApp(app, finding{path: path, message: app.title() + " has a password or token in its repoURL", hint: "git keeps it for good: change it, and give Argo CD a repository Secret"})
		}
	}
}

func leaksOf(object *model.Object) []leak {
	if argo.IsSecret(object) {
		if leaks := secretLeaks(object); leaks != nil {
			return leaks
		}
	}
	if secret.Find(string(object.JSON)) == "" {
		return nil
	}
	var leaks []leak
	manifest.EachLeaf(object.Body(), nil, func(path model.Path, leaf any) {
		value := manifest.String(leaf)
		// An Application's values are checked as values.
		if what := secret.Find(value); what != "" && (object.Kind != "Application" || !slices.Contains(path, "helm")) {
			leaks = append(leaks, leak{path, fmt.Sprintf("%s holds %s in %s", object, what, path), value})
		}
	})
	return leaks
}

func secretLeaks(object *model.Object) []leak {
	entries := argo.SecretData(object)
	var keys, values []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if value := entries[key].Value; !secret.IsPlaceholder(value) && (object.Labels[argo.SecretTypeLabel] == "" || isArgoCredential(key, value)) {
			keys, values = append(keys, key), append(values, value)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return []leak{{entries[keys[0]].Path, fmt.Sprintf("%s holds its data in the clear (%s)", object, words.List(keys)), strings.Join(values, "\n")}}
}

// isArgoCredential tells the credentials of a cluster or repository Secret from its settings.
func isArgoCredential(key, value string) bool {
	if key != "config" {
		return secret.Key(key) || key == "tlsClientCertKey" || key == "gcpServiceAccountKey" || secret.HasLogin(value)
	}
	// Read as YAML, it may also have the slips that make it no JSON.
	config, _ := manifest.Decode(manifest.Document{Text: []byte(value)})
	return secret.Find(value) != "" || len(secret.Credentials(config)) > 0
}
