package compiler_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/testenv"
)

func TestRenderCases(t *testing.T) {
	dirs, _ := filepath.Glob("testdata/render/*")
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var got []any
			lowerCase := map[string]bool{}
			for _, file := range mustCompile(t, compiler.Options{Dir: dir}).Files {
				if path.Dir(file.Path) == "clusters/one/addons/demo" && path.Base(file.Path) != "kustomization.yaml" {
					got = append(got, testenv.DecodeAsClient(t, file.Data)...)
					lowerCase[strings.ToLower(file.Path)] = true
				}
			}
			data, err := os.ReadFile(filepath.Join(dir, "want.json"))
			var want []any
			if err != nil || kjson.UnmarshalCaseSensitivePreserveInts(data, &want) != nil {
				t.Fatal("want.json cannot be read", err)
			}
			if diff := cmp.Diff(sortedObjects(want), sortedObjects(got)); diff != "" {
				t.Error(diff)
			}
			if len(lowerCase) != len(want) {
				t.Errorf("%d objects have %d distinct file names", len(want), len(lowerCase))
			}
		})
	}
}

func sortedObjects(objects []any) []any {
	return slices.SortedFunc(slices.Values(objects), func(a, b any) int {
		x, _ := json.Marshal(a)
		y, _ := json.Marshal(b)
		return bytes.Compare(x, y)
	})
}
