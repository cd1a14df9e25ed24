package compiler_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/testenv"
)

// TestMessages compares whole messages. Each archive holds fleets, one a folder,
// each with the findings that it must give in "want". A fleet without a
// fleet.cue gets openFleet. UPDATE=1 rewrites the findings.
func TestMessages(t *testing.T) {
	names, _ := filepath.Glob("testdata/messages/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			for i, file := range archive.Files {
				folder, isWant := strings.CutSuffix(file.Name, "/want")
				if !isWant {
					continue
				}
				files := map[string]string{"fleet.cue": openFleet}
				for _, input := range archive.Files {
					if path, ok := strings.CutPrefix(input.Name, folder+"/"); ok && path != "want" {
						files[path] = string(input.Data)
					}
				}
				got := asText(compileDir(t, compiler.Options{Dir: testenv.WriteFiles(t, files)}))
				if diff := cmp.Diff(string(file.Data), got); diff != "" && os.Getenv("UPDATE") == "" {
					t.Errorf("%s:\n%s", folder, diff)
				}
				if strings.Contains(got, "hunter2") {
					t.Errorf("%s prints a secret:\n%s", folder, got)
				}
				archive.Files[i].Data = []byte(got)
			}
			if os.Getenv("UPDATE") != "" {
				testenv.Write(t, name, string(txtar.Format(archive)))
			}
		})
	}
}
