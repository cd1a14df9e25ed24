package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

const changeIt = "git keeps it for good: change it, and "

var plaintextSecret = rule{
	id:       ruleid.PlaintextSecret,
	severity: model.Error,
	summary:  "A Secret with data, a private key or access token anywhere, or a password in Helm values",
	doc: "Whatever is rendered is committed, and base64 hides nothing. A Secret without data passes, " +
		"as do Argo CD's cluster and repository Secrets without credentials, " +
		"and placeholders such as `<path:...>` or `ENC[...]`. " +
		"If a Secret holds only settings, ignore it with that as the reason.",
	object: findLeaks,
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			checkValues(p, application)
			checkURLs(p, application)
		}
	},
}

// checkValues reports the credentials in an Application's Helm values.
func checkValues(p clusterPass, application *deployment.Application) {
	for _, layer := range ownValues(application) {
		for _, credential := range secret.Credentials(layer.Values) {
			p.reportApplication(application, finding{
				at:      layer.Origin.At(credential.Path...),
				message: sayf("the Helm value %s holds %s", credential.Path, credential.What),
				hint:    changeIt + "point the chart at an existing Secret",
			})
		}
	}
}

// ownValues returns the layers of Helm values that are written in the user's files.
func ownValues(application *deployment.Application) []model.Layer {
	var layers []model.Layer
	for _, source := range application.Sources {
		layers = append(layers, source.Values...)
	}
	// A kustomization's charts are not among the sources.
	for _, use := range application.Evidence.Charts {
		known := layers
		for _, layer := range use.Values {
			isKnown := slices.ContainsFunc(known, func(other model.Layer) bool {
				return other.Name == layer.Name && other.Origin.Position == layer.Origin.Position
			})
			if !isKnown {
				layers = append(layers, layer)
			}
		}
	}
	return slices.DeleteFunc(layers, func(layer model.Layer) bool { return layer.Origin.Via != "" })
}

// checkURLs reports a login in the URL of an Application's source.
func checkURLs(p clusterPass, application *deployment.Application) {
	for _, path := range argo.SourcePaths(application.Body()) {
		path = append(path, "repoURL")
		if secret.HasLogin(manifest.String(application.Body(), path...)) {
			p.reportApplication(application, finding{
				path:    path,
				message: sayf("%s has a password or token in its repoURL", application),
				hint:    changeIt + "give Argo CD a repository Secret",
			})
		}
	}
}

func findLeaks(object *model.Object) []finding {
	if argo.IsSecret(object) {
		if found := findSecretData(object); found != nil {
			return found
		}
	}
	if secret.Find(string(object.JSON)) == "" {
		return nil
	}
	var found []finding
	manifest.EachLeaf(object.Body(), nil, func(path model.Path, leaf any) {
		if object.Kind == "Application" && slices.Contains(path, "helm") {
			return // checkValues looks at these
		}
		value := manifest.String(leaf)
		if what := secret.Find(value); what != "" {
			found = append(found, leak(path, value, sayf("%s holds %s in %s", object, what, path)))
		}
	})
	return found
}

func findSecretData(object *model.Object) []finding {
	entries := argo.SecretData(object)
	isForArgoCD := object.Labels[argo.SecretTypeLabel] != ""
	var keys, values []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value := entries[key].Value
		if secret.IsPlaceholder(value) || isForArgoCD && !isArgoCredential(key, value) {
			continue
		}
		keys = append(keys, key)
		values = append(values, value)
	}
	if len(keys) == 0 {
		return nil
	}
	text := sayf("%s holds its data in the clear (%s)", object, words.List(keys))
	return []finding{leak(entries[keys[0]].Path, strings.Join(values, "\n"), text)}
}

// isArgoCredential tells the credentials of a cluster or repository Secret from its settings.
func isArgoCredential(key, value string) bool {
	if key != "config" {
		return secret.Key(key) || key == "tlsClientCertKey" || key == "gcpServiceAccountKey" || secret.HasLogin(value)
	}
	// It is read as YAML, which also forgives the slips that make it invalid JSON.
	config, _ := manifest.Decode(manifest.Document{Text: []byte(value)})
	return secret.Find(value) != "" || len(secret.Credentials(config)) > 0
}

func leak(path model.Path, value string, text message) finding {
	return finding{
		path:    path,
		message: text,
		hint:    changeIt + "let an ExternalSecret or the like bring it into the cluster",
		unless:  func(item deployment.Item) bool { return !isInGit(item) || isFromValues(item, value) },
	}
}

// isInGit is false for what Argo CD gets from a remote chart or a random function when it renders.
func isInGit(item deployment.Item) bool {
	if item.IsCommitted() {
		return true
	}
	isRandom := item.Application != nil && slices.ContainsFunc(item.Application.Evidence.Drifts,
		func(drift render.Drift) bool { return drift.Resource.Digest == item.Digest })
	return item.Origin.Via == "" && !isRandom
}

// isFromValues reports whether text holds a credential that is already reported where it is set.
func isFromValues(item deployment.Item, text string) bool {
	if item.Application == nil {
		return false
	}
	for _, layer := range ownValues(item.Application) {
		for _, credential := range secret.Credentials(layer.Values) {
			if strings.Contains(text, credential.Value) {
				return true
			}
		}
	}
	return false
}
