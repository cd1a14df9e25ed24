package handwritten

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

// rendering is what an Application's sources give.
type rendering struct {
	output  render.Output
	sources []model.Source
	// used names the user's files that they read, and the folders that they build as a whole.
	used           []string
	directoryBytes int
	// isUncertain is set when some objects were rendered without a values file or a plugin.
	isUncertain bool
	err         error
	// outOfFocus is what is known of an Application that was not rendered for that reason, or nil.
	outOfFocus *facts
	// isReached says that its charts, kustomizations or failed sources may read a file of the focus.
	isReached bool
}

// job is the rendering of one Application.
type job struct {
	*reader
	rendering
	application *node
	specs       []*sourceSpec
	cluster     helm.Capabilities
	// vary is passed on to every chart.
	vary string
	// survey is set if charts and kustomizations are only to be looked at.
	survey *survey
}

// renderApplication renders an Application's sources. If they fail, it tries again
// with commonAPIs, since the cluster may have CRDs that the repository does not deploy.
func (r *reader) renderApplication(ctx context.Context, application *node, vary string) rendering {
	attempt := func(apis []string) rendering {
		j := &job{reader: r, application: application, cluster: r.capabilities(apis), vary: vary}
		j.run(ctx)
		return j.rendering
	}
	added := r.addedAPIs(application)
	result := attempt(added)
	isRenderError := func(each diag.Finding) bool { return each.Rule == "" && !each.Unavailable() }
	if slices.ContainsFunc(diag.All(result.err), isRenderError) {
		if second := attempt(append(added, commonAPIs()...)); !isFailure(second.err) {
			return second
		}
	}
	return result
}

func (j *job) run(ctx context.Context) {
	j.specs = sourcesOf(j.application.Resource)
	if len(j.specs) == 0 && j.application.Body()["spec"] != nil {
		j.err = &diag.Finding{
			Rule:    ruleid.InvalidObject,
			At:      j.application.Origin.At("spec"),
			Message: "the Application has no source",
			Hint:    "add  source: {repoURL: ..., path: ..., targetRevision: ...}",
		}
	}
	table := j.Renderer.Kinds.NewTable(j.Kubernetes)
	for _, spec := range j.specs {
		output, err := j.render(ctx, spec)
		if !isFailure(err) {
			var unsettled error
			output.Resources, unsettled = j.Renderer.Settle(output.Resources, j.destinationNamespace(), table)
			err = errors.Join(err, unsettled)
		}
		j.err = errors.Join(j.err, diag.Place(pluginsAsNotChecked(err), spec.position()))
		j.output.Resources = withoutReplaced(j.output.Resources, output.Resources)
		j.output.Add(output)
	}
}

func (j *job) destinationNamespace() string {
	return argo.ReadDestination(j.application.Body()).Namespace
}

// withoutReplaced drops the objects that a later source has too: Argo CD takes the last.
func withoutReplaced(earlier, later []model.Resource) []model.Resource {
	if len(earlier) == 0 {
		return nil
	}
	identify := func(r model.Resource) [4]string { return [4]string{r.Group(), r.Kind, r.Namespace, r.Name} }
	replaced := map[[4]string]bool{}
	for _, each := range later {
		replaced[identify(each)] = each.Name != ""
	}
	return slices.DeleteFunc(slices.Clone(earlier), func(each model.Resource) bool { return replaced[identify(each)] })
}

// pluginsAsNotChecked turns each failure for lack of a plugin into not-checked, since Argo CD may have the plugin.
func pluginsAsNotChecked(err error) error {
	var all []error
	for _, each := range diag.All(err) {
		if each.Cause == model.CausePlugin {
			each.Rule = ruleid.NotChecked
			each.Hint = ""
		}
		all = append(all, &each)
	}
	return errors.Join(all...)
}

// render renders one source, and notes it in j.sources.
func (j *job) render(ctx context.Context, spec *sourceSpec) (render.Output, error) {
	if spec.malformed {
		return render.Output{}, errUnreadable
	}
	if err := spec.check(len(j.specs) > 1 || spec.path[1] == "sources"); err != nil {
		return render.Output{}, err
	}
	// A source with only a ref lends its files to the others.
	if spec.Path == "" && spec.Chart == "" {
		return render.Output{}, nil
	}

	j.sources = append(j.sources, model.Source{
		URL:     spec.RepoURL,
		Chart:   spec.Chart,
		Path:    spec.Path,
		Version: spec.TargetRevision,
		At:      spec.position(),
	})
	source := &j.sources[len(j.sources)-1]
	if spec.Plugin != nil {
		return j.underPlugin(ctx, spec), spec.pluginFault()
	}
	if spec.Chart != "" || strings.HasPrefix(spec.RepoURL, "oci://") {
		return j.publishedChart(ctx, spec, source)
	}
	return j.gitSource(ctx, spec, source)
}

// gitSource renders a folder of a git repository, with the tool that Argo CD would pick.
func (j *job) gitSource(ctx context.Context, spec *sourceSpec, source *model.Source) (render.Output, error) {
	source.Values = inlineLayers(spec, j.HelmVersion)
	repository, err := j.repository(ctx, spec.RepoURL, spec.TargetRevision)
	if err != nil {
		return render.Output{}, diag.Place(err, spec.at("repoURL"))
	}
	root, err := j.find(repository, spec.Path)
	if err != nil && standin.In(spec.RepoURL) {
		return render.Output{}, errStandIn // it may be another repository
	}
	if err != nil {
		return render.Output{}, err
	}
	folder := root.join(spec.Path)
	source.Resolved = folder.space.Commit()
	if folder.space.Local() {
		source.URL = ""
		source.Path = folder.name
	}
	if err := j.override(spec, folder); err != nil {
		return render.Output{}, err
	}
	source.Tool, err = spec.tool(folder)
	if err != nil {
		return render.Output{}, err
	}
	if source.Tool != model.Directory {
		j.use(folder)
	}
	if j.survey != nil && source.Tool != model.Directory {
		j.passOver(ctx, spec, folder, root)
		return render.Output{}, nil
	}
	switch source.Tool {
	case model.Helm:
		ref := helm.Ref{Space: folder.space, Path: folder.name}
		return j.chart(ctx, spec, source, chartLocation{ref: ref, root: root})
	case model.Kustomize:
		return j.kustomization(ctx, spec, folder)
	}
	return j.directory(spec, source, folder)
}

func (j *job) use(file location) {
	if file.space.Local() {
		j.used = append(j.used, file.name)
	}
}
