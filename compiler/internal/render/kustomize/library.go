package kustomize

import (
	"bytes"
	"io"
	"log"
	"maps"
	"os"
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

// build runs the library on the kustomization in the folder root.
func (t tree) build(root string) (documents []built, err error) {
	defer recoverAsFault(&err)
	files := filesys.MakeFsInMemory()
	var hasSchema, warns bool
	for name, data := range t {
		if err := files.WriteFile(name, data); err != nil {
			return nil, err
		}
		var k types.Kustomization
		if isKustomization(name) && k.Unmarshal(data) == nil {
			hasSchema = hasSchema || len(k.OpenAPI) > 0
			warns = warns || len(*k.CheckDeprecatedFields()) > 0
		}
	}
	libraryLock.Lock()
	defer libraryLock.Unlock()
	if hasSchema {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	// The library warns of deprecated fields straight to os.Stderr. Those that
	// have an exact replacement are gone by now; the others leave only this way.
	if warns {
		defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
		os.Stderr = nil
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
		if document.JSON, err = object.MarshalJSON(); err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// recoverAsFault leaves out the panic's value, which can quote a whole object.
func recoverAsFault(err *error) {
	if recover() != nil {
		*err = &diag.Finding{Message: "kustomize cannot process this input", Hint: "look for an empty file, a field of the wrong type, or an invalid openapi schema"}
	}
}

// silenceLog keeps the library's remarks on vars out of the global logger.
var silenceLog = sync.OnceFunc(func() { log.SetOutput(withoutRemarks{log.Writer()}) })

type withoutRemarks struct{ io.Writer }

func (w withoutRemarks) Write(line []byte) (int, error) {
	for _, remark := range []string{"well-defined vars that were never replaced", "MakePrimitiveReplacer", "ParseInt failed for value"} {
		if bytes.Contains(line, []byte(remark)) {
			return len(line), nil
		}
	}
	return w.Writer.Write(line)
}
