package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/suggest"
)

type loader struct {
	space  *workspace.Space
	cue    *cue.Context
	root   cue.Value
	syntax *syntaxIndex
	// clusterFiles holds the clusters that are written in YAML or JSON, by name.
	clusterFiles map[string]model.Origin
	// unreadClusters are those whose file has a fault.
	unreadClusters []string

	positions   memo.Map[string, located]
	varsFiles   memo.Map[string, varLayer]
	valuesFiles memo.Map[string, model.Layer]

	mutex       sync.Mutex
	diagnostics []model.Diagnostic
	missing     map[missingKey]*missingUse
}

func newLoader(space *workspace.Space) *loader {
	return &loader{
		space:        space,
		cue:          cuecontext.New(),
		syntax:       newSyntaxIndex(),
		clusterFiles: map[string]model.Origin{},
		missing:      map[missingKey]*missingUse{},
	}
}

// Load evaluates the fleet whose root is that of space. The fleet is nil when
// nothing of it can be trusted. No diagnostic may be ignored.
func Load(ctx context.Context, space *workspace.Space) (*Fleet, []model.Diagnostic) {
	l := newLoader(space)
	// CUE cannot be stopped, so an interrupted run leaves it behind.
	done := make(chan *Fleet, 1)
	go func() { done <- l.load(ctx) }()
	select {
	case fleet := <-done:
		return fleet, l.diagnostics
	case <-ctx.Done():
		return nil, nil
	}
}

func (l *loader) load(ctx context.Context) *Fleet {
	defer func() {
		if cause := recover(); cause != nil {
			summary, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			l.fail(model.Position{}, "this is a fault in garboard or in CUE; please report it, with the last change to the fleet", "CUE failed on this fleet: %s", summary)
		}
	}()
	if !l.build() {
		return nil
	}
	defer l.reportMissing()
	return l.evaluate(ctx)
}

func (l *loader) evaluate(ctx context.Context) *Fleet {
	top := export(l.root, 2)
	l.reportErrors(l.root.Validate(cue.All()), scope{})
	if !l.check(top, shapes().root, nil, scope{}) && manifest.Map(top, "fleet") == nil {
		return nil
	}
	fleet := &Fleet{}
	settled := l.readSettings(fleet)
	fleet.Clusters = l.readClusters(ctx, l.names(top, "clusters"), manifest.Keys(top, "addons"))
	fleet.Projects = l.readProjects(l.names(top, "projects"), manifest.Keys(top, "clusters"), fleet)
	fleet.Policies = l.readPolicies(manifest.Keys(top, "policies"))
	var definitions []*definition
	for _, name := range l.names(top, "addons") {
		each := l.readDefinition(name, manifest.Keys(top, "addons"))
		definitions = append(definitions, each)
		fleet.Declared = append(fleet.Declared, each.declared)
	}
	parallel.Each(ctx, len(fleet.Clusters), func(i int) {
		l.placeAddons(fleet.Clusters[i], definitions)
	})
	if !settled {
		return nil
	}
	return fleet
}

// names returns the names in a section, less those that cannot name a folder.
func (l *loader) names(top any, section string) []string {
	return slices.DeleteFunc(manifest.Keys(top, section), func(name string) bool {
		if shapes().name.admits(name) {
			return false
		}
		l.fail(l.locate(section, name), `use at most 63 lower-case letters, digits and "-", with a letter or digit at each end`,
			"%q is not a DNS label, which the names of %s must be", name, section)
		return true
	})
}

// read evaluates the value at path, checks its shape and decodes it into spec.
// It returns the value as plain data.
func (l *loader) read(form *shape, spec any, where scope, path ...string) (plain any, ok bool) {
	value := lookup(l.root, path...)
	ok = l.reportErrors(value.Validate(cue.All(), cue.Concrete(true)), where)
	plain = export(value, anyDepth)
	return plain, l.check(plain, form, path, where) && ok && l.decode(plain, spec, path)
}

func (l *loader) decode(plain, spec any, path model.Path) bool {
	if manifest.TooDeep(plain) {
		l.fail(l.locate(path...), "", "%s nests deeper than the limit of %d levels", path, manifest.MaxDepth)
		return false
	}
	data, err := json.Marshal(plain)
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(data, spec)
	}
	if err != nil {
		l.fail(l.locate(path...), "", "%s holds a number that is too large", path)
	}
	return err == nil
}

func (l *loader) report(diagnostic model.Diagnostic) {
	if diagnostic.Rule == "" {
		diagnostic.Rule = "schema"
	}
	diagnostic.Severity = cmp.Or(diagnostic.Severity, model.Error)
	diagnostic.Position = diagnostic.Or(model.Position{File: FileName, Line: 1})
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.diagnostics = append(l.diagnostics, diagnostic)
}

func (l *loader) fail(at model.Position, hint, format string, args ...any) {
	l.report(model.Diagnostic{Position: at, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// failUnknown reports a reference to an addon or cluster that does not exist.
func (l *loader) failUnknown(at model.Position, noun, name string, known []string) {
	l.fail(at, suggest.Hint(name, known), "there is no %s named %q", noun, name)
}
