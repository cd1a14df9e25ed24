package probe

import (
	"errors"
	"reflect"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
)

// Conversions remembers the results of toYaml and fromYaml for all the runs of
// one chart. They are the slowest functions, and mostly get the same arguments
// on every cluster: some charts pass whole CRDs through them.
type Conversions struct {
	mutex   sync.RWMutex
	decoded map[string]map[string]any
	// encoded goes by a value's weight, which is known anyway and cheaper than a hash.
	encoded map[int][]encoding
	size    int
}

type encoding struct {
	value any
	text  string
}

const (
	// The first results are kept, as those that every run needs are among them.
	maxRememberedBytes = 4 << 20
	maxPerWeight       = 8
)

// remember calls add, under the lock, if there is room for some more bytes.
func (c *Conversions) remember(size int, add func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.decoded == nil {
		c.decoded = map[string]map[string]any{}
		c.encoded = map[int][]encoding{}
	}
	if c.size+size <= maxRememberedBytes {
		c.size += size
		add()
	}
}

// FromYaml is Helm's fromYaml, with a memory.
func (c Call) FromYaml(text string) map[string]any {
	known := c.frame.run.conversions
	known.mutex.RLock()
	decoded, ok := known.decoded[text]
	known.mutex.RUnlock()
	if !ok {
		decoded = map[string]any{}
		if err := yaml.Unmarshal([]byte(text), &decoded); err != nil {
			decoded["Error"] = err.Error()
		}
		known.remember(len(text), func() { known.decoded[strings.Clone(text)] = decoded })
	}
	return plain.Copy(decoded).(map[string]any)
}

// ToYaml is Helm's toYaml, with a memory.
func (c Call) ToYaml(value any) (string, error) {
	text, err := c.MustToYaml(value)
	if errors.Is(err, errNoYAML) {
		return "", nil
	}
	return text, err
}

var errNoYAML = errors.New("its argument cannot be written as YAML")

// MustToYaml is Helm 4's mustToYaml, with a memory.
func (c Call) MustToYaml(value any) (string, error) {
	if table, ok := AsTable(reflect.ValueOf(value)); ok {
		value = table
	}
	weight, err := weigh(value, 0)
	if err == nil {
		err = c.frame.run.spend(weight)
	}
	if err != nil {
		return "", err
	}

	known := c.frame.run.conversions
	known.mutex.RLock()
	candidates := known.encoded[weight]
	known.mutex.RUnlock()
	for _, candidate := range candidates {
		if plain.Equal(value, candidate.value) {
			return candidate.text, nil
		}
	}

	data, err := yaml.Marshal(value)
	if err != nil {
		return "", errNoYAML
	}
	text := strings.TrimSuffix(string(data), "\n")
	// Equal is false for a value with a type that YAML does not decode to, which could never be found again.
	isPlain := plain.Equal(value, value)
	if isPlain && len(candidates) < maxPerWeight {
		known.remember(len(text), func() {
			known.encoded[weight] = append(known.encoded[weight], encoding{plain.Copy(value), text})
		})
	}
	return text, nil
}
