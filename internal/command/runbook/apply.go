package runbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/shell"
)

// send passes objects of an Application to apply or create, on the cluster that it deploys to.
func (p *planner) send(function string, from *model.Application, objects []*model.Object) {
	if len(objects) == 0 {
		return
	}
	if p.Tree == "" {
		p.carries = true
		p.sendText(function, from.Cluster, objects)
		return
	}
	paths := p.pathsIn(from.Folder)
	var files strings.Builder
	for _, object := range objects {
		if path, written := paths[object.Digest]; written {
			fmt.Fprintf(&files, " \\\n%s-f \"$tree\"/%s", strings.Repeat("\t", p.depth+1), shell.Quote(path))
		}
	}
	p.retry(function+" "+contextOf(from.Cluster)+files.String(), "")
}

// sendText is send for objects that are written into the script.
func (p *planner) sendText(function, cluster string, objects []*model.Object) {
	var documents strings.Builder
	for _, object := range objects {
		if holdsSecret(object) && p.err == nil {
			p.err = fmt.Errorf("%s holds a secret, which a script may not carry; "+
				"set fleet.out and run `garboard compile`, so that the script can read it there", label(object))
		}
		documents.WriteString("---\n" + string(object.YAML))
	}
	p.retry(function+" "+contextOf(cluster)+" -f -", documents.String())
}

func holdsSecret(object *model.Object) bool {
	if kindOf(object) == "secret" {
		return len(manifest.Map(object.Body(), "data"))+len(manifest.Map(object.Body(), "stringData")) > 0
	}
	return kindOf(object) != crdKind && secret.Find(string(object.YAML)) != ""
}

// pathsIn returns the file of each object in a folder of the tree.
func (p *planner) pathsIn(folder string) map[model.Digest]string {
	paths := map[model.Digest]string{}
	for _, file := range p.result.Files {
		if file.Object != nil && strings.HasPrefix(file.Path, folder+"/") {
			paths[file.Object.Digest] = file.Path
		}
	}
	return paths
}

// newObject makes an object that is not in the tree.
func (p *planner) newObject(apiVersion, kind string, metadata metadata, fields map[string]any) *model.Object {
	header := map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
	object, err := manifest.From(manifest.Merge(fields, header))
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return &model.Object{}
	}
	return object
}

type metadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// sync applies the objects of one phase, a wave at a time, as Argo CD would.
// onFailure follows the wait for a hook, as shell code.
func (p *planner) sync(addon *model.Application, objects []*model.Object, onFailure string) {
	defined := map[string]bool{}
	for _, object := range objectsOf(addon) {
		if crd, ok := kube.ParseCRD(object); ok {
			defined[strings.ToLower(crd.Kind)+"."+crd.Group] = true
		}
	}

	for _, wave := range sortedGroups(objects, argo.WaveOf) {
		slices.SortStableFunc(wave, func(a, b *model.Object) int { return cmp.Compare(rank(a), rank(b)) })
		oneByOne, together := split(wave, func(object *model.Object) bool {
			return object.Name == "" || argo.IsHook(object) && runsOnce(object)
		})
		// The addon's own webhook may have to admit its custom resources, so its controller comes first.
		custom, ordinary := split(together, func(object *model.Object) bool { return defined[kindOf(object)] })

		p.send("apply", addon, ordinary)
		p.awaitRollouts(addon.Cluster, ordinary)
		p.send("apply", addon, custom)
		for _, object := range oneByOne {
			p.runHook(addon, object, onFailure)
		}
	}
}

func runsOnce(object *model.Object) bool { return isKind("job.batch", "pod")(object) }

func (p *planner) awaitRollouts(cluster string, objects []*model.Object) {
	for _, object := range lists.Filter(objects, isKind("daemonset.apps", "deployment.apps", statefulSetKind)) {
		// kubectl cannot tell when such a rollout is done.
		if !p.NoWait && manifest.String(object.Body(), "spec", "updateStrategy", "type") != "OnDelete" {
			p.call("rolled_out", contextOf(cluster), object.Namespace, kindOf(object)+"/"+object.Name)
		}
	}
}

// runHook starts a hook afresh, and waits for it.
func (p *planner) runHook(addon *model.Application, object *model.Object, onFailure string) {
	context := contextOf(addon.Cluster)
	name := `"$created"`
	switch {
	case !argo.IsHook(object):
		p.comment("%s is left to Argo CD: it has no name, so each run would add another.", label(object))
		return
	case object.Name == "":
		p.send("create", addon, []*model.Object{object})
	default:
		name = shell.Quote(kindOf(object) + "/" + object.Name)
		p.call("remove", context, object.Namespace, kindOf(object), object.Name)
		p.send("apply", addon, []*model.Object{object})
	}
	if !p.NoWait && runsOnce(object) {
		p.code("succeeded %s %s %s%s", context, shell.Quote(object.Namespace), name, onFailure)
		// Even a finished pod holds its claim, and no later step knows this one's name.
		if object.Name == "" && isPreDelete(object) && mountsClaim(object) {
			p.code(`remove %s %s "${created#*/}"`, context, shell.Join(object.Namespace, kindOf(object)))
		}
	}
}
