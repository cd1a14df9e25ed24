package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

func checkOperations(operations []any) error {
	// needs holds the field that each operation has besides op and path.
	needs := map[string]string{
		"add": "value", "replace": "value", "test": "value",
		"move": "from", "copy": "from",
		"remove": "path",
	}
	for i, operation := range operations {
		op := manifest.String(operation, "op")
		_, complete := manifest.Map(operation)[needs[op]]
		switch {
		case needs[op] == "":
			const format = "operation %d of the patch needs an op: add, remove, replace, move, copy or test"
			return &diag.Finding{
				Message: fmt.Sprintf(format, i+1),
				Hint:    suggest.Hint(op, slices.Collect(maps.Keys(needs))),
			}
		case !strings.HasPrefix(manifest.String(operation, "path"), "/"):
			return fmt.Errorf(`operation %d of the patch needs a path that begins with "/"`, i+1)
		case !complete:
			return fmt.Errorf("operation %d of the patch (%s) has no %q", i+1, op, needs[op])
		}
	}
	return nil
}

// applyOperations applies a JSON 6902 patch one operation at a time, to name the one that fails.
func applyOperations(object *model.Object, operations []any) (*model.Object, error) {
	data := object.JSON
	// In kustomize every object has annotations while it is patched, and patches rely on it.
	addedAnnotations := manifest.Get(object.Body(), "metadata", "annotations") == nil
	if addedAnnotations {
		data, _ = json.Marshal(manifest.With(object.Body(), map[string]any{}, "metadata", "annotations"))
	}
	for _, operation := range operations {
		text, _ := json.Marshal([]any{operation}) // it was decoded from JSON
		patch, err := jsonpatch.DecodePatch(text)
		if err != nil {
			return nil, failedOperation(object, data, operation, err)
		}
		patched, err := patch.Apply(data)
		if err != nil {
			return nil, failedOperation(object, data, operation, err)
		}
		if len(patched) > workspace.MaxFileSize {
			const limit = workspace.MaxFileSize >> 20
			return nil, fmt.Errorf("the patch makes %s larger than the limit of %d MiB", object, limit)
		}
		data = patched
	}

	body, err := manifest.Decode(manifest.Document{Text: data})
	if addedAnnotations && len(manifest.Map(body, "metadata", "annotations")) == 0 {
		delete(manifest.Map(body, "metadata"), "annotations")
	}
	var patched *model.Object
	if err == nil {
		patched, err = manifest.New(manifest.Map(body))
	}
	if err != nil {
		return nil, fmt.Errorf("the patch breaks %s: %w", object, err)
	}
	return patched, nil
}

func failedOperation(object *model.Object, data []byte, operation any, cause error) error {
	op := manifest.String(operation, "op")
	pointer := manifest.String(operation, "path")
	if errors.Is(cause, jsonpatch.ErrTestFailed) {
		return fmt.Errorf("the patch's test of %s fails on %s", pointer, object)
	}
	value, _ := manifest.Decode(manifest.Document{Text: data})
	if from := manifest.String(operation, "from"); from != "" {
		if absent, _ := firstAbsent(value, from); absent != "" {
			pointer = from
		}
	}
	absent, hint := firstAbsent(value, pointer)
	if absent == "" {
		return fmt.Errorf("the patch cannot %s %s in %s", op, pointer, object)
	}
	message := fmt.Sprintf("the patch cannot %s %s: %s has no %s", op, pointer, object, absent)
	return &diag.Finding{Message: message, Hint: hint}
}

// firstAbsent returns the shortest beginning of a JSON pointer that leads nowhere.
func firstAbsent(value any, pointer string) (absent, hint string) {
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		absent += "/" + step
		inner := manifest.Get(value, unescape.Replace(step))
		if inner == nil {
			var keys []string
			for key := range manifest.Map(value) {
				keys = append(keys, escape.Replace(key))
			}
			if rest := step + pointer[min(len(absent), len(pointer)):]; slices.Contains(keys, escape.Replace(rest)) {
				return absent, fmt.Sprintf(`write a "/" within a key as "~1": %s`, escape.Replace(rest))
			}
			return absent, suggest.Hint(step, keys)
		}
		value = inner
	}
	return "", ""
}
