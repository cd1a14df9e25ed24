package kustomize

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/garboard/garboard/internal/manifest"
)

// links says which documents of a tree can make a difference to which. Any scalar counts as a possible name.
type links struct {
	documents []*linkedDocument
	// named has each document under its name. It also has a sample of them under their namespace,
	// since the library reads a reference's namespace in one way if any object had it, and else in another.
	named map[string][]*linkedDocument
	// common holds the scalars of the kustomizations and patches, which may reach any object.
	common             []string
	prefixes, suffixes []string
	setsNamespace      bool
	// otherFiles are those that hold no resources.
	otherFiles tree
}

type linkedDocument struct {
	file    string
	text    []byte
	mark    int
	scalars []string
}

// sampleKey groups the documents whose namespace is the same both before and after a build.
type sampleKey struct {
	dir, apiVersion, kind, namespace, isFromChart string
}

// changesIdentity matches the patches that may delete, rename or move an object, or give it an earlier name.
var changesIdentity = regexp.MustCompile(
	`\$patch|previousNames|/(apiVersion|kind|metadata|metadata/name|metadata/namespace)["']?\s*([,}\n#]|$)`)

// unusualMarker matches the lines at which the library may split a file otherwise than garboard does.
var unusualMarker = regexp.MustCompile(`(?m)^(\.\.\.|%|---[ \t]*[^\s#])`)

// countDocuments is a quick estimate.
func (t tree) countDocuments() int {
	count := 0
	for _, data := range t {
		count += bytes.Count(data, []byte(markField))
	}
	return count
}

// readLinks fails if an object may depend on one that it does not name.
func (t tree) readLinks(kustomizations map[string]*types.Kustomization) (_ *links, ok bool) {
	l := &links{named: map[string][]*linkedDocument{}, otherFiles: maps.Clone(t)}
	for dir, k := range kustomizations {
		if !l.addKustomization(t, dir, k) {
			return nil, false
		}
	}
	samples := map[sampleKey]bool{}
	for _, dir := range slices.Sorted(maps.Keys(kustomizations)) {
		for _, entry := range kustomizations[dir].Resources {
			file := path.Join(dir, entry)
			delete(l.otherFiles, file)
			if unusualMarker.Match(t[file]) {
				return nil, false
			}
			for _, document := range manifest.Split(t[file]) {
				if !l.addDocument(file, document.Text, samples) {
					return nil, false
				}
			}
		}
	}
	return l, true
}

//nolint:staticcheck // kustomizations still use the deprecated fields
func (l *links) addKustomization(t tree, dir string, k *types.Kustomization) (ok bool) {
	others := len(k.Vars) + len(k.Replacements) + len(k.Generators) + len(k.Transformers) + len(k.Validators) +
		len(k.Configurations) + len(k.Crds) + len(k.OpenAPI) + len(k.BuildMetadata)
	if others > 0 || k.SortOptions != nil {
		return false
	}
	l.setsNamespace = l.setsNamespace || k.Namespace != ""
	if k.NamePrefix != "" {
		l.prefixes = append(l.prefixes, k.NamePrefix)
	}
	if k.NameSuffix != "" {
		l.suffixes = append(l.suffixes, k.NameSuffix)
	}

	texts := [][]byte{t[path.Join(dir, kustomizationFile)]}
	for _, file := range k.PatchesStrategicMerge {
		texts = append(texts, t[path.Join(dir, string(file))])
	}
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		if patch.Options != nil && (patch.Options.AllowNameChange || patch.Options.AllowKindChange) {
			return false
		}
		texts = append(texts, []byte(patch.Patch), t[path.Join(dir, patch.Path)])
	}
	for _, text := range texts {
		for _, document := range manifest.Split(text) {
			node, err := yaml.Parse(string(document.Text))
			if err != nil || changesIdentity.Match(document.Text) || !addScalars(&l.common, node.YNode()) {
				return false
			}
		}
	}
	return true
}

func (l *links) addDocument(file string, text []byte, samples map[sampleKey]bool) (ok bool) {
	document := &linkedDocument{file: file, text: text}
	node, err := yaml.Parse(string(text))
	if err != nil || !addScalars(&document.scalars, node.YNode()) || bytes.Contains(text, []byte("previousNames")) {
		return false
	}
	mark, _ := node.Pipe(yaml.Get(markField))
	document.mark, _ = strconv.Atoi(yaml.GetValue(mark))
	if document.mark == 0 || strings.HasSuffix(node.GetKind(), "List") {
		return false
	}
	l.documents = append(l.documents, document)
	l.named[node.GetName()] = append(l.named[node.GetName()], document)

	namespace := cmp.Or(node.GetNamespace(), resid.DefaultNamespace)
	isFromChart := node.GetAnnotations()[konfig.HelmGeneratedAnnotation]
	key := sampleKey{path.Dir(file), node.GetApiVersion(), node.GetKind(), namespace, isFromChart}
	if !samples[key] {
		samples[key] = true
		l.named[namespace] = append(l.named[namespace], document)
	}
	// Setting the namespace renames a Namespace, which may then clash with another.
	if node.GetKind() == "Namespace" && l.setsNamespace {
		l.common = append(l.common, node.GetName())
	}
	return true
}

// addScalars fails on an alias, behind which a name could hide.
func addScalars(scalars *[]string, node *yaml.Node) (ok bool) {
	if node.Kind == yaml.ScalarNode {
		*scalars = append(*scalars, node.Value)
	}
	fails := func(child *yaml.Node) bool { return !addScalars(scalars, child) }
	return node.Kind != yaml.AliasNode && !slices.ContainsFunc(node.Content, fails)
}

// neededFor returns some documents and those that they may name, in the order in which they are written.
func (l *links) neededFor(batch []*linkedDocument) []*linkedDocument {
	needed := slices.Clone(batch)
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		needed = append(needed, l.named[name]...)
		// An overlay may use the name that an object has been given in a base.
		for _, prefix := range l.prefixes {
			visit(strings.TrimPrefix(name, prefix))
		}
		for _, suffix := range l.suffixes {
			visit(strings.TrimSuffix(name, suffix))
		}
	}
	for _, name := range l.common {
		visit(name)
	}
	for _, document := range batch {
		for _, name := range document.scalars {
			visit(name)
		}
	}
	slices.SortFunc(needed, func(a, b *linkedDocument) int { return a.mark - b.mark })
	return slices.Compact(needed)
}
