package importer

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/shell"
)

// repoint returns a patch for each Application that would keep fields of its old source or destination
// when the fleet takes it over. The patch sets the new ones too: an old chart without
// its values, for even a moment, would be synced.
func (c *conversion) repoint(instance string) []string {
	var steps []string
	for _, p := range c.active() {
		if p.Hub != instance || p.compiled == nil || p.replaces != nil || hasLastApplied(p.Application) {
			continue
		}
		patch, err := jsonpatch.CreateMergePatch(targetOf(p.Object), targetOf(p.compiled.Object))
		if err != nil || !removesField(patch) {
			continue
		}
		steps = append(steps, fmt.Sprintf("%s patch %s --type=merge --patch=%s",
			c.kubectlFor(p.Application, p.Object), nameForKubectl(p.Object), shell.Quote(string(patch))))
	}
	return steps
}

// hasLastApplied reports whether a parent applies an Application client-side,
// which records its fields so that the next apply can remove them.
func hasLastApplied(application *model.Application) bool {
	if application.Parent == nil || application.Set != nil {
		return false
	}
	options := slices.Concat(argo.SyncOptions(application.Parent.Object), argo.ObjectOptions(application.Object))
	return !slices.Contains(options, "ServerSideApply=true") && !slices.Contains(options, "Replace=true")
}

// targetOf returns, as JSON, the part of an Application that says what it deploys where.
func targetOf(application *model.Object) []byte {
	spec := map[string]any{}
	for _, field := range []string{"source", "sources", "sourceHydrator", "destination"} {
		if value := manifest.Get(application.Body(), "spec", field); value != nil {
			spec[field] = value
		}
	}
	text, _ := json.Marshal(map[string]any{"spec": spec})
	return text
}

func removesField(patch []byte) bool {
	var body map[string]any
	_ = json.Unmarshal(patch, &body)
	return !reflect.DeepEqual(body, manifest.WithoutNulls(body))
}
