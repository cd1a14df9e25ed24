package validate

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

func TestArgoSchemasEqualTheRealCRDs(t *testing.T) {
	const folder = "mirror/raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/crds"
	for _, kind := range []string{"Application", "AppProject", "ApplicationSet"} {
		text, err := os.ReadFile(testenv.Shared(t, folder, strings.ToLower(kind)+"-crd.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		published, err := json.Marshal(manifest.Get(parse(t, text)[0].Body(), "spec", "versions", "0", "schema"))
		if err != nil {
			t.Fatal(err)
		}
		want := decodeSchema(published)
		want.Properties["status"] = anyObject()
		got := argoSchema("argoproj.io/v1alpha1", kind)

		// These do not change what is accepted: the CRDs use anyOf only to spell out "integer or string",
		// and all their lists and maps are atomic.
		ignored := cmpopts.IgnoreFields(schema{}, "Description", "Format", "AnyOf", "XListType", "XMapType")
		if diff := cmp.Diff(want, got, ignored, cmpopts.SortSlices(strings.Compare)); diff != "" {
			t.Errorf("%s:\n%s", kind, diff)
		}
	}
}
