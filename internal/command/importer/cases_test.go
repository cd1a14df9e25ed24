package importer_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/importer"
	"github.com/garboard/garboard/internal/testenv"
)

// imported is what came of one case.
type imported struct {
	source string
	report *importer.Report
	result *compiler.Result
	// written is the text of all that import wrote, and rendered that of the compiled tree.
	written, rendered string
}

// TestCases imports the folder src of each archive in testdata, and checks each line of its header.
func TestCases(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("there are no cases", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			got := importCase(t, archive)
			for line := range strings.Lines(string(archive.Comment)) {
				header, want, _ := strings.Cut(strings.TrimSpace(line), ": ")
				if !got.meets(t, header, want) {
					t.Errorf("not so: %s", line)
				}
			}
			if t.Failed() {
				t.Log(got.report.Text(), got.written)
			}
		})
	}
}

func importCase(t *testing.T, archive *txtar.Archive) imported {
	t.Helper()
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	got := imported{source: filepath.Join(testenv.WriteFiles(t, files), "src")}
	options := compiler.Options{Dir: t.TempDir(), Offline: true}

	var err error
	got.report, err = importer.Import(t.Context(), importer.Options{LintOptions: compiler.LintOptions{
		Options:    options,
		Paths:      []string{got.source},
		Repos:      []string{"https://git.example.com/acme/gitops.git"},
		Kubernetes: "1.32",
	}})
	if err != nil {
		t.Fatal(err, got.report)
	}
	for _, name := range got.report.Files {
		data, err := fs.ReadFile(os.DirFS(options.Dir), name)
		if err != nil {
			t.Fatal(err)
		}
		if name != "garboard_schema.cue" {
			got.written += "\n-- " + name + " --\n" + string(data)
		}
	}
	got.result = compile(t, options)
	for _, file := range got.result.Files {
		got.rendered += file.Path + "\n" + string(file.Data)
	}
	return got
}

func (got imported) meets(t *testing.T, header, want string) bool {
	t.Helper()
	switch header {
	case "about", "run":
		return true
	case "want":
		return want == fmt.Sprintf("converted %d of %d", got.report.Exact, got.report.Applications) &&
			got.report.Converted == got.report.Exact && len(got.report.Differences) == 0
	case "rendered":
		return strings.Contains(got.rendered, want)
	case "absent":
		return !strings.Contains(got.rendered, want)
	case "addons":
		return want == strconv.Itoa(len(got.result.Clusters[0].Addons))
	case "once":
		return strings.Count(got.written, want) == 1
	case "writes":
		return strings.Contains(strings.Join(strings.Fields(got.written), " "), want)
	case "says":
		return strings.Contains(got.report.Text(), want)
	case "hides":
		return !strings.Contains(got.report.Text()+got.written+got.rendered, want)
	case "copies":
		original, err := os.ReadFile(filepath.Join(got.source, want))
		return err == nil && strings.Contains(got.written, filepath.Base(want)+" --\n"+string(original))
	}
	t.Fatalf("%q is no header", header)
	return false
}
