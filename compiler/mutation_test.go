package compiler_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// A mutant is an object with one mistake in it. The mutations know nothing of
// Kubernetes, so that they favour neither garboard nor the server.
type mutant struct {
	*model.Object
	change string
}

// mutants picks a kind, an object, a field and a mutation, each evenly,
// so that rare kinds count as much as common ones.
func mutants(objects []*model.Object, seed uint64, count int) []mutant {
	const largest = 64 << 10 // The server needs up to a second for each larger CRD.
	byKind := map[string][]*model.Object{}
	for _, o := range objects {
		if len(o.JSON) <= largest {
			byKind[o.Kind] = append(byKind[o.Kind], o)
		}
	}
	kinds := slices.Sorted(maps.Keys(byKind))
	random := rand.New(rand.NewPCG(seed, 0))
	known := map[model.Digest]bool{}
	var all []mutant
	for len(all) < count {
		original := pick(random, byKind[pick(random, kinds)])
		known[original.Digest] = true
		body := runtime.DeepCopyJSON(original.Body())
		paths := fieldPaths(body, nil)
		path := pick(random, paths)
		change := mutate(random, body, path, manifest.Get(original.Body(), pick(random, paths)...))
		o, err := manifest.New(body)
		if err != nil || known[o.Digest] {
			continue
		}
		// A change of kind or namespace only sends the request elsewhere.
		if o.APIVersion != original.APIVersion || o.Kind != original.Kind || o.Namespace != original.Namespace {
			continue
		}
		known[o.Digest] = true
		all = append(all, mutant{o, fmt.Sprintf("%s: %s: %s", original, path, change)})
	}
	return all
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func fieldPaths(value any, at model.Path) []model.Path {
	steps := slices.Sorted(maps.Keys(manifest.Map(value)))
	for i := range manifest.List(value) {
		steps = append(steps, strconv.Itoa(i))
	}
	var paths []model.Path
	for _, step := range steps {
		path := append(slices.Clone(at), step)
		paths = append(append(paths, path), fieldPaths(manifest.Get(value, step), path)...)
	}
	return paths
}

// mutate changes one field and says how. It may leave the body as it was.
func mutate(random *rand.Rand, body map[string]any, path model.Path, otherValue any) string {
	key := path[len(path)-1]
	above := path[:len(path)-1]
	value := manifest.Get(body, path...)
	parent := manifest.Map(body, above...)
	set := func(changed any) string {
		if parent != nil {
			parent[key] = changed
		} else if i, err := strconv.Atoi(key); err == nil {
			manifest.List(body, above...)[i] = changed
		}
		return fmt.Sprintf("set to %.60s", fmt.Sprintf("%#v", changed))
	}
	switch random.IntN(10) {
	case 0, 1:
		delete(parent, key)
		return "removed"
	case 2:
		if parent != nil {
			delete(parent, key)
			parent[misspell(random, key)] = value
		}
		return "key misspelt"
	case 3:
		if outer := manifest.Map(body, path[:max(len(path)-2, 0)]...); outer != nil && parent != nil {
			delete(parent, key)
			outer[key] = value
		}
		return "moved up a level"
	case 4:
		return set(pick(random, []any{nil, "text", int64(7), 1.5, true, []any{value}, map[string]any{"key": value}}))
	case 5:
		return set(runtime.DeepCopyJSONValue(otherValue))
	}
	return set(pick(random, nearValues(random, value)))
}

// nearValues are other values of the same type, which only a check of their meaning can refuse.
func nearValues(random *rand.Rand, value any) []any {
	switch value := value.(type) {
	case string:
		return []any{
			"", misspell(random, value), strings.ToUpper(value), strings.ToLower(value),
			value + " x", value + "_", "-" + value, "/" + value, "../" + value, value + ".v2", "9" + value,
			value + strings.Repeat("x", 64), value + strings.Repeat("x", 256),
		}
	case int64:
		return []any{int64(0), int64(-1), value + 1, value * 1000, int64(70000), int64(1) << 32, fmt.Sprint(value)}
	case bool:
		return []any{!value, fmt.Sprint(value)}
	case []any:
		return []any{[]any{}, slices.Concat(value, value[:min(1, len(value))]), value[min(1, len(value)):]}
	}
	return []any{map[string]any{}}
}

func misspell(random *rand.Rand, word string) string {
	letters := []rune(word)
	if len(letters) < 2 {
		return word + "x"
	}
	i := random.IntN(len(letters))
	return string(slices.Delete(letters, i, i+1))
}
