package rules

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// A Secret that a chart generates is one fault, however many of its keys are random,
// and it has one remedy: an ExternalSecret that makes a Secret of the same name.

// driftsOf returns the drifts that change an object.
func driftsOf(item deployment.Item) []render.Drift {
	if item.Application == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(item.Application.Evidence.Drifts), func(drift render.Drift) bool {
		return drift.Resource.Digest != item.Digest && len(drift.PathsIn(item.Object)) == 0
	})
}

// randomKeys returns the keys of a Secret's data that a drift makes random.
func randomKeys(drift render.Drift, object *model.Object) (keys []string) {
	if drift.Cause != engine.Randomness || !argo.IsSecret(object) {
		return nil
	}
	for _, path := range drift.PathsIn(object) {
		if len(path) == 2 && (path[0] == "data" || path[0] == "stringData") {
			keys = append(keys, path[1])
		}
	}
	return keys
}

// isGenerated reports whether an object is a Secret with random data.
func isGenerated(item deployment.Item) bool { return len(generatorsOf(item)) > 0 }

func generatorsOf(item deployment.Item) []render.Drift {
	return slices.DeleteFunc(driftsOf(item), func(drift render.Drift) bool {
		return randomKeys(drift, item.Object) == nil
	})
}

// describeGenerated takes a Secret for which isGenerated holds.
func describeGenerated(p clusterPass, item deployment.Item) finding {
	generators := generatorsOf(item)
	var keys, functions []string
	for _, drift := range generators {
		keys = append(keys, randomKeys(drift, item.Object)...)
		functions = append(functions, drift.Function)
	}
	f := atCall(generators[0], sayf("the chart generates %s: every render changes %s, through %s",
		item, sortedList(keys), sortedList(functions)))

	checksums, isReplaceable := checksumsOf(generators)
	allKeys := sortedList(slices.Collect(maps.Keys(argo.SecretData(item.Object))))
	switch {
	case !isReplaceable:
		f.hint = driftHint(generators[0])
	case item.IsCommitted():
		f.hint = replacementHint(p, item, allKeys, checksums)
	default:
		f.hint = "point the chart at an existing Secret, and let an ExternalSecret fill that with " + allKeys
	}
	return f
}

func sortedList(names []string) string {
	return strings.Join(lists.SortedSet(names), ", ")
}

// checksumsOf returns the patches that remove the annotations in which other objects keep a hash of random data.
// isAll is false if the data gets anywhere else but into Secrets, as a CA does into a webhook.
func checksumsOf(drifts []render.Drift) (patches []string, isAll bool) {
	for _, drift := range drifts {
		for _, change := range drift.Changes {
			if randomKeys(drift, change.Resource.Object) != nil {
				continue
			}
			for _, path := range change.Paths {
				if len(path) < 2 || path[len(path)-2] != "annotations" {
					return nil, false
				}
				// A null deletes a field, and may do so twice if two Secrets share a checksum.
				patch := "null"
				for _, step := range slices.Backward(path) {
					patch = model.Path{step}.String() + ": " + patch
				}
				patches = append(patches, patchFor(change.Resource.Object, patch))
			}
		}
	}
	return lists.SortedSet(patches), true
}

func patchFor(object *model.Object, patch string) string {
	return fmt.Sprintf("{target: {kind: %q, name: %q}, patch: {%s}}", object.Kind, regexp.QuoteMeta(object.Name), patch)
}

// replacementHint gives the text that puts an ExternalSecret in a Secret's place.
func replacementHint(p clusterPass, item deployment.Item, keys string, checksums []string) string {
	store, hasStore := secretStoreFor(p, item)
	steps := fmt.Sprintf("store %s as %q in %s", keys, item.Name, store)
	if !hasStore {
		steps = "run `garboard add external-secrets`, " + steps
	}
	patches := append([]string{patchFor(item.Object, `$patch: "delete"`)}, checksums...)
	return fmt.Sprintf(
		"put an ExternalSecret in its place: %s, and give the addon  patches: [%s]  and  resources: %q: %s",
		steps, strings.Join(patches, ", "), item.Name, externalSecretFor(item, store))
}

// secretStoreFor returns a store that an object's namespace can use, or else the one that the catalog would add.
func secretStoreFor(p clusterPass, item deployment.Item) (store *model.Object, exists bool) {
	for each := range p.Deployed() {
		isNear := each.Kind == "SecretStore" && each.LiveNamespace() == item.LiveNamespace()
		if each.Group() == "external-secrets.io" && (isNear || each.Kind == "ClusterSecretStore") {
			return each.Object, true
		}
	}
	return &model.Object{APIVersion: "external-secrets.io/v1", Kind: "ClusterSecretStore", Name: "aws"}, false
}

func externalSecretFor(item deployment.Item, store *model.Object) string {
	metadata := fmt.Sprintf("name: %q, namespace: %q", item.Name, item.LiveNamespace())
	spec := fmt.Sprintf("secretStoreRef: {kind: %q, name: %q}, dataFrom: [{extract: key: %q}]",
		store.Kind, store.Name, item.Name)
	if secretType := cmp.Or(manifest.String(item.Body(), "type"), "Opaque"); secretType != "Opaque" {
		spec += fmt.Sprintf(", target: template: type: %q", secretType)
	}
	return fmt.Sprintf(`{apiVersion: %q, kind: "ExternalSecret", metadata: {%s}, spec: {%s}}`,
		store.APIVersion, metadata, spec)
}
