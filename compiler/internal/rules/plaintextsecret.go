package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

const (
	changeIt    = "git keeps it for good: change it, and "
	bringItHint = changeIt + "let an ExternalSecret or the like bring it into the cluster"
)

var plaintextSecret = rule{
	id:       ruleid.PlaintextSecret,
	severity: model.Error,
	summary:  "A Secret with data, or a password, private key or token in any object or in Helm values",
	doc: "Whatever is rendered is committed, and base64 hides nothing. A Secret without data passes, " +
		"as do Argo CD's cluster and repository Secrets without credentials, certificates and public keys, " +
		"and placeholders such as `<path:...>`, `ENC[...]` or `dummy`. " +
		"A password in a container's variables or arguments, a URL, a ConfigMap " +
		"or a chart's own values is a warning. " +
		"If a Secret holds only settings, ignore it with that as the reason. " +
		"In hand-written files, one that evidently does is a warning.",
	object: findLeaks,
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			checkValues(p, application)
			checkURLs(p, application)
		}
	},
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
	// The recogniser passes over a CRD, which is not worth decoding for that.
	if object.Kind == "CustomResourceDefinition" {
		return nil
	}
	var found []finding
	var reported []string
	if keys, severity := clearKeys(object); len(keys) > 0 {
		entries := argo.SecretData(object)
		for _, key := range keys {
			reported = append(reported, entries[key].Value)
		}
		found = append(found, secretLeaks(object, keys, severity)...)
	}
	for _, match := range secret.Credentials(object.Body()) {
		isRepeat := slices.Contains(reported, match.Value) && !isWellKnown(match)
		if !isRepeat && !isCheckedElsewhere(object, match) && !standin.In(match.Value) {
			reported = append(reported, match.Value)
			found = append(found, fieldLeak(object, match))
		}
	}
	return found
}

func isWellKnown(match secret.Match) bool { return match.ByForm && match.Confidence == secret.Certain }

// isCheckedElsewhere is true of a Secret's data, and of the Helm values and URLs of an Application.
func isCheckedElsewhere(object *model.Object, match secret.Match) bool {
	isValue := slices.Contains(match.Path, "helm")
	isSource := !isWellKnown(match) && (isValue || slices.Contains(match.Path, "repoURL"))
	switch {
	case argo.IsSecret(object):
		return match.Path[0] == "data" || match.Path[0] == "stringData"
	case object.Kind == "Application":
		return isValue || isSource
	}
	return object.Kind == "ApplicationSet" && slices.Contains(match.Path, "template") && isSource
}

// clearKeys returns the keys under which an object, if it is a Secret, holds data in the clear.
func clearKeys(object *model.Object) (keys []string, severity model.Severity) {
	if !argo.IsSecret(object) {
		return nil, ""
	}
	entries := argo.SecretData(object)
	severity = model.Warning
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value := entries[key].Value
		confidence := secret.Certain
		if object.Labels[argo.SecretTypeLabel] != "" {
			confidence = judgeArgoSetting(key, value)
		}
		isHarmless := secret.IsPlaceholder(value) || secret.IsDummy(value) || secret.IsPublic(value)
		if confidence < secret.Likely || isHarmless {
			continue
		}
		keys = append(keys, key)
		if confidence == secret.Certain && !secret.ResemblesPlaceholder(value) {
			severity = model.Error
		}
	}
	return keys, severity
}

// judgeArgoSetting tells the credentials of a cluster or repository Secret from its settings.
func judgeArgoSetting(key, value string) secret.Confidence {
	if secret.Key(key) || key == "tlsClientCertKey" || key == "gcpServiceAccountKey" {
		return secret.Certain
	}
	// The config is read as YAML, which also forgives the slips that make it invalid JSON.
	settings := map[string]any{key: value}
	if key == "config" {
		settings["decoded"], _ = manifest.Decode(manifest.Document{Text: []byte(value)})
	}
	var surest secret.Confidence
	for _, match := range secret.Credentials(settings) {
		surest = max(surest, match.Confidence)
	}
	return surest
}

// secretLeaks returns a Secret's finding. In hand-written files, one with only settings gets a warning in its place.
func secretLeaks(object *model.Object, keys []string, severity model.Severity) []finding {
	entries := argo.SecretData(object)
	leak := secretLeak(object, keys, severity)
	if slices.ContainsFunc(keys, func(key string) bool { return !secret.IsSetting(key, entries[key].Value) }) {
		return []finding{leak}
	}
	isExcused := leak.unless
	leak.unless = func(item deployment.Item) bool { return !item.IsCommitted() || isExcused(item) }
	settings := secretLeak(object, keys, model.Warning)
	settings.hint = "it seems to hold only settings: move them to a ConfigMap, or ignore this with that as the reason"
	settings.unless = func(item deployment.Item) bool { return item.IsCommitted() || isExcused(item) }
	return []finding{leak, settings}
}

func secretLeak(object *model.Object, keys []string, severity model.Severity) finding {
	entries := argo.SecretData(object)
	var values []string
	for _, key := range keys {
		values = append(values, entries[key].Value)
	}
	data := strings.Join(values, "\n")
	return finding{
		severity: severity,
		path:     entries[keys[0]].Path,
		message:  sayf("%s holds its data in the clear (%s)", object, words.List(keys)),
		hint:     bringItHint,
		unless: func(item deployment.Item) bool {
			// nondeterministic reports a Secret that a chart generates, with all its keys.
			return !isInGit(item) || isGenerated(item) || isFromValues(item, data, secret.Certain)
		},
	}
}

func fieldLeak(object *model.Object, match secret.Match) finding {
	f := finding{
		severity: model.Warning,
		path:     match.Path,
		line:     match.Line,
		message:  sayf("%s holds %s in %s", object, match.What, placeOf(match)),
		hint:     fieldHint(object, match),
	}
	least := secret.Likely
	if isWellKnown(match) {
		f.severity = model.Error
		least = secret.Certain
	}
	f.unless = func(item deployment.Item) bool {
		return !isInGit(item) || isFromValues(item, match.Value, least)
	}
	return f
}

// placeOf names the field of a match, and the variable, flag or setting there.
func placeOf(match secret.Match) string {
	if match.Name == "" {
		return match.Path.String()
	}
	return match.Path.String() + " (" + match.Name + ")"
}

func fieldHint(object *model.Object, match secret.Match) string {
	switch {
	case strings.HasSuffix(match.Path[len(match.Path)-1], "last-applied-configuration"):
		return changeIt + "remove the annotation, which is kubectl's copy of the object"
	case slices.Contains(match.Path, "env"):
		return changeIt + "take the variable from a Secret, with valueFrom.secretKeyRef"
	case slices.Contains(match.Path, "args") || slices.Contains(match.Path, "command"):
		return changeIt + "pass it as $(NAME), from a variable that comes from a Secret"
	case object.Kind == "ConfigMap" && !match.ByForm:
		return changeIt + "move it to a Secret that an ExternalSecret or the like fills"
	}
	return bringItHint
}

// isInGit is false for what Argo CD gets from a remote chart or a random function when it renders.
func isInGit(item deployment.Item) bool {
	return item.IsCommitted() || item.Origin.Via == "" && len(driftsOf(item)) == 0
}
