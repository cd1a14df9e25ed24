package merging

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"
)

type values map[string]any

func randomMap(random *rand.Rand, depth int) map[string]any {
	leaves := []any{
		nil, "", "a", 0, 1.5, false, true, []any{}, []any{"x"}, map[string]any(nil), map[string]string{"a": "b"},
	}
	made := map[string]any{}
	for range random.IntN(4) {
		key := string(rune('a' + random.IntN(3)))
		switch kind := random.IntN(5); {
		case depth == 0 || kind < 2:
			made[key] = leaves[random.IntN(len(leaves))]
		case kind == 2:
			made[key] = values(randomMap(random, depth-1))
		default:
			made[key] = randomMap(random, depth-1)
		}
	}
	return made
}

func TestMergeAgreesWithSprig(t *testing.T) {
	// outcome counts a panic as a failure, as text/template does.
	outcome := func(seed uint64, merge Function) (result any) {
		defer func() {
			if recover() != nil {
				result = "failure"
			}
		}()
		random := rand.New(rand.NewPCG(seed, 0))
		into := randomMap(random, 3)
		if seed%50 == 0 {
			into = nil
		}
		merged, err := merge(into, randomMap(random, 3), nil, randomMap(random, 3))
		if err != nil {
			return "failure"
		}
		return []any{merged, into}
	}
	for _, name := range []string{"mustMerge", "mustMergeOverwrite"} {
		original := sprig.GenericFuncMap()[name].(Function)
		guarded := func(into map[string]any, sources ...map[string]any) (any, error) {
			return Merge(original, into, sources...)
		}
		for seed := range uint64(3000) {
			if diff := cmp.Diff(outcome(seed, original), outcome(seed, guarded)); diff != "" {
				t.Fatalf("%s, seed %d:\n%s", name, seed, diff)
			}
		}
	}
}

func TestOnlyAnEndlessMergeIsRefused(t *testing.T) {
	merge := sprig.GenericFuncMap()["mustMerge"].(Function)
	cyclic := map[string]any{}
	cyclic["self"] = cyclic
	if _, err := Merge(merge, map[string]any{"a": 1}, cyclic); err != nil {
		t.Errorf("a merge that does not follow the cycle fails: %v", err)
	}
	if _, err := Merge(merge, cyclic, cyclic); !errors.Is(err, ErrEndless) {
		t.Errorf("a map that holds itself gives %v", err)
	}

	// No map holds itself until "p" is merged.
	shared := map[string]any{"a": 1}
	into := map[string]any{"p": shared, "q": shared}
	source := map[string]any{"p": map[string]any{"self": shared}, "q": shared}
	if _, err := Merge(merge, into, source); !errors.Is(err, ErrEndless) {
		t.Errorf("a map that comes to hold itself gives %v", err)
	}
}
