package compiler_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

// ruleCase is an archive in testdata/rules, clusters, inputs or repos. Its header, which testdata/README.md
// explains, says which command to run and what it is about. Its file "want" holds the findings, word for word.
// UPDATE=1 rewrites that file but not the header, so it cannot change what a case is about.
type ruleCase struct {
	path    string
	archive *txtar.Archive
	header  map[string]string
	rules   []string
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
	c := ruleCase{
		path:    name,
		archive: archive,
		header:  header,
		rules:   strings.Fields(strings.TrimPrefix(strings.TrimPrefix(header["want"], "none"), "no-error")),
		files:   map[string]string{},
	}
	if n := len(archive.Files); n == 0 || archive.Files[n-1].Name != "want" {
		t.Fatalf("the last file of %s must be named want", name)
	}
	for _, file := range archive.Files[:len(archive.Files)-1] {
		c.files[file.Name] = string(file.Data)
		c.remote = c.remote || bytes.Contains(file.Data, []byte("\t\trepo: "))
	}
	return c
}

// checkRules compares the findings with the case's header.
func (c ruleCase) checkRules(t *testing.T, result *compiler.Result) {
	t.Helper()
	for i, rule := range c.rules {
		first := slices.IndexFunc(result.Diagnostics, func(d model.Diagnostic) bool { return d.Rule == rule })
		if first < 0 {
			t.Errorf("%s is not reported", rule)
		} else if i == 0 {
			c.checkFirst(t, result.Diagnostics[first])
		}
	}
	if secret := c.header["hides"]; secret != "" && strings.Contains(asText(result), secret) {
		t.Errorf("%s is printed", secret)
	}
	hasRendered := func(file model.File) bool { return bytes.Contains(file.Data, []byte(c.header["rendered"])) }
	if c.header["rendered"] != "" && !slices.ContainsFunc(result.Files, hasRendered) {
		t.Errorf("no file holds %s", c.header["rendered"])
	}
	if most, err := strconv.Atoi(c.header["most"]); err == nil && len(result.Diagnostics) > most {
		t.Errorf("there are %d findings, want at most %d", len(result.Diagnostics), most)
	}
	allowsNoWarning := len(c.rules) == 0 && c.header["want"] != "no-error"
	for _, d := range result.Diagnostics {
		if !slices.Contains(c.rules, d.Rule) && (d.Severity == model.Error || allowsNoWarning) {
			t.Errorf("%s is reported", d.Rule)
		}
		if _, isUsers := c.files[d.File]; !isUsers || d.Line == 0 {
			t.Errorf("%s is at %q, which is no line of the user's", d.Rule, d.Position)
		}
	}
}

// checkFirst compares the first finding of the first wanted rule with the case's header.
func (c ruleCase) checkFirst(t *testing.T, d model.Diagnostic) {
	t.Helper()
	if want := c.header["at"]; want != "" && d.File != want {
		t.Errorf("%s is reported in %s, want %s", d.Rule, d.File, want)
	}
	if want := c.header["object"]; want != "" && d.Object != want {
		t.Errorf("%s is reported on %s, want %s", d.Rule, d.Object, want)
	}
	if want := c.header["says"]; !strings.Contains(d.Message+"\n"+d.Hint, want) {
		t.Errorf("%s does not say %s", d.Rule, want)
	}
}

// checkText compares the findings with the case's file "want".
func (c ruleCase) checkText(t *testing.T, result *compiler.Result) {
	t.Helper()
	got := asText(result)
	if c.remote {
		// Hints and notes can quote the chart, which is not ours to commit.
		got = ""
		for _, d := range result.Diagnostics {
			got += fmt.Sprintf("%s: %s[%s]: %s\n", d.Position, d.Severity, d.Rule, d.Message)
		}
	}

	want := &c.archive.Files[len(c.archive.Files)-1]
	if os.Getenv("UPDATE") != "" {
		want.Data = []byte(got)
		testenv.Write(t, c.path, string(txtar.Format(c.archive)))
	}
	if diff := cmp.Diff(string(want.Data), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// eachRuleCase runs the cases that have a command. lint gets options with the case's folder.
func eachRuleCase(t *testing.T, command string, lint func(*testing.T, compiler.Options) *compiler.Result) {
	var names []string
	for _, folder := range []string{"rules", "clusters", "inputs", "repos"} {
		found, _ := filepath.Glob("testdata/" + folder + "/*.txtar")
		names = append(names, found...)
	}
	for _, name := range names {
		c := readRuleCase(t, name)
		if c.header["run"] != command {
			continue
		}
		t.Run(strings.TrimSuffix(strings.TrimPrefix(name, "testdata/"), ".txtar"), func(t *testing.T) {
			t.Parallel()
			options := compiler.Options{Dir: testenv.WriteFiles(t, c.files), Offline: true}
			if c.remote {
				options.Mirror = testenv.Shared(t, "mirror")
			}
			result := lint(t, options)
			c.checkRules(t, result)
			c.checkText(t, result)
		})
	}
}

func TestFleetRuleCases(t *testing.T) { eachRuleCase(t, "lint", compileDir) }

func TestHandWrittenRuleCases(t *testing.T) {
	eachRuleCase(t, "lint .", func(t *testing.T, options compiler.Options) *compiler.Result {
		return lintWith(t, compiler.LintOptions{Options: options})
	})
}
