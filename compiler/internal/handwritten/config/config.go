// Package config reads .garboard.yaml, which states what garboard cannot tell from a hand-written repository.
package config

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/ruleid"
)

// Config is the content of the file, with each path made a name in its space. The zero value sets nothing.
type Config struct {
	Origin model.Origin `json:"-"`

	Roots       []Root                   `json:"roots"`
	Clusters    string                   `json:"clusters"`
	Kubernetes  kube.Version             `json:"-"`
	HelmVersion model.HelmVersion        `json:"helmVersion"`
	Repos       []string                 `json:"repos"`
	Exclude     []string                 `json:"exclude"`
	Rules       map[ruleid.ID]diag.Level `json:"rules"`
	AllowDelete []string                 `json:"allowDelete"`

	space    *workspace.Space
	excluded gitignore.Matcher
}

// Root is one installation of a chart of Applications, and so one Argo CD.
type Root struct {
	Chart       string   `json:"chart"`
	ValuesFiles []string `json:"valuesFiles"`
	// Values holds the entry's own values, which win over the files.
	Values      model.Layer    `json:"-"`
	ReleaseName string         `json:"releaseName"`
	Namespace   string         `json:"namespace"`
	At          model.Position `json:"-"`
}

// Excludes reports whether a file of the space is to be passed over.
func (c Config) Excludes(name string) bool {
	if c.excluded == nil || name == "" {
		return false
	}
	// Names start at the current folder, which may lie below the file's or beside it.
	folder := filepath.Join(c.space.Root(), path.Dir(c.Origin.File))
	inside, err := filepath.Rel(folder, filepath.Join(c.space.Root(), name))
	steps := strings.Split(filepath.ToSlash(inside), "/")
	return err == nil && steps[0] != ".." && c.excluded.Match(steps, false)
}

func matcherOf(patterns []string) gitignore.Matcher {
	var parsed []gitignore.Pattern
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "./") {
			pattern = pattern[1:]
		}
		parsed = append(parsed, gitignore.ParsePattern(pattern, nil))
	}
	return gitignore.NewMatcher(parsed)
}

// Permissions returns the entries of AllowDelete with their lines.
func (c Config) Permissions() []model.Permission {
	var all []model.Permission
	for i, pattern := range c.AllowDelete {
		all = append(all, model.Permission{Pattern: pattern, At: c.Origin.At("allowDelete", strconv.Itoa(i))})
	}
	return all
}
