package helm

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/internal/render/helm/valueschema"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// program is a whole chart, with what its renders have in common.
type program struct {
	root    *parsedChart
	version model.HelmVersion
	decoder *decode.Decoder
	// owners finds the chart of a file. Helm copies charts for aliases, but not their files.
	owners    map[*chart.File]*parsedChart
	templates map[*chart.File]*templateFile
	schemas   memo.Map[*parsedChart, *valueschema.Schema]
	layouts   memo.Map[string, *layout]
	memory    engine.Memory
	crds      memo.Map[*chart.File, []model.Resource]
	// unshared is set by tests, to run every template in every render.
	unshared bool
}

// templateFile is one file under templates/.
type templateFile struct {
	location
	name string
	// plain and traced are parsed on first use. The user's own templates are always traced.
	plain, traced func() (*engine.Source, error)
	// outputs holds the documents of each distinct output, by its hash.
	outputs memo.Map[model.Digest, []document]
}

func newProgram(root *parsedChart, version model.HelmVersion, decoder *decode.Decoder) *program {
	p := &program{
		root:      root,
		version:   version,
		decoder:   decoder,
		owners:    map[*chart.File]*parsedChart{},
		templates: map[*chart.File]*templateFile{},
	}
	p.layouts.Clock = decoder.Clock
	p.add(root)
	return p
}

func (p *program) add(parsed *parsedChart) {
	p.owners[parsed.chart.Raw[0]] = parsed
	for _, file := range parsed.chart.Files {
		p.owners[file] = parsed
	}
	for _, file := range parsed.chart.Templates {
		template := &templateFile{location: parsed.location, name: file.Name}
		template.outputs.Clock = p.decoder.Clock
		template.traced = template.parser(file.Data, p.version, true)
		template.plain = template.traced
		if !parsed.local {
			template.plain = template.parser(file.Data, p.version, false)
		}
		p.templates[file] = template
	}
	for _, subchart := range parsed.subcharts {
		p.add(subchart)
	}
}

// parsedOf returns the parsed chart of which a chart is an instance.
func (p *program) parsedOf(instance *chart.Chart) *parsedChart { return p.owners[instance.Raw[0]] }

func (t *templateFile) parser(text []byte, version model.HelmVersion, traced bool) func() (*engine.Source, error) {
	return sync.OnceValues(func() (*engine.Source, error) {
		parsed, err := engine.Parse(string(text), version, traced)
		if failure, ok := errors.AsType[*engine.SyntaxError](err); ok {
			message, hint := rewordUnknownFunction(failure.Message, version)
			if message == "" {
				message = "the template is not valid: " + failure.Message
			}
			fault := t.fault(t.name, failure.Line, message, hint)
			fault.IsSyntax = true
			return nil, fault
		}
		return &engine.Source{Parsed: parsed, Name: path.Join(t.label, t.name), Local: t.local}, err
	})
}

// layout is the templates of a chart with one choice of subcharts.
type layout struct {
	set *engine.Set
	// active is by Helm's name for each template.
	active map[string]activeTemplate
}

// activeTemplate is a template of an enabled chart.
type activeTemplate struct {
	*templateFile
	source *engine.Source
}

func (p *program) layoutOf(instance *chart.Chart, traced bool) (*layout, error) {
	charts := withSubcharts(instance)
	key := fmt.Append(nil, traced)
	for _, each := range charts {
		key = fmt.Appendf(key, " %q %p", each.ChartFullPath(), p.parsedOf(each))
	}
	return p.layouts.Do(string(key), func() (*layout, error) { return p.newLayout(charts, traced) })
}

func withSubcharts(instance *chart.Chart) []*chart.Chart {
	charts := []*chart.Chart{instance}
	for _, subchart := range instance.Dependencies() {
		charts = append(charts, withSubcharts(subchart)...)
	}
	return charts
}

func (p *program) newLayout(charts []*chart.Chart, traced bool) (*layout, error) {
	active := map[string]activeTemplate{}
	files := map[string]engine.File{}
	for _, instance := range charts {
		parsed, chartPath := p.parsedOf(instance), instance.ChartFullPath()
		for _, file := range parsed.chart.Templates {
			if parsed.isLibrary() && !strings.HasPrefix(path.Base(file.Name), "_") {
				continue
			}
			template := p.templates[file]
			parse := template.plain
			if traced {
				parse = template.traced
			}
			source, err := parse()
			if err != nil {
				return nil, err
			}
			name := path.Join(chartPath, file.Name)
			active[name] = activeTemplate{template, source}
			files[name] = engine.File{Source: source, Path: name, ChartPath: chartPath}
		}
	}
	return &layout{engine.NewSet(slices.Collect(maps.Values(files))), active}, nil
}
