package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm/valueschema"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/configfile"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/schema"
)

var compiledSchema = sync.OnceValues(func() (*valueschema.Schema, error) {
	return valueschema.Compile([]byte(schema.Config))
})

// FilesIn returns the configuration files of a folder. There are two if both extensions are used.
func FilesIn(space *workspace.Space, folder string) []string {
	var files []string
	for _, name := range configfile.Names() {
		file := path.Join(folder, name)
		if _, err := space.Stat(file); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// Read reads a configuration file. Its faults are findings at their lines.
func Read(space *workspace.Space, file string) (Config, error) {
	config, err := read(space, file)
	return config, diag.Amend(err, func(finding *diag.Finding) {
		finding.Rule = ruleid.Schema
		finding.At = finding.At.Or(model.Position{File: file, Line: 1})
	})
}

func read(space *workspace.Space, file string) (Config, error) {
	data, err := space.ReadFile(file)
	if err != nil {
		return Config{}, err
	}
	body, origin, err := decode(file, data)
	if err != nil || body == nil {
		return Config{}, err
	}
	if err := check(body, origin); err != nil {
		return Config{}, err
	}

	config := Config{Origin: origin, space: space}
	encoded, err := json.Marshal(body)
	if err != nil {
		return Config{}, err
	}
	if err := json.Unmarshal(encoded, &config); err != nil {
		return Config{}, err
	}
	config.excluded = matcherOf(config.Exclude)
	return config, errors.Join(config.readVersion(body), config.resolveRoots(body), config.resolveClusters())
}

// decode returns nil for a file that holds only comments.
func decode(file string, data []byte) (map[string]any, model.Origin, error) {
	fault := func(line int, message string) error {
		return &diag.Finding{At: model.Position{File: file, Line: line}, Message: message}
	}
	documents := manifest.Split(manifest.Text(data))
	switch {
	case len(documents) == 0:
		return nil, model.Origin{}, nil
	case len(documents) > 1:
		return nil, model.Origin{}, fault(documents[1].FirstLine(), "the settings must be one YAML document")
	}
	document := documents[0]
	value, err := manifest.DecodeWhole(document)
	if invalid, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, model.Origin{}, fault(invalid.Line, invalid.Message)
	}
	body, isMap := value.(map[string]any)
	if !isMap && value != nil {
		return nil, model.Origin{}, fault(document.FirstLine(), "the settings must be keys with values")
	}
	if repeats := document.Repeats(); len(repeats) > 0 {
		message := fmt.Sprintf("%s is set again on line %d", repeats[0].Path, repeats[0].LaterLine)
		return nil, model.Origin{}, fault(repeats[0].Line, message)
	}

	for key, value := range body {
		if value == nil {
			delete(body, key) // all that was under it is commented out
		}
	}
	levels := manifest.Map(body, "rules")
	for rule, level := range levels {
		if level == false {
			levels[rule] = string(diag.Off) // YAML 1.1 reads a bare off as false
		}
	}
	return body, document.Origin(file), nil
}

func check(body map[string]any, origin model.Origin) error {
	compiled, err := compiledSchema()
	if err != nil {
		return err
	}
	var faults []error
	for _, violation := range compiled.Check(body) {
		faults = append(faults, &diag.Finding{
			At:       origin.At(violation.Path...),
			Message:  violation.Path.String() + " " + violation.Problem,
			Hint:     violation.Hint,
			Rewrites: violation.Rewrites,
		})
	}
	return errors.Join(faults...)
}

func (c *Config) readVersion(body map[string]any) (err error) {
	if text, isSet := body["kubernetes"].(string); isSet {
		c.Kubernetes, err = kube.ParseVersion(text)
	}
	return diag.Place(err, c.Origin.At("kubernetes"))
}

func (c *Config) resolveClusters() (err error) {
	if c.Clusters == "" {
		return nil
	}
	c.Clusters = path.Join(path.Dir(c.Origin.File), c.Clusters)
	// Reading it makes it an input of the run even if it is missing, so that a diff can lend it to a revision.
	_, err = c.space.ReadFile(c.Clusters)
	return diag.Place(err, c.Origin.At("clusters"))
}

func (c *Config) resolveRoots(body map[string]any) error {
	var faults []error
	var found []Root
	for i := range c.Roots {
		root := &c.Roots[i]
		known := len(faults)
		index := strconv.Itoa(i)
		root.At = c.Origin.At("roots", index, "chart")
		root.Values = c.layerAt(body, "roots", index, "values")
		faults = append(faults, c.resolveChart(root, index))
		for j, written := range root.ValuesFiles {
			name, err := c.resolve(written, "roots", index, "valuesFiles", strconv.Itoa(j))
			if _, inChart := c.space.Stat(path.Join(root.Chart, written)); err != nil && inChart == nil {
				// An Application's valueFiles start at the chart, so that is a likely way to write them.
				name = path.Join(root.Chart, written)
				err = nil
			}
			root.ValuesFiles[j] = name
			faults = append(faults, err)
		}
		if errors.Join(faults[known:]...) == nil {
			found = append(found, *root)
		}
	}
	if c.space.IsRewound() {
		// An earlier revision may be read with later settings, and lack some of their roots.
		c.Roots = found
		return nil
	}
	return errors.Join(faults...)
}

func (c *Config) resolveChart(root *Root, index string) error {
	written := root.Chart
	var err error
	root.Chart, err = c.resolve(written, "roots", index, "chart")
	if err != nil {
		return err
	}
	if _, err := c.space.Stat(path.Join(root.Chart, "Chart.yaml")); err != nil {
		return &diag.Finding{At: root.At, Message: written + " is not a folder with a Chart.yaml"}
	}
	return nil
}

// resolve returns the name in the space of a path that a field gives, and a fault if nothing is there.
func (c *Config) resolve(written string, field ...string) (string, error) {
	name := path.Join(path.Dir(c.Origin.File), written)
	_, err := c.space.Stat(name)
	return name, diag.Place(err, c.Origin.At(field...))
}

func (c *Config) layerAt(body map[string]any, field ...string) model.Layer {
	whole := c.Origin
	origin := model.Origin{
		Position: whole.At(field...),
		Locate:   func(below model.Path) model.Position { return whole.At(slices.Concat(field, below)...) },
	}
	return model.Layer{Name: whole.File, Values: manifest.Map(body, field...), Origin: origin}
}
