package helm

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm/probe"
	"github.com/garboard/garboard/compiler/internal/render/helm/rewrite"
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
	owners      map[*chart.File]*parsedChart
	templates   map[*chart.File]*templateFile
	schemas     memo.Map[*parsedChart, *valueschema.Schema]
	conversions probe.Conversions
	crds        memo.Map[*chart.File, []model.Resource]
}

// templateFile is one file under templates/.
type templateFile struct {
	location
	id, name string
	// plain and traced are rewritten on first use. The user's own templates are always traced.
	plain, traced func() (*probe.Source, error)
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
	p.add(root)
	return p
}

func (p *program) add(parsed *parsedChart) {
	p.owners[parsed.chart.Raw[0]] = parsed
	for _, file := range parsed.chart.Files {
		p.owners[file] = parsed
	}
	for _, file := range parsed.chart.Templates {
		template := &templateFile{location: parsed.location, id: strconv.Itoa(len(p.templates)), name: file.Name}
		template.outputs.Clock = p.decoder.Clock
		template.traced = template.rewriter(file.Data, rewrite.Traced, p.version)
		template.plain = template.traced
		if !parsed.local {
			template.plain = template.rewriter(file.Data, rewrite.File, p.version)
		}
		p.templates[file] = template
	}
	for _, subchart := range parsed.subcharts {
		p.add(subchart)
	}
}

// parsedOf returns the parsed chart of which a chart is an instance.
func (p *program) parsedOf(instance *chart.Chart) *parsedChart { return p.owners[instance.Raw[0]] }

func (t *templateFile) rewriter(
	text []byte, mode rewrite.Mode, version model.HelmVersion,
) func() (*probe.Source, error) {
	return sync.OnceValues(func() (*probe.Source, error) {
		rewritten, err := rewrite.New(t.id, string(text), mode, version)
		if failure, ok := errors.AsType[*rewrite.SyntaxError](err); ok {
			return nil, t.fault(t.name, failure.Line, "the template is not valid: "+failure.Message, "")
		}
		return &probe.Source{Template: rewritten, Name: path.Join(t.label, t.name), Local: t.local}, err
	})
}

// activeTemplate is a template of an enabled chart, in the form that Helm was given.
type activeTemplate struct {
	*templateFile
	source *probe.Source
}

// activate swaps the templates of an instance and its subcharts for their
// rewritten forms, and adds them to active by the names that Helm gives them.
func (p *program) activate(instance *chart.Chart, traced bool, active map[string]activeTemplate) error {
	parsed := p.parsedOf(instance)
	prefix := instance.ChartFullPath()
	instance.Templates = nil
	for _, file := range parsed.chart.Templates {
		if parsed.isLibrary() && !strings.HasPrefix(path.Base(file.Name), "_") {
			continue
		}
		template := p.templates[file]
		rewritten := template.plain
		if traced {
			rewritten = template.traced
		}
		source, err := rewritten()
		if err != nil {
			return err
		}
		instance.Templates = append(instance.Templates, &chart.File{Name: file.Name, Data: source.Text})
		active[path.Join(prefix, file.Name)] = activeTemplate{template, source}
	}
	for _, subchart := range instance.Dependencies() {
		if err := p.activate(subchart, traced, active); err != nil {
			return err
		}
	}
	return nil
}
