package handwritten

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// survey is what can be told of an Application's charts and kustomizations without rendering or downloading them.
// It errs towards saying that they read a file, or lead to other Applications.
type survey struct {
	// passedOver counts the sources that were not rendered.
	passedOver int
	// inputs are the files and folders that they start from.
	inputs []location
	facts
}

// facts are about some files.
type facts struct {
	isChanged, mayLeadOn bool
	// crdGroups has the API groups of their CRDs, and "" for one whose group is not plain to see.
	crdGroups []string
}

func (f *facts) add(other facts) {
	f.isChanged = f.isChanged || other.isChanged
	f.mayLeadOn = f.mayLeadOn || other.mayLeadOn
	f.crdGroups = append(f.crdGroups, other.crdGroups...)
}

// renderInFocus renders an Application, unless the request has a focus that cannot reach it.
func (r *reader) renderInFocus(ctx context.Context, application *node) rendering {
	if r.Focus == nil {
		return r.renderApplication(ctx, application, "")
	}
	// To find the line of a field in a parent's template costs far more than all the rest of a survey.
	unplaced := *application
	unplaced.Origin.Locate = nil
	j := &job{reader: r, application: &unplaced, cluster: r.capabilities(nil), survey: &survey{}}
	j.run(ctx)
	if j.survey.passedOver == 0 && j.err == nil {
		return r.renderApplication(ctx, application, "")
	}

	found := j.survey.facts
	found.add(r.factsAbout(append(j.survey.inputs, j.otherFolders()...)))
	holdsApplications := slices.ContainsFunc(j.output.Resources, func(each model.Resource) bool {
		return isApplicationOrSet(each.Object)
	})
	isNeeded := found.isChanged || found.mayLeadOn || holdsApplications || r.Focus.Wants(application.Object)
	if j.survey.passedOver > 0 && !isNeeded {
		return rendering{sources: j.sources, used: j.used, outOfFocus: &found}
	}
	whole := r.renderApplication(ctx, application, "")
	whole.isReached = found.isChanged
	return whole
}

// otherFolders returns those of the sources that were not passed over: plain ones, and any that failed or has a plugin.
func (j *job) otherFolders() []location {
	var folders []location
	for _, source := range j.sources {
		if source.URL == "" {
			folders = append(folders, location{j.Space, source.Path})
			continue
		}
		if source.Path != "" {
			folders = append(folders, j.inOwnRepository(source.URL, source.Path)...)
		}
	}
	return folders
}

// inOwnRepository returns where a path may be, if a URL means the repository that is read.
func (r *reader) inOwnRepository(url, name string) []location {
	var places []location
	for _, each := range r.all {
		if len(each.urls) > 0 && !slices.Contains(each.urls, repoKey(url)) {
			continue
		}
		for _, root := range each.roots {
			places = append(places, location{r.Space, root}.join(name))
		}
	}
	return places
}

// templateMayReadChange goes by the part of each path of an ApplicationSet's template that is written out.
func (r *reader) templateMayReadChange(set *node) bool {
	template := manifest.Map(set.Body(), "spec", "template")
	for _, at := range argo.SourcePaths(template) {
		source := manifest.Get(template, at...)
		folder, _, isTemplated := strings.Cut(manifest.String(source, "path"), "{{")
		if isTemplated {
			folder = path.Dir(folder)
		}
		if manifest.String(source, "ref") != "" {
			folder = "."
		}
		if folder != "" && r.factsAbout(r.inOwnRepository(manifest.String(source, "repoURL"), folder)).isChanged {
			return true
		}
	}
	return false
}

// isOnlyFollowed reports whether an Application is rendered just for what it may lead to.
func (r *reader) isOnlyFollowed(n *node) bool {
	return r.Focus != nil && !n.isReached && !r.Focus.Wants(n.Object)
}

// passOver notes a source's inputs in place of rendering it. folder is zero for a published chart.
func (j *job) passOver(ctx context.Context, spec *sourceSpec, folder, root location) {
	j.survey.passedOver++
	stated, _ := json.Marshal([]any{spec.Helm, spec.Kustomize})
	if folder.space == nil {
		isArgos := strings.Contains(spec.Chart+spec.RepoURL, "argo")
		j.survey.add(facts{mayLeadOn: isArgos || namesRepository(stated)})
	} else {
		j.survey.inputs = append(append(j.survey.inputs, folder), foldersNamedIn(stated, folder)...)
	}
	j.survey.add(factsIn(stated))
	if spec.Helm == nil {
		return
	}

	names := slices.Clone(spec.Helm.ValueFiles)
	for _, parameter := range spec.Helm.FileParameters {
		names = append(names, parameter.Path)
	}
	chart := chartLocation{root: root}
	chart.ref.Space = folder.space
	chart.ref.Path = folder.name
	for _, written := range names {
		if strings.Contains(written, "://") {
			continue
		}
		// A file that only one revision has is found in that one, and the caller then wants both.
		inputs, _ := j.findInputs(ctx, spec, chart, written)
		for _, input := range inputs {
			if input.file.space != nil {
				j.use(input.file)
				j.survey.inputs = append(j.survey.inputs, input.file)
			}
			if input.file.space != nil && folder.space == nil {
				values, _ := input.file.space.ReadFile(input.file.name)
				j.survey.add(facts{mayLeadOn: namesRepository(values)})
			}
		}
	}
}

// factsAbout sums up some files and folders, with all that they name outside themselves.
func (r *reader) factsAbout(pending []location) (sum facts) {
	seen := map[location]bool{}
	for len(pending) > 0 {
		next := pending[0]
		pending = pending[1:]
		if !seen[next] {
			seen[next] = true
			found := r.scans.Get(next, func() scan { return r.scan(next) })
			sum.add(found.facts)
			pending = append(pending, found.names...)
		}
	}
	return sum
}

// scan is about one file, or one folder without its subfolders.
type scan struct {
	facts
	// names has its subfolders, and what its kustomization or chart names.
	names []location
}

func (r *reader) scan(at location) (found scan) {
	found.isChanged = r.isChanged(at)
	entries, err := at.space.ReadDir(at.name)
	if err != nil {
		data, _ := at.space.ReadFile(at.name)
		text := manifest.Text(data)
		found.add(factsIn(text))
		found.add(facts{mayLeadOn: path.Base(at.name) == "values.yaml" && namesRepository(text)})
		if base := path.Base(at.name); isKustomization(base) || base == chartFile || base == "requirements.yaml" {
			found.names = foldersNamedIn(text, at.join(".."))
		}
		return found
	}
	// A link to a folder above would never end.
	if at.space.Local() && r.Space.OnDisk(at.name) != filepath.Join(r.Space.Root(), at.name) {
		target := relative(r.Space.Root(), r.Space.OnDisk(at.name))
		found.names = append(found.names, location{r.Space, target})
		if file := (&layout{space: at.space}).kustomizationIn(at.name); file != "" {
			found.names = append(found.names, location{r.Space, file})
		}
		return found
	}
	const maxDepth = 40
	for _, entry := range entries {
		if entry.Name() != ".git" && strings.Count(at.name, "/") < maxDepth {
			found.names = append(found.names, at.join(entry.Name()))
		}
	}
	return found
}

// isChanged reports whether a path is one of the focus's files, or lies above or below one.
func (r *reader) isChanged(at location) bool {
	if !at.space.Local() {
		return false
	}
	for _, name := range []string{filepath.Join(r.Space.Root(), at.name), r.Space.OnDisk(at.name)} {
		isRelated := func(changed string) bool {
			return strings.HasPrefix(changed, name) && workspace.Holds(name, changed) ||
				strings.HasPrefix(name, changed) && workspace.Holds(changed, name)
		}
		if slices.ContainsFunc(r.Focus.Files, isRelated) {
			return true
		}
	}
	return false
}

// pathWithParent matches the paths that can lead out of a folder.
var pathWithParent = regexp.MustCompile(`[^\s"',:=\[\]{}\\]*\.\.(?:/[^\s"',\[\]{}\\]*)?`)

func foldersNamedIn(text []byte, folder location) []location {
	var named []location
	for line := range bytes.Lines(text) {
		if !bytes.Contains(line, []byte("..")) || bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) {
			continue
		}
		for _, name := range pathWithParent.FindAll(line, -1) {
			named = append(named, folder.join(string(name)))
		}
		// A name may have spaces in it.
		if item, isItem := bytes.CutPrefix(bytes.TrimSpace(line), []byte("- ")); isItem {
			named = append(named, folder.join(strings.Trim(string(item), ` "'`)))
		}
	}
	return named
}

// namesRepository reports whether some values may be for a chart of Applications, which is itself out of sight.
func namesRepository(values []byte) bool { return bytes.Contains(values, []byte("repoURL")) }

func factsIn(text []byte) (found facts) {
	has := func(words string) bool { return bytes.Contains(text, []byte(words)) }
	// These are the signs of an Application, of a cluster, and of Argo CD itself, whose version picks the Helm.
	signs := []string{"argocd-apps", "argoproj.io/secret-type", "argoproj/argocd", "argoproj/argo-cd/",
		"argoproj/argo-cd.git", "kind: ArgoCD\n", "name: argocd-cm"}
	found.mayLeadOn = slices.ContainsFunc(signs, has) ||
		has("argoproj.io/v1alpha1") && mayHoldArgo.Match(text) ||
		has("argo-cd") && namesArgoChart.Match(text)

	if has("kind: CustomResourceDefinition") || has(`"CustomResourceDefinition"`) {
		for _, rest := range bytes.Split(text, []byte("\n  group: "))[1:] {
			group, _, _ := bytes.Cut(rest, []byte("\n"))
			found.crdGroups = append(found.crdGroups, strings.Trim(string(group), ` "'`))
		}
		if len(found.crdGroups) == 0 {
			found.crdGroups = []string{""}
		}
	}
	return found
}
