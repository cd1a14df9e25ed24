package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

type loader struct {
	space     *workspace.Space
	collector *diag.Collector
	// clock bounds the memos whose keys can differ for every cluster.
	clock  *memo.Clock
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

	// reported counts the findings so far.
	reported atomic.Int64
	mutex    sync.Mutex
	missing  map[missingKey]*missingUse
}

func newLoader(space *workspace.Space, collector *diag.Collector, clock *memo.Clock) *loader {
	l := &loader{
		space:        space,
		collector:    collector,
		clock:        clock,
		cue:          cuecontext.New(),
		syntax:       newSyntaxIndex(),
		clusterFiles: map[string]model.Origin{},
		missing:      map[missingKey]*missingUse{},
	}
	l.positions.Clock = clock
	l.valuesFiles.Clock = clock
	return l
}

// Load reads the fleet whose root is that of space, and reports its faults to
// collector. It returns nil when nothing of the fleet can be trusted, or when ctx ends.
func Load(ctx context.Context, space *workspace.Space, collector *diag.Collector, clock *memo.Clock) *Fleet {
	l := newLoader(space, collector, clock)
	return guarded(ctx, l, func() *Fleet {
		if !l.build() {
			return nil
		}
		return l.readFleet(ctx)
	})
}

// Evaluate decides which addons are on for a cluster, and evaluates those.
// It returns nil when CUE itself fails, or when ctx ends.
func (f *Fleet) Evaluate(ctx context.Context, cluster *ClusterSpec) *Evaluation {
	return guarded(ctx, f.loader, func() *Evaluation { return f.loader.placeAddons(cluster, f.definitions) })
}

// Finish reports the faults that are summed up over all the clusters that were evaluated.
func (f *Fleet) Finish() { f.loader.reportMissing() }

// guarded returns what work returns, or nil if it panics or ctx ends first.
// CUE cannot be stopped, so an interrupted run leaves it behind.
func guarded[T any](ctx context.Context, l *loader, work func() *T) *T {
	done := make(chan *T, 1)
	go func() {
		defer close(done)
		defer l.reportPanic()
		done <- work()
	}()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return nil
	}
}

func (l *loader) reportPanic() {
	if cause := recover(); cause != nil {
		summary, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
		const hint = "this is a fault in garboard or in CUE; please report it, with the last change to the fleet"
		l.fail(model.Position{}, hint, "CUE failed on this fleet: %s", summary)
	}
}

func (l *loader) readFleet(ctx context.Context) *Fleet {
	top := export(l.root, 2)
	l.reportErrors(l.root.Validate(cue.All()), scope{})
	if !l.check(top, shapes().root, nil, scope{}) && manifest.Map(top, "fleet") == nil {
		return nil
	}
	fleet := &Fleet{loader: l}
	hasSettings := l.readSettings(fleet)
	addons := manifest.Keys(top, "addons")
	fleet.Clusters, fleet.Faulty = l.readClusters(ctx, l.names(top, "clusters"), addons)
	fleet.Projects = l.readProjects(l.names(top, "projects"), manifest.Keys(top, "clusters"), fleet)
	fleet.Policies = l.readPolicies(manifest.Keys(top, "policies"))
	for _, name := range l.names(top, "addons") {
		each := l.readDefinition(name, addons)
		fleet.definitions = append(fleet.definitions, each)
		fleet.Declared = append(fleet.Declared, each.declared)
	}
	if hasSettings {
		return fleet
	}
	// Nothing can be generated, but the addons' own faults are still worth telling in the same run.
	parallel.Each(ctx, len(fleet.Clusters), func(i int) { l.placeAddons(fleet.Clusters[i], fleet.definitions) })
	l.reportMissing()
	return nil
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

// report reports a finding that nothing can ignore. It is an error of the schema unless it says otherwise.
func (l *loader) report(finding diag.Finding) {
	finding.Rule = cmp.Or(finding.Rule, ruleid.Schema)
	finding.Severity = cmp.Or(finding.Severity, model.Error)
	finding.At = finding.At.Or(model.Position{File: FileName, Line: 1})
	finding.Fatal = true
	l.reported.Add(1)
	l.collector.Report(finding)
}

func (l *loader) fail(at model.Position, hint, format string, args ...any) {
	l.report(diag.Finding{At: at, Hint: hint, Message: fmt.Sprintf(format, args...)})
}

// unknownName is the finding for a reference to an addon or cluster that does not exist.
func unknownName(at model.Position, noun, name string, known []string) diag.Finding {
	return diag.Finding{
		At:         at,
		Message:    fmt.Sprintf("there is no %s named %q", noun, name),
		Correction: suggest.Correct(name, known),
	}
}
