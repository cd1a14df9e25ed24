package diff

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// Step is one thing that a preparation does, and why.
type Step struct {
	Message  string   `json:"message"`
	Clusters []string `json:"clusters"`
}

// Prepare plans the first step of a change that is safe only in two, as a patch to the published tree.
// It takes the same arguments as Compare. If the change needs no such step, the plan's tree is the baseline.
//
// It keeps whatever moves, and whatever goes without permission. A deletion that is permitted is taken to be meant.
func Prepare(draft *objects.Draft, baseline, generated objects.Hash, compiled Compiled) (*Plan, []Step, error) {
	composed, err := compose(draft, baseline, generated, compiled)
	if err != nil {
		return nil, nil, err
	}
	change := composed.compare(composed.next)
	p := &preparation{
		comparison: change,
		patch:      newPatch(draft, change.before),
		bodies:     map[string]map[string]any{},
		spared:     map[hydrated.Place]bool{},
		detached:   map[hydrated.Place]bool{},
	}
	hazards := change.hazards()
	for _, h := range hazards {
		p.keepObjects(h)
	}
	for _, h := range hazards {
		// An addon's objects are removed only once those that it gives away are safe.
		if h.kind == Stranded && !p.spared[h.Place] {
			p.removeStranded(h)
		}
	}

	prepared, err := p.build(draft)
	if err != nil {
		return nil, nil, err
	}
	recorder := composed.newRecorder(prepared)
	recorder.isPreparation = true
	plan, err := recorder.plan()
	if err != nil {
		return nil, nil, err
	}
	plan.PreparesFor = composed.next.Root

	steps := []Step{}
	for message, clusters := range p.steps.All {
		steps = append(steps, Step{Message: message, Clusters: clusters})
	}
	return plan, steps, nil
}

// preparation edits the published tree so that the change which it is given loses nothing.
type preparation struct {
	*comparison
	patch *patch
	// bodies holds the edited manifests by path.
	bodies map[string]map[string]any
	// spared holds the addons in which something is kept, and detached those whose Applications lose the finalizer.
	spared, detached map[hydrated.Place]bool
	// leaving holds the clusters whose old Application must not see the addons' next Applications.
	leaving []string
	steps   tally[string]
}

// set changes one field of a published object. A nil value removes the field.
func (p *preparation) set(file *hydrated.File, value any, field ...string) {
	body := p.bodies[file.Path]
	if body == nil {
		body = file.Body
	}
	body = manifest.With(body, value, field...)
	if value == nil {
		last := len(field) - 1
		delete(manifest.Map(body, field[:last]...), field[last])
	}
	p.bodies[file.Path] = body
}

func (p *preparation) keepObjects(h hazard) {
	if h.kind != Deletion && h.kind != MovedObject {
		return
	}
	for _, addon := range slices.SortedFunc(maps.Keys(h.ending), hydrated.Place.Compare) {
		moves := h.ending[addon].worst == predict.Replaced || p.after.Application(addon) != nil
		if p.prediction.Cascades(addon) && (moves || !h.permitted) {
			p.takeFinalizerOff(addon)
		}
	}
	for _, object := range h.objects {
		savedByFinalizer := object.Reason == predict.Cascade && p.detached[object.Before.Owner]
		wanted := movesBetweenAddons(object) || !h.permitted && p.losesData(object)
		if wanted && releasedByOwner(object) && !savedByFinalizer {
			p.protect(object.Before)
		}
	}
}

// protect keeps an object's Application from pruning it, and from deleting it with itself.
func (p *preparation) protect(file *hydrated.File) {
	options := slices.DeleteFunc(argo.ObjectOptions(file.Header), func(option string) bool {
		return strings.HasPrefix(option, "Prune=") || strings.HasPrefix(option, "Delete=")
	})
	options = append(options, "Prune=false", "Delete=false")
	p.set(file, strings.Join(options, ","), "metadata", "annotations", argo.OptionsAnnotation)

	p.spared[file.Owner] = true
	p.steps.Add(fmt.Sprintf("put Prune=false,Delete=false on %s of %s", file, file.Owner.Addon), file.Owner.Cluster)
}

func (p *preparation) takeFinalizerOff(addon hydrated.Place) {
	application := p.before.Application(addon)
	var kept any
	others := slices.DeleteFunc(slices.Clone(manifest.List(application.Body, "metadata", "finalizers")), isCascading)
	if len(others) > 0 {
		kept = others
	}
	p.set(application, kept, "metadata", "finalizers")
	p.spared[addon] = true
	p.detached[addon] = true
	p.steps.Add("take the finalizer off the Application of "+addon.Addon, addon.Cluster)

	cluster := addon.WholeCluster()
	if p.prediction.Cascades(cluster) && p.after.Has(cluster.Folder()) {
		p.leaving = append(p.leaving, addon.Cluster)
	}
}

func isCascading(finalizer any) bool { return argo.IsCascading(manifest.String(finalizer)) }

// build makes the edits. A cluster's old Application is then pointed at a copy of its folder, which the next publish
// removes. Otherwise it could sync that publish before it is deleted, and so put the finalizers back.
func (p *preparation) build(draft *objects.Draft) (*hydrated.Tree, error) {
	leaving := lists.SortedSet(p.leaving)
	for _, cluster := range leaving {
		application := p.before.Application(hydrated.Place{Cluster: cluster})
		source := path.Clean(application.Text("spec", "source", "path"))
		fleetPath := strings.TrimSuffix(source, application.SourceFolder())
		p.set(application, fleetPath+tree.Leaving(cluster), "spec", "source", "path")
		const step = "point the cluster's own Application at a copy of its folder, so that the finalizers stay off"
		p.steps.Add(step, cluster)
	}
	for name, body := range p.bodies {
		p.patch.write(name, manifest.Encode(body))
	}
	edited, err := p.patch.apply()
	if err != nil {
		return nil, err
	}

	copies := newPatch(draft, edited)
	for _, cluster := range edited.Clusters() {
		// A copy from an earlier preparation has to follow its folder too.
		if slices.Contains(leaving, cluster) || edited.Has(tree.Leaving(cluster)) {
			copies.entries[tree.Leaving(cluster)] = edited.Entry(tree.Apps(cluster))
		}
	}
	withCopies, err := copies.apply()
	if err != nil {
		return nil, err
	}
	return keepDeleteHooks(draft, p.before, withCopies, p.permissions)
}
