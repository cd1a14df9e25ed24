package handwritten

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// errStandIn takes the place of a fault that may come of a stand-in. It is not
// reported, since the ApplicationSet or root chart that needed the stand-in says so.
var errStandIn = &diag.Finding{
	Rule:    ruleid.NotChecked,
	Cause:   standin.Cause,
	Message: "a source rests on a cluster or a value that the input lacks",
}

func isOfStandIn(fault diag.Finding) bool { return fault.Cause == standin.Cause }

// standIns is what an ApplicationSet makes for stand-in clusters.
type standIns struct {
	applications []model.Resource
	// paths holds, for each cluster, those that its Applications name in the linted repository.
	paths map[string][]string
}

// expand gives an ApplicationSet its Applications: for the known clusters, and for stand-ins.
func (r *reader) expand(ctx context.Context, set *node) {
	var made []model.Resource
	paths := map[string][]string{}
	inputs := r.generatorInputs(ctx)
	inputs.StandIn = func(cluster string, application model.Resource) {
		made = append(made, application)
		for _, each := range r.ownPaths(application) {
			paths[cluster] = append(paths[cluster], each.name)
		}
	}
	set.generated, set.err = appset.Expand(ctx, set.Resource, inputs)
	if ctx.Err() != nil {
		return
	}

	if len(set.generated) == 0 && len(made) == 0 {
		set.err = errors.Join(set.err, r.checkTemplateFolders(set.Resource))
	}
	set.standIns.paths = paths
	// A folder that is not there shows that the cluster is none of this Argo CD's.
	rulesOutCluster := func(each ownPath) bool {
		isMissing := each.isFolder && !each.repository.has(each.name)
		return isMissing && !set.standIns.allName(missingPart(each.repository, each.name))
	}
	// Stand-ins that read the same sources would only repeat one another's findings.
	seen := map[string]bool{}
	for _, application := range made {
		for _, guess := range r.guessPaths(r.ownPaths(application)) {
			guessed := withGuess(application, guess)
			spec := manifest.Map(guessed.Body(), "spec")
			sources := string(manifest.Encode([]any{spec["source"], spec["sources"]}))
			if !seen[sources] && !slices.ContainsFunc(r.ownPaths(guessed), rulesOutCluster) {
				set.standIns.applications = append(set.standIns.applications, guessed)
			}
			seen[sources] = true
		}
		set.err = errors.Join(set.err, r.checkMisspeltFolder(set, application))
	}
}

// checkTemplateFolders warns of a misspelt folder that is written out in the template of a set with no Applications.
func (r *reader) checkTemplateFolders(set model.Resource) (err error) {
	template := manifest.Map(set.Body(), "spec", "template")
	for _, at := range argo.SourcePaths(template) {
		source := manifest.Get(template, at...)
		folder := manifest.String(source, "path")
		own, isOwn := r.ownRepository(manifest.String(source, "repoURL"), manifest.String(source, "targetRevision"))
		if !isOwn || folder == "" || isPattern(folder) || standin.In(folder) || own.has(folder) {
			continue
		}
		if slip := slipIn(own, missingPart(own, folder)); slip.Meant != "" {
			err = errors.Join(err, &diag.Finding{
				Severity:   model.Warning,
				At:         set.Origin.At(slices.Concat(model.Path{"spec", "template"}, at, model.Path{"path"})...),
				Message:    folder + " does not exist in the repository",
				Correction: slip,
			})
		}
	}
	return err
}

// checkMisspeltFolder warns of a stand-in's missing folder if one of nearly that name is there, and goes to no cluster.
func (r *reader) checkMisspeltFolder(set *node, application model.Resource) error {
	for _, each := range r.ownPaths(application) {
		if !each.isFolder || standin.In(each.name) || each.repository.has(each.name) {
			continue
		}
		missing := missingPart(each.repository, each.name)
		slip := slipIn(each.repository, missing)
		meant := path.Join(path.Dir(missing), slip.Meant)
		if slip.Meant == "" || set.standIns.allName(missing) || set.standIns.anyNames(meant) {
			continue
		}
		return &diag.Finding{
			Severity: model.Warning,
			At:       application.Origin.At(argo.SourcePaths(application.Body())[0]...),
			Message:  fmt.Sprintf("%s does not exist, and %s gives no cluster %s", missing, set, meant),
			Hint:     slip.Hint(),
		}
	}
	return nil
}

func withGuess(application model.Resource, guess standin.Guess) model.Resource {
	if len(guess) == 0 {
		return application
	}
	// A guess is part of a file's name that needs no escaping.
	return withJSON(application, guess.Apply(string(application.JSON)))
}

// withJSON returns an object with other content, from the same place.
func withJSON(resource model.Resource, text string) model.Resource {
	body, _ := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
	if object, err := manifest.New(manifest.Map(body)); err == nil {
		resource.Object = object
	}
	return resource
}

// missingPart returns a path that does not exist, up to the first step that does not.
func missingPart(in repository, name string) string {
	missing := path.Clean(name)
	for parent := path.Dir(missing); parent != path.Dir(parent); parent = path.Dir(parent) {
		if in.has(parent) {
			break
		}
		missing = parent
	}
	return missing
}

// slipIn returns the name beside a missing path that its last step may be a slip for.
func slipIn(in repository, missing string) suggest.Correction {
	return suggest.CorrectSlip(path.Base(missing), in.roots[0].join(path.Dir(missing)).names())
}

// allName reports whether the Applications of every stand-in name a path, so that it is needed whatever the cluster is.
func (s standIns) allName(missing string) bool {
	for paths := range maps.Values(s.paths) {
		if !leadsThrough(paths, missing) {
			return false
		}
	}
	return len(s.paths) > 0 && !standin.In(missing)
}

func (s standIns) anyNames(folder string) bool {
	return leadsThrough(slices.Concat(slices.Collect(maps.Values(s.paths))...), folder)
}

func leadsThrough(paths []string, folder string) bool {
	return slices.ContainsFunc(paths, func(each string) bool { return strings.HasPrefix(each+"/", folder+"/") })
}

// addStandIns adds the Applications that a set makes for stand-in clusters.
func (t *appTree) addStandIns(set *node) {
	before := len(t.nodes)
	t.addChildren(set, set.hostCluster, set.standIns.applications)
	for _, added := range t.nodes[before:] {
		added.isForStandIn = true
	}
}

// hasStandInCluster reports whether a node, or one that leads to it, was made for a stand-in cluster.
func (n *node) hasStandInCluster() bool {
	return n.ancestor(func(above *node) bool { return above.isForStandIn }) != nil
}

func (n *node) holdsStandIn() bool { return standin.In(string(n.JSON)) }

// find is repository.find, for a path that may have been built from a stand-in.
func (j *job) find(in repository, name string) (location, error) {
	root, err := in.find(name)
	n := j.application
	if err == nil || !n.isForStandIn && !standin.In(name) {
		return root, err
	}
	missing := missingPart(in, name)
	if standin.In(missing) || n.isForStandIn && !n.parent.standIns.allName(missing) {
		return root, errStandIn
	}
	return in.find(missing)
}

// excuseStandIns replaces the failures of a chart that may come of a stand-in, or of a blank, among its values.
func (j *job) excuseStandIns(err error, values []model.Layer) error {
	if err == nil {
		return nil
	}
	var keys []string
	for _, layer := range values {
		keys = append(keys, standin.Keys(layer.Values)...)
	}
	return diag.Amend(err, func(fault *diag.Finding) {
		switch {
		case isHidden(*fault):
		case standin.In(fault.Message) || j.restsOn(*fault, keys):
			*fault = *errStandIn
		case j.restsOn(*fault, j.application.rootBlanks):
			fault.Rule = ruleid.NotChecked
			fault.Message += "; the installer of the root chart may give that value"
			fault.Hint = "give it under roots in .garboard.yaml"
		}
	})
}

// leaveToRoots keeps a stand-in from claiming the Applications in a folder that is linted anyway.
// Read as a root, the folder has them as they are, with no guess above them.
func (r *reader) leaveToRoots(n *node) {
	isLinted := func(source model.Source) bool {
		return source.URL == "" && source.Tool != model.Helm && r.isBelowPath(source.Path)
	}
	isDeployer := func(resource model.Resource) bool { return isApplicationOrSet(resource.Object) }
	if !n.isForStandIn || len(n.sources) != 1 || !isLinted(n.sources[0]) {
		return
	}
	if slices.ContainsFunc(n.output.Resources, isDeployer) {
		n.used = nil
		n.output.Resources = slices.DeleteFunc(slices.Clone(n.output.Resources), func(each model.Resource) bool {
			return isCheckedAlone(each.Object)
		})
	}
}
