package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// The library compares each object with every other at several steps, so its time is quadratic. But most steps
// change an object only by way of the objects that it names. A large build with no other steps is thus run in
// batches, each with the objects that it names, and takes linear time.

// batchSize is where the library's work on pairs of objects overtakes that on setting a build up.
const batchSize = 50

// buildInBatches returns what one build would. It gives up on a tree that it cannot divide, and on any error.
func (t tree) buildInBatches(root string) (documents []built, ok bool) {
	if t.countDocuments() < 4*batchSize {
		return nil, false
	}
	kustomizations := t.kustomizations()
	links, ok := t.readLinks(kustomizations)
	if !ok {
		return nil, false
	}

	// Each batch pays for every kustomization again.
	batches := slices.Collect(slices.Chunk(links.documents, max(batchSize, len(kustomizations))))
	inputs := make([][]*linkedDocument, len(batches))
	pairs := 0
	for i, batch := range batches {
		inputs[i] = links.neededFor(batch)
		pairs += len(inputs[i]) * len(inputs[i])
	}
	if pairs > len(links.documents)*len(links.documents)/2 {
		return nil, false
	}

	var generated []built
	for i, batch := range batches {
		output, err := links.treeOf(inputs[i], kustomizations).runLibrary(root, flattened)
		var unmarked []built
		for _, document := range output {
			if document.Mark == 0 {
				unmarked = append(unmarked, document)
			} else if slices.ContainsFunc(batch, func(own *linkedDocument) bool { return own.mark == document.Mark }) {
				documents = append(documents, document)
			}
		}
		// Every batch generates the same objects. Any other without a mark has lost it.
		isSame := func(a, b built) bool { return slices.Equal(a.JSON, b.JSON) }
		if err != nil || i > 0 && !slices.EqualFunc(generated, unmarked, isSame) {
			return nil, false
		}
		generated = unmarked
	}
	return inLibraryOrder(append(documents, generated...))
}

// treeOf returns the tree with only some of its documents.
func (l *links) treeOf(documents []*linkedDocument, kustomizations map[string]*types.Kustomization) tree {
	files := maps.Clone(l.otherFiles)
	for _, document := range documents {
		files[document.file] = slices.Concat(files[document.file], []byte("---\n"), document.text)
	}
	for dir, whole := range kustomizations {
		k := *whole
		k.Resources = slices.DeleteFunc(slices.Clone(k.Resources), func(entry string) bool {
			name := path.Join(dir, entry)
			return kustomizations[name] == nil && files[name] == nil
		})
		_ = files.writeKustomization(dir, &k) // it was decoded from JSON
	}
	return files
}

// inLibraryOrder sorts objects as the library does by default. It fails if two have one identity.
func inLibraryOrder(documents []built) (_ []built, ok bool) {
	type identified struct {
		built
		gvk  resid.Gvk
		rest string
	}
	objects := make([]identified, len(documents))
	seen := map[resid.ResId]bool{}
	for i, document := range documents {
		var header struct {
			APIVersion, Kind string
			Metadata         struct{ Name, Namespace string }
		}
		err := json.Unmarshal(document.JSON, &header)
		group, version := resid.ParseGroupVersion(header.APIVersion)
		gvk := resid.Gvk{Group: group, Version: version, Kind: header.Kind}
		name, namespace := header.Metadata.Name, header.Metadata.Namespace
		id := resid.NewResIdWithNamespace(gvk, name, cmp.Or(namespace, resid.DefaultNamespace))
		// The library has a rule of its own for other kinds that are named Namespace.
		if err != nil || seen[id] || gvk.Kind == "Namespace" && group != "" {
			return nil, false
		}
		seen[id] = true
		objects[i] = identified{document, gvk, cmp.Or(namespace, "~X") + "|" + name}
	}

	slices.SortFunc(objects, func(a, b identified) int {
		switch {
		case a.gvk == b.gvk:
			return cmp.Compare(a.rest, b.rest)
		case a.gvk.IsLessThan(b.gvk):
			return -1
		}
		return 1
	})
	for i, object := range objects {
		documents[i] = object.built
	}
	return documents, true
}
