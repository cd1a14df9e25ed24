package compiler_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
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
					got = append(got, decodeAsClient(t, file.Data)...)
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

// decodeAsClient reads a stream with client-go's decoder, not with garboard's own.
func decodeAsClient(t *testing.T, data []byte) []any {
	t.Helper()
	var objects []any
	for decoder := k8syaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096); ; {
		var raw json.RawMessage
		var object any
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}
		if kjson.UnmarshalCaseSensitivePreserveInts(raw, &object) == nil && object != nil {
			objects = append(objects, object)
		}
	}
}

func sortedObjects(objects []any) []any {
	return slices.SortedFunc(slices.Values(objects), func(a, b any) int {
		x, _ := json.Marshal(a)
		y, _ := json.Marshal(b)
		return bytes.Compare(x, y)
	})
}

type ruleCase struct {
	run, at string
	want    []string
	files   map[string]string
	// remote is set when the case names a real chart.
	remote bool
}

func readRuleCase(t *testing.T, name string) ruleCase {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	header := map[string]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(line, ":")
		header[key] = strings.TrimSpace(value)
	}
	c := ruleCase{run: header["run"], at: header["at"], want: strings.Fields(strings.TrimPrefix(header["want"], "none")), files: map[string]string{}}
	for _, file := range archive.Files {
		c.files[file.Name] = string(file.Data)
		c.remote = c.remote || bytes.Contains(file.Data, []byte("\t\trepo: "))
	}
	return c
}

func (c ruleCase) check(t *testing.T, result *compiler.Result) {
	t.Helper()
	for i, rule := range c.want {
		first := slices.IndexFunc(result.Diagnostics, func(d model.Diagnostic) bool { return d.Rule == rule })
		if first < 0 {
			t.Errorf("%s is not reported", rule)
		} else if file := result.Diagnostics[first].File; i == 0 && c.at != "" && file != c.at {
			t.Errorf("%s is reported in %s, want %s", rule, file, c.at)
		}
	}
	for _, d := range result.Diagnostics {
		if !slices.Contains(c.want, d.Rule) && (d.Severity == model.Error || len(c.want) == 0) {
			t.Errorf("%s is reported", d.Rule)
		}
		if _, isUsers := c.files[d.File]; !isUsers || d.Line == 0 {
			t.Errorf("%s is at %q, which is no line of the user's", d.Rule, d.Position)
		}
	}
	t.Log("\n" + asText(result))
}

// eachRuleCase runs the cases that have a command. lint gets options with the case's folder.
func eachRuleCase(t *testing.T, command string, lint func(*testing.T, compiler.Options) *compiler.Result) {
	names, _ := filepath.Glob("testdata/rules/*.txtar")
	for _, name := range names {
		c := readRuleCase(t, name)
		if c.run != command {
			continue
		}
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			options := compiler.Options{Dir: testenv.WriteFiles(t, c.files), Offline: true}
			if c.remote {
				options.Mirror = testenv.Shared(t, "mirror")
			}
			c.check(t, lint(t, options))
		})
	}
}

func TestFleetRuleCases(t *testing.T) { eachRuleCase(t, "lint", compileDir) }
