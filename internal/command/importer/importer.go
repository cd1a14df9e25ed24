// Package importer turns a hand-written Argo CD repository into a fleet, and
// proves its work by compiling the fleet and comparing the objects.
package importer

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/editor"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/refusal"
)

// Options are the settings of an import. The fleet is written to Dir.
type Options struct {
	compiler.LintOptions
	// FleetRepo becomes fleet.repo; empty for the imported repository.
	FleetRepo string
}

// placement is one of the original Applications, on its way to being an addon on a cluster.
type placement struct {
	*model.Application
	recipe
	cluster *cluster
	addon   *addon
	// compiled is the Application that the last compile made of it, or nil.
	compiled *model.Application
	// replaces is set if it is not one of the original's, but holds the other objects of that parent.
	replaces *model.Application
	// ignores holds the findings that it has and that a fleet may accept, each with the draft that showed it.
	ignores map[ignore]int
	// dropsWave is set when its sync wave contradicts what the addons need of each other.
	dropsWave bool
	// needsNamespace is set when it asks to create its namespace, which its project forbids.
	needsNamespace bool
	// apis are the kinds that it has or that its charts ask for, and that no addon provides.
	apis []string
	// missingRevisions holds the revisions that it follows and that the clone lacks.
	missingRevisions []string
	// skipReason says why it is not converted, or is empty.
	skipReason string
}

func newPlacement(application *model.Application) *placement {
	return &placement{Application: application, ignores: map[ignore]int{}}
}

// ignore is an entry of an addon's ignore list. Its object may be empty.
type ignore struct{ rule, object string }

// conversion is the state of one import.
type conversion struct {
	Options
	original    *compiler.Result
	inputs      map[string]bool
	credentials memo.Map[string, string]
	// parents are the Applications that deploy Argo CD's own objects. The fleet takes their place.
	parents    []*model.Application
	rootCharts []rootChart
	placements []*placement
	clusters   []*cluster
	addons     []*addon
	// compiled is the last compile of the draft; nil before the first.
	compiled *compiler.Result
	drafts   int
	// copied has the original of each file that the last draft copied.
	copied map[string]string
	// ignoredRules holds the rules that are ignored for the whole fleet.
	ignoredRules map[string]bool
	// refused holds the projects that a fleet cannot take over as they are.
	refused []string
	// unrenderedGlobals holds the global projects that only a file which could not be rendered names.
	unrenderedGlobals []globalProject
	// draftNotes holds what to review in the last draft, such as each right that a kept project gains.
	draftNotes []string
}

// Import writes a fleet for the Applications in options.Paths, unless a file is in its way.
func Import(ctx context.Context, options Options) (*Report, error) {
	if err := checkFolder(options.Dir); err != nil {
		return nil, err
	}
	// The rules are left to the compile of the fleet.
	options.NoRules = true
	options.AssumeUsedAPIs = true
	original, err := compiler.Lint(ctx, options.LintOptions)
	if err != nil {
		return nil, err
	}

	c := &conversion{Options: options, original: original, inputs: map[string]bool{}, ignoredRules: map[string]bool{}}
	for _, name := range original.Inputs {
		c.inputs[name] = true
	}
	for _, project := range original.Projects {
		if credentialIn(project.Body()) != nil {
			c.refused = append(c.refused, project.Name)
		}
	}
	c.unrenderedGlobals = c.findUnrenderedGlobals()
	c.sortApplications()

	scratch, err := os.MkdirTemp("", "garboard-import-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	files, err := c.converge(ctx, scratch)
	if err != nil {
		return nil, err
	}
	if len(c.addons) == 0 {
		return c.report(nil), refusal.Errorf("no Application could be converted, so nothing was written")
	}
	if c.compiled.Failed() {
		return c.report(nil), refusal.Errorf("the fleet would not compile, so nothing was written")
	}
	if err := writeNew(options.Dir, files); err != nil {
		return nil, err
	}
	forEditors, err := editor.WriteSchema(options.Dir)
	if err != nil {
		return nil, err
	}
	written := slices.AppendSeq(forEditors, maps.Keys(files))
	slices.Sort(written)
	return c.report(written), nil
}

// sortApplications tells parents from the Applications that become addons, and finds the cluster of each.
func (c *conversion) sortApplications() {
	var heirs []*placement
	for _, application := range c.original.Applications {
		if isParent(application) {
			c.parents = append(c.parents, application)
			if heir := c.heirOf(application); heir != nil {
				heirs = append(heirs, heir)
			}
			continue
		}
		p := newPlacement(application)
		p.skipReason = c.plan(p)
		c.placements = append(c.placements, p)
	}
	c.placements = slices.Concat(c.placements, heirs, c.addRootCharts())
	for _, p := range c.active() {
		p.cluster = c.clusterOf(p.Application)
		p.skipReason = c.checkReplacedProject(p)
	}
	c.nameClusters()
	c.findOwnWords()
}

// plan works out a placement's recipe, or says why it cannot be converted.
func (c *conversion) plan(p *placement) (problem string) {
	if problem = whyNotRunning(p.Application); problem != "" {
		return problem
	}
	if p.recipe, problem = c.recipeOf(p.Application); problem != "" {
		return problem
	}
	if problem = c.checkRevisions(p); problem != "" {
		return problem
	}
	return c.findCredential(p)
}

// active returns the placements that are still being converted.
func (c *conversion) active() []*placement {
	return lists.Filter(c.placements, func(p *placement) bool { return p.skipReason == "" })
}
