package rules

import (
	"bytes"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/secret"
)

// A Helm value's name does not always say what it holds: MAIL_PASSWORD may be set to a password,
// or to the key of a Secret. Where the chart was rendered, what it did with the value decides.

// leakedValue is a credential in Helm values.
type leakedValue struct {
	secret.Match
	origin model.Origin
}

// checkValues reports the credentials in an Application's Helm values.
func checkValues(p clusterPass, application *deployment.Application) {
	for _, value := range leakedValues(application) {
		f := finding{
			at:      p.findLine(value.origin.At(value.Path...), value.Line),
			message: sayf("the Helm value %s holds %s", placeOf(value.Match), value.What),
			hint:    changeIt + "point the chart at an existing Secret",
		}
		// A parent that hands the value on has it under another key.
		f.cause = f.at.String()
		// The ID of a key is no use without its secret, which has a finding of its own.
		isID := strings.HasSuffix(strings.ToLower(value.Path.String()), "id") && secret.IsKeyID(value.Match)
		if value.Confidence < secret.Certain || isID && !application.Committed {
			f.severity = model.Warning
		}
		p.reportApplication(application, f)
	}
}

// isFromValues reports whether text holds a credential that is already reported where it is set, at least so surely.
func isFromValues(item deployment.Item, text string, least secret.Confidence) bool {
	return item.Application != nil && slices.ContainsFunc(leakedValues(item.Application), func(value leakedValue) bool {
		isSame := strings.Contains(text, value.Value) || least < secret.Certain && strings.Contains(value.Value, text)
		return value.Confidence >= least && isSame
	})
}

// leakedValues returns the credentials in the values that the user has written, for a release or in a chart.
func leakedValues(application *deployment.Application) []leakedValue {
	var leaked []leakedValue
	// To scan an object is slow, and a short value is in most of them.
	var scans memo.Map[model.Digest, objectScan]
	add := func(matches []secret.Match, origin model.Origin, weigh func(secret.Match, valueUse) secret.Confidence) {
		var weighed []secret.Match
		for _, match := range matches {
			use := useOf(match.Value, application, &scans)
			match.Confidence = weigh(match, use)
			// The Secret is reported instead, which is an error.
			if match.Confidence == secret.Certain || !use.inReportedSecret {
				weighed = append(weighed, match)
			}
		}
		for _, match := range secret.Reportable(weighed) {
			leaked = append(leaked, leakedValue{match, origin})
		}
	}
	for _, layer := range ownValues(application) {
		add(slices.DeleteFunc(secret.Scan(layer.Values), isHarmless), layer.Origin, weighValue)
	}
	for _, use := range application.Evidence.Charts {
		for _, defaults := range use.Chart.OwnCredentials() {
			add(defaults.Credentials, defaults.Origin, weighDefault)
		}
	}
	return leaked
}

// isHarmless is true of a match that no use of it can turn into a credential.
func isHarmless(match secret.Match) bool {
	return match.Confidence < secret.Likely && !match.LooksLikeKeyName
}

func weighValue(match secret.Match, use valueUse) secret.Confidence {
	switch {
	case use.asCredential:
		return max(match.Confidence, secret.Likely)
	case use.asReference && !match.ByForm:
		return secret.Possible
	}
	return match.Confidence
}

// weighDefault passes a chart's default that no object takes, such as "changeme" for a feature that is off.
func weighDefault(match secret.Match, use valueUse) secret.Confidence {
	if use.asCredential || match.LooksGenerated() {
		return secret.Likely
	}
	return secret.Possible
}

// valueUse is what an Application's objects do with a value.
type valueUse struct {
	// asCredential means that it is in a Secret, or stands elsewhere as a credential.
	asCredential     bool
	inReportedSecret bool
	// asReference means that it names a Secret or a key.
	asReference bool
}

func useOf(value string, application *deployment.Application, scans *memo.Map[model.Digest, objectScan]) valueUse {
	var use valueUse
	// JSON writes a value as it is, up to the first character that needs an escape.
	unescaped := []byte(value[:strings.IndexAny(value+"\n", "\"\\<>&\t\r\n")])
	holdsValue := func(match secret.Match) bool { return strings.Contains(match.Value, value) }
	for _, resource := range application.Resources {
		if argo.IsSecret(resource.Object) {
			keys, _ := clearKeys(resource.Object)
			entries := argo.SecretData(resource.Object)
			if slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(entries[key].Value, value) }) {
				item := application.Item(resource)
				use.asCredential = true
				use.inReportedSecret = use.inReportedSecret || isInGit(item) && !isGenerated(item)
			}
			continue
		}
		if resource.Kind == "CustomResourceDefinition" || !bytes.Contains(resource.JSON, unescaped) {
			continue
		}
		scan := scans.Get(resource.Digest, func() objectScan { return scanObject(resource.Object) })
		use.asCredential = use.asCredential || slices.ContainsFunc(scan.credentials, holdsValue)
		use.asReference = use.asReference || slices.Contains(scan.references, value)
	}
	return use
}

// objectScan is what an object holds as credentials, and the Secrets and keys that it names.
type objectScan struct {
	credentials []secret.Match
	references  []string
}

func scanObject(object *model.Object) objectScan {
	scan := objectScan{credentials: secret.Credentials(object.Body())}
	manifest.EachLeaf(object.Body(), nil, func(path model.Path, leaf any) {
		if text, isText := leaf.(string); isText && isSecretReference(path) {
			scan.references = append(scan.references, text)
		}
	})
	return scan
}

// isSecretReference reports whether a field names a Secret, a key of one, or an entry of a secret store.
func isSecretReference(path model.Path) bool {
	const reach = 4 // as in secret.items[0].key
	last := strings.ToLower(path[len(path)-1])
	if !strings.HasSuffix(last, "name") && !strings.HasSuffix(last, "key") && !strings.HasSuffix(last, "property") {
		return false
	}
	tail := strings.ToLower(strings.Join(path[max(len(path)-reach, 0):], "."))
	return strings.Contains(tail, "secret") || strings.Contains(tail, "ref.")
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
