package compiler_test

import (
	"testing"

	"github.com/garboard/garboard/compiler"
)

func lintWith(t *testing.T, options compiler.LintOptions) *compiler.Result {
	t.Helper()
	if options.Offline = true; options.Paths == nil {
		options.Paths = []string{"."}
	}
	result, err := compiler.Lint(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestHandWrittenRuleCases(t *testing.T) {
	eachRuleCase(t, "lint .", func(t *testing.T, options compiler.Options) *compiler.Result {
		return lintWith(t, compiler.LintOptions{Options: options})
	})
}
