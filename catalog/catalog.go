// Package catalog holds the addons that `garboard add` copies and the presets
// that `garboard init` writes.
package catalog

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed addons presets
var files embed.FS

// Addon is one file of the catalog, and what it asks of a fleet.
type Addon struct {
	Name string
	// Needs names the addons that must be on wherever this one is.
	Needs []string
	// Vars are those that it requires with its default params.
	Vars []Var
	// Repo, Namespaces and ClusterKinds are the rights that its project must give.
	// A kind is "Kind" or "group/Kind".
	Repo                     string
	Namespaces, ClusterKinds []string
}

// Var is a cluster's var, with a placeholder that has the right form.
type Var struct{ Name, Example string }

// Path returns the addon's place in a fleet.
func (a Addon) Path() string { return "addons/" + a.Name + ".cue" }

// Source returns the addon's file.
func (a Addon) Source() string { return read(a.Path()) }

// Summary returns the comment with which the file begins.
func (a Addon) Summary() string {
	first, _, _ := strings.Cut(a.Source(), "\n")
	return strings.TrimPrefix(first, "// ")
}

// Find returns the addon of a name.
func Find(name string) (Addon, bool) {
	all := Addons()
	i := slices.IndexFunc(all, func(each Addon) bool { return each.Name == name })
	if i < 0 {
		return Addon{}, false
	}
	return all[i], true
}

// Names returns the names of the addons, sorted.
func Names() []string {
	var names []string
	for _, addon := range Addons() {
		names = append(names, addon.Name)
	}
	return names
}

// PlaceholderRepo is the value of fleet.repo in a preset.
const PlaceholderRepo = "https://git.example.com/acme/fleet.git"

// Presets returns the names of the presets. The first is the default.
func Presets() []string { return []string{"lab", "eks"} }

// notInEKS lists the addons that the EKS preset leaves out.
var notInEKS = []string{"argocd-kustomize", "aws-node-termination-handler", "ingress-nginx", "kube-prometheus-stack"}

// Preset returns a preset's files by slash path, with the addons that it takes from the catalog.
func Preset(name string) map[string]string {
	content := map[string]string{}
	top := "presets/" + name + "/"
	for _, pattern := range []string{"*.cue", "*/*"} {
		paths, _ := fs.Glob(files, top+pattern)
		for _, path := range paths {
			content[strings.TrimPrefix(path, top)] = read(path)
		}
	}
	if name == "eks" {
		for _, addon := range Addons() {
			if !slices.Contains(notInEKS, addon.Name) {
				content[addon.Path()] = addon.Source()
			}
		}
	}
	return content
}

func read(path string) string {
	text, _ := files.ReadFile(path)
	return string(text)
}
