// Package setup holds the files that put garboard into a fleet's hooks and CI.
package setup

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed pre-commit-config.yaml gitlab-ci.yml github
var files embed.FS

// Each function takes the tag or commit of garboard to use, and returns content
// by its slash path from the top of the fleet's repository.

// PreCommit returns the configuration for pre-commit.
func PreCommit(ref string) map[string]string { return pinned("pre-commit-config.yaml", ".", ref) }

// GitHub returns the workflows that gate, comment and roll out.
func GitHub(ref string) map[string]string { return pinned("github/*", ".github/workflows/", ref) }

// GitLab returns a pipeline that gates, diffs and rolls out.
func GitLab(ref string) map[string]string { return pinned("gitlab-ci.yml", ".", ref) }

func pinned(pattern, prefix, ref string) map[string]string {
	pin := strings.NewReplacer("garboard@main", "garboard@"+ref, "rev: main", "rev: "+ref)
	names, _ := fs.Glob(files, pattern)
	content := map[string]string{}
	for _, name := range names {
		text, _ := files.ReadFile(name)
		content[prefix+path.Base(name)] = pin.Replace(string(text))
	}
	return content
}
