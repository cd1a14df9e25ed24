package engine

import (
	"errors"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/quick"
)

// Memory holds the results of toYaml and fromYaml, certificates and the parsed texts of tpl, for all the runs
// of one chart. They are the slowest functions, and mostly get the same arguments on every cluster.
type Memory struct {
	mutex   sync.RWMutex
	parsed  map[string]*Parsed
	signed  map[certificateRequest]Certificate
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
func (c *Memory) remember(size int, add func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.decoded == nil {
		c.parsed = map[string]*Parsed{}
		c.signed = map[certificateRequest]Certificate{}
		c.decoded = map[string]map[string]any{}
		c.encoded = map[int][]encoding{}
	}
	if c.size+size <= maxRememberedBytes {
		c.size += size
		add()
	}
}

func (c *Memory) parse(text string, version model.HelmVersion) (*Parsed, error) {
	c.mutex.RLock()
	parsed, ok := c.parsed[text]
	c.mutex.RUnlock()
	if ok {
		return parsed, nil
	}
	text = strings.Clone(text)
	parsed, err := Parse(text, version, false)
	if err == nil {
		c.remember(len(text), func() { c.parsed[text] = parsed })
	}
	return parsed, err
}

func (c *Memory) certificate(request certificateRequest) (Certificate, error) {
	c.mutex.RLock()
	made, ok := c.signed[request]
	c.mutex.RUnlock()
	if ok {
		return made, nil
	}
	made, err := request.sign()
	if err == nil {
		c.remember(len(made.Cert)+len(made.Key), func() { c.signed[request] = made })
	}
	return made, err
}

// FromYaml is Helm's fromYaml, with a memory.
func (c Call) FromYaml(text string) map[string]any {
	known := c.frame.run.Memory
	known.mutex.RLock()
	decoded, ok := known.decoded[text]
	known.mutex.RUnlock()
	if !ok {
		if decoded, ok = quick.Values([]byte(text)); !ok {
			decoded = decodeMap(unmarshalYAML)(text)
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
	if table, ok := asTable(value); ok {
		value = table
	}
	weight, err := weigh(value, 0)
	if err == nil {
		err = c.frame.run.spend(weight)
	}
	if err != nil {
		return "", err
	}

	if data, ok := quick.Marshal(value); ok {
		return string(data[:len(data)-1]), nil
	}

	known := c.frame.run.Memory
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
