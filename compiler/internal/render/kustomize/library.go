package kustomize

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

const kustomizationFile = "kustomization.yaml"

// libraryLock guards the library's OpenAPI schema, which is global to the process.
var libraryLock sync.Mutex

// tree is all that a build reads: files by their absolute names.
type tree map[string][]byte

// built is one object that a build made.
type built struct {
	JSON []byte
	// Mark is the value that markField had; 0 if it had none.
	Mark int
}

func (t tree) key() model.Digest {
	var parts []any
	for _, name := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, name, t[name])
	}
	return memo.Key(parts...)
}

// build returns what the library makes of the kustomization in the folder root.
func (t tree) build(root string) ([]built, error) {
	if documents, ok := t.buildInBatches(root); ok {
		return documents, nil
	}
	documents, err := t.runLibrary(root, flattened)
	// An error is traced by the folders that it names. One about a missing object never arises in a flattened base.
	if err != nil && !lacksObject.MatchString(err.Error()) {
		return t.runLibrary(root, asWritten)
	}
	return documents, err
}

// layout says whether the library gets every base as a kustomization of its own.
type layout int

const (
	asWritten layout = iota
	flattened
)

func (t tree) runLibrary(root string, bases layout) (documents []built, err error) {
	defer recoverAsFault(&err)
	files, hasSchema, err := t.fileSystem(bases)
	if err != nil {
		return nil, err
	}

	libraryLock.Lock()
	defer libraryLock.Unlock()
	if hasSchema {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	objects, err := krusty.MakeKustomizer(options).Run(files, "/"+root)
	if err != nil {
		return nil, err
	}

	for _, object := range objects.Resources() {
		mark, err := object.Pipe(yaml.Clear(markField))
		if err != nil {
			return nil, err
		}
		var document built
		document.Mark, _ = strconv.Atoi(yaml.GetValue(mark))
		document.JSON, err = marshal(&object.RNode)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// fileSystem returns the tree as the library reads it. hasSchema is set if any
// kustomization brings its own OpenAPI schema.
func (t tree) fileSystem(bases layout) (files filesys.FileSystem, hasSchema bool, err error) {
	modern := maps.Clone(t)
	kustomizations := t.kustomizations()
	if bases == flattened {
		for _, dir := range modern.flatten(kustomizations) {
			if err := modern.writeKustomization(dir, kustomizations[dir]); err != nil {
				return nil, false, err
			}
		}
	}
	for dir, k := range kustomizations {
		hasSchema = hasSchema || len(k.OpenAPI) > 0
		if err := modern.replaceDeprecatedPatches(dir, k); err != nil {
			return nil, false, err
		}
	}

	files = filesys.MakeFsInMemory()
	for name, data := range modern {
		if err := files.WriteFile(name, data); err != nil {
			return nil, false, err
		}
	}
	return files, hasSchema, nil
}

// kustomizations returns those that can be decoded, by folder.
func (t tree) kustomizations() map[string]*types.Kustomization {
	kustomizations := map[string]*types.Kustomization{}
	for name, data := range t {
		var k types.Kustomization
		if isKustomization(name) && k.Unmarshal(data) == nil {
			kustomizations[path.Dir(name)] = &k
		}
	}
	return kustomizations
}

// recoverAsFault leaves out the panic's value, which can quote a whole object.
func recoverAsFault(err *error) {
	if recover() != nil {
		*err = &diag.Finding{
			Message: "kustomize cannot process this input",
			Hint:    "look for an empty file, a field of the wrong type, or an invalid openapi schema",
		}
	}
}
