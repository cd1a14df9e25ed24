package fleet

import (
	"context"
	"encoding/json"
	"slices"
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
	"github.com/garboard/garboard/internal/suggest"
)

type loader struct {
	// ctx is that of the run, which a loader does not outlive.
	ctx       context.Context
	space     *workspace.Space
	collector *diag.Collector
	// clock evicts old entries from the caches that grow with the number of clusters.
	clock  *memo.Clock
	cue    *cue.Context
	root   cue.Value
	syntax *syntaxIndex
	// helmVersion is fleet.helmVersion.
	helmVersion model.HelmVersion
	// transforms is sorted by name.
	transforms []*Transform
	// clusterFiles holds the clusters that are written in YAML or JSON, by name.
	clusterFiles map[string]model.Origin
	// plainClusters are not in root.
	plainClusters map[string]*plainCluster
	// switchPositions are those of each list of overrides that has a switch, and of the struct around it.
	switchPositions []model.Position
	// unreadClusters are those whose file has a fault.
	unreadClusters []string
	// versionedClusters is findVersionedClusters, worked out once.
	versionedClusters func() []string
	// hasImports is set when a file imports a package that is not CUE's own.
	hasImports bool
	// sourceSize is the bytes of the files that CUE evaluates.
	sourceSize atomic.Int64
	// texts holds each CUE file as it was parsed, by name.
	texts sync.Map
	// otherFiles are those under clusters/ and addons/ that are neither CUE nor a cluster.
	otherFiles []string
	// strays is by file, and complete once the files are parsed.
	strays     map[string]*strayField
	strayMutex sync.Mutex

	positions   memo.Map[string, located]
	varsFiles   memo.Map[string, varLayer]
	valuesFiles memo.Map[valuesFileKey, []model.Layer]

	// evaluationFindings holds the clusters that have had a finding since the fingerprints were taken, or is nil.
	evaluationFindings *sync.Map

	// reported counts the findings so far.
	reported atomic.Int64
	// mutex guards missing and warnings.
	mutex    sync.Mutex
	warnings []diag.Finding
	missing  map[missingKey]*missingUse
}

func newLoader(ctx context.Context, space *workspace.Space, collector *diag.Collector, clock *memo.Clock) *loader {
	l := &loader{
		ctx:           ctx,
		space:         space,
		collector:     collector,
		clock:         clock,
		cue:           cuecontext.New(),
		syntax:        newSyntaxIndex(),
		clusterFiles:  map[string]model.Origin{},
		plainClusters: map[string]*plainCluster{},
		strays:        map[string]*strayField{},
		missing:       map[missingKey]*missingUse{},
	}
	l.versionedClusters = sync.OnceValue(l.findVersionedClusters)
	l.positions.Clock = clock
	l.valuesFiles.Clock = clock
	return l
}

// Load reads the fleet whose root is that of space, and reports its faults to
// collector. It returns nil when nothing of the fleet can be trusted, or when ctx ends.
func Load(ctx context.Context, space *workspace.Space, collector *diag.Collector, clock *memo.Clock) *Fleet {
	l := newLoader(ctx, space, collector, clock)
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

// Finish reports the faults that are summed up over all the clusters that were evaluated, and the warnings.
func (f *Fleet) Finish() {
	f.loader.reportMissing()
	f.loader.warnOfStrays()
	f.loader.reportWarnings()
}

// guarded returns what work returns, or nil if it panics or ctx ends first.
func guarded[T any](ctx context.Context, l *loader, work func() *T) *T {
	return parallel.Await(ctx, func() *T {
		defer l.reportPanic()
		return work()
	})
}

func (l *loader) readFleet(ctx context.Context) *Fleet {
	end := l.beginFleet()
	top := l.outline()
	l.reportErrors(l.root.Validate(cue.All()))
	end()
	if !l.check(top, shapes().root, nil, scope{}) && manifest.Map(top, "fleet") == nil {
		return nil
	}
	fleet := &Fleet{loader: l}
	hasSettings := l.readSettings(fleet)
	addons := manifest.Keys(top, "addons")
	fleet.Clusters, fleet.Faulty = l.readClusters(ctx, l.validNames(top, "clusters"), addons)
	settleArgoNamespaces(fleet.Clusters, fleet.Settings.ArgoNamespace)
	fleet.Settings.Holds = l.readHolds(fleet)
	fleet.Projects = l.readProjects(l.validNames(top, "projects"), manifest.Keys(top, "clusters"), fleet)
	fleet.Policies = l.readPolicies(manifest.Keys(top, "policies"))
	l.transforms = l.readTransforms(manifest.Keys(top, "transforms"), addons)
	for _, name := range l.validNames(top, "addons") {
		each := l.readDefinition(name, addons)
		fleet.definitions = append(fleet.definitions, each)
		fleet.Declared = append(fleet.Declared, each.declared)
	}
	l.warnOfBytes(l.root, nil, scope{})
	l.warnOfUnusedSelectors(fleet)
	l.warnOfUnusedFiles(fleet)
	if hasSettings {
		return fleet
	}
	// Nothing can be generated, but the addons' own faults are still worth reporting in the same run.
	parallel.Each(ctx, len(fleet.Clusters), func(i int) { l.placeAddons(fleet.Clusters[i], fleet.definitions) })
	fleet.Finish()
	return nil
}

// validNames returns the names in a section. It reports and leaves out those that are not DNS labels.
func (l *loader) validNames(top any, section string) []string {
	return slices.DeleteFunc(manifest.Keys(top, section), func(name string) bool {
		if shapes().name.admits(name) {
			return false
		}
		hint := `use at most 63 lower-case letters, digits and "-", with a letter or digit at each end`
		if meant := suggest.Correct(name, manifest.Keys(top, section)); suggest.IsSlip(name, meant.Meant) {
			hint = meant.Hint()
		}
		l.fail(l.locate(section, name), hint, "%q is not a DNS label, which the names of %s must be", name, section)
		return true
	})
}

// read evaluates the value at path, checks its shape and decodes it into spec.
// It returns the value as plain data.
func (l *loader) read(expected *shape, spec any, path ...string) (plain any, ok bool) {
	defer l.beginField(path, "")()
	value := lookup(l.root, path...)
	ok = l.reportErrors(value.Validate(cue.All(), cue.Concrete(true)))
	plain = export(value, anyDepth)
	ok = l.check(plain, expected, path, scope{}) && ok
	return plain, ok && l.decode(plain, spec, path)
}

// peek decodes the value at path into spec, if it is concrete and fits. It reports nothing.
func (l *loader) peek(spec any, path ...string) bool { return peekValue(spec, lookup(l.root, path...)) }

func peekValue(spec any, value cue.Value) bool {
	if !value.Exists() || value.Validate(cue.Concrete(true)) != nil {
		return false
	}
	data, err := json.Marshal(export(value, anyDepth))
	return err == nil && kjson.UnmarshalCaseSensitivePreserveInts(data, spec) == nil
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
