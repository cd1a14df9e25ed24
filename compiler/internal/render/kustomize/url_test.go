package kustomize

import "testing"

func TestGitBases(t *testing.T) {
	for written, want := range map[string]gitBase{
		"github.com/o/r":                                {"https://github.com/o/r", ".", ""},
		"https://github.com/o/r/a/b":                    {"https://github.com/o/r", "a/b", ""},
		"https://git.test/g/sub/r//a?ref=v1&timeout=9":  {"https://git.test/g/sub/r", "a", "v1"},
		"git::https://git.test/g/sub/r.git/a?version=2": {"https://git.test/g/sub/r.git", "a", "2"},
		"https://git.test/o/r.git//a/":                  {"https://git.test/o/r.git", "a", ""},
		"https://git.test/o/p/_git/r/a":                 {"https://git.test/o/p/_git/r", "a", ""},
		"ssh://git@git.test:2222/o/r.git/a":             {"ssh://git@git.test:2222/o/r.git", "a", ""},
		"ssh://git@github.com:o/r/a":                    {"git@github.com:o/r", "a", ""},
		"git@git.test/o/r.github.io//a?ref=x/y":         {"git@git.test:o/r.github.io", "a", "x/y"},
	} {
		if got, ok := parseGitBase(written); got != want || !ok || isWebURL(written) && !isRepositoryURL(written) {
			t.Errorf("%s: got %v, want %v", written, got, want)
		}
	}
	for _, file := range []string{
		"https://github.com/o/r/releases/download/v1/install.yaml",
		"https://github.com/o/r/releases/latest/download/install",
		"https://files.test/install", "https://gitlab.com/api/v4/projects/1/repository/files/a.yaml/raw?ref=main",
	} {
		if isRepositoryURL(file) {
			t.Errorf("%s is taken for a repository", file)
		}
	}
}
