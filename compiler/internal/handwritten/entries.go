package handwritten

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// entry is something that a person may apply by hand: a file, a kustomization or a chart.
type entry struct {
	// name is the file, or the folder.
	name      string
	tool      model.Tool
	resources []model.Resource
	err       error
}

// findEntries returns the entries that hold anything of Argo CD's, sorted.
func (r *reader) findEntries(ctx context.Context) []*entry {
	s := &survey{space: r.Space, kustomizations: map[string][]string{}, bases: map[string][]string{}, charts: map[string]bool{}}
	wanted := map[string]bool{}
	for i, name := range r.paths {
		for _, file := range r.filesOf(name) {
			wanted[file] = true
			s.lookAround(path.Dir(file), r.all[i].top)
		}
	}
	var entries []*entry
	seen := map[string]bool{}
	for next := s.entries(slices.Sorted(maps.Keys(wanted))); len(next) > 0 && ctx.Err() == nil; {
		r.readEntries(ctx, s, next)
		read := next
		entries, next = append(entries, read...), nil
		// A base that is missing need not hide the Applications beside it.
		for _, each := range read {
			if each.tool == model.Kustomize && each.err != nil {
				next = append(next, slices.DeleteFunc(s.wholeParts(each.name), func(part *entry) bool {
					repeated := seen[part.name]
					seen[part.name] = true
					return repeated
				})...)
			}
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.tool, b.tool)) })
	return slices.DeleteFunc(entries, func(each *entry) bool { return len(each.resources) == 0 && each.err == nil })
}

func (r *reader) readEntries(ctx context.Context, s *survey, entries []*entry) {
	parallel.Each(ctx, len(entries), func(i int) {
		switch each := entries[i]; each.tool {
		case model.Helm:
			each.resources, each.err = r.renderAlone(ctx, each.name)
		case model.Kustomize:
			each.resources, each.err = r.buildAlone(ctx, each.name, s.kustomizationIn(each.name))
		default:
			each.resources, each.err = r.readFile(each.name)
		}
	})
}

// filesOf returns the files at a path that may be manifests.
func (r *reader) filesOf(name string) []string {
	if info, err := r.Space.Stat(name); err != nil || !info.IsDir() {
		return []string{name}
	}
	var files []string
	err := r.Space.Walk(name, func(name string, isDir bool) error {
		base := path.Base(name)
		if isDir && (base == "node_modules" || base == ".terraform" || (location{r.Space, name}).join(tree.Marker).exists()) {
			return fs.SkipDir
		}
		if !isDir && (isManifestName(strings.ToLower(base)) || isKustomization(base)) {
			files = append(files, name)
		}
		return nil
	})
	if err != nil {
		report(r.Collector, &diag.Finding{Rule: ruleid.NotChecked, Message: err.Error()}, model.Resource{}, nil)
	}
	return files
}

var (
	// ofInterest finds, without parsing, the text that may hold an object for which concerns holds.
	ofInterest = regexp.MustCompile(`argoproj\.io/|argocd-(cm|rbac-cm|apps)|kind"?:\s*["']?Secret\b`)
	// ofArgo is stricter: a whole kustomization or chart is rendered for it.
	ofArgo       = regexp.MustCompile(`kind"?:\s*["']?(Application|ApplicationSet|AppProject)\b|name: *["']?argocd-apps\b|argocd\.argoproj\.io/secret-type|name"?:\s*["']?argocd-(rbac-)?cm\b`)
	argoKind     = regexp.MustCompile(`(?m)^(?:\s*"kind"|kind)\s*:\s*["']?(Application|ApplicationSet|AppProject)\b`)
	templateLine = regexp.MustCompile(`(?m)^\s*(\{\{-? *(if|range|with|end|define)\b|\{%|%\{|#@)`)
)

// concerns reports whether an object is checked even if no Application deploys it.
func concerns(object *model.Object) bool {
	isSettings := object.Kind == "ConfigMap" && (object.Name == "argocd-cm" || object.Name == "argocd-rbac-cm")
	return argo.IsOwnKind(object) || isSettings || argo.IsSecret(object) && object.Body()["sops"] == nil
}

func (r *reader) readFile(name string) (resources []model.Resource, err error) {
	data, err := r.Space.ReadFile(name)
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil // a broken link
		}
		return nil, &diag.Finding{Rule: ruleid.NotChecked, Message: err.Error(), At: model.Position{File: name}}
	}
	text := manifest.Text(data)
	if !ofInterest.Match(text) {
		return nil, nil
	}
	if templateLine.Match(text) && argoKind.Match(text) {
		if _, err := r.Renderer.Decoder.File(text, name, true); err != nil {
			return nil, &diag.Finding{Rule: ruleid.NotChecked, At: diag.All(err)[0].At, Message: name + " is a template for another tool, so it is not checked"}
		}
	}
	for _, document := range manifest.Split(text) {
		objects, failed := r.Renderer.Decoder.Objects(document)
		if invalid, ok := errors.AsType[*manifest.Error](failed); ok && argoKind.Match(document.Text) && strings.Contains(string(document.Text), argo.Group+"/") {
			err = errors.Join(err, &diag.Finding{Rule: ruleid.Schema, Message: invalid.Message, At: model.Position{File: name, Line: invalid.Line}})
		}
		for _, object := range objects {
			if concerns(object) {
				resources = append(resources, model.Resource{Object: object, Origin: document.ObjectOrigin(name, object)})
			}
		}
	}
	return resources, err
}

func (r *reader) buildAlone(ctx context.Context, folder, file string) ([]model.Resource, error) {
	request := kustomize.Request{Space: r.Space, Dir: folder, Capabilities: r.capabilities(nil)}
	output, err := r.Renderer.Kustomization(ctx, request, model.Position{File: file, Line: 1})
	return slices.DeleteFunc(slices.Clone(output.Resources), func(each model.Resource) bool {
		return !concerns(each.Object) || each.Origin.Via != "" && argo.IsSecret(each.Object)
	}), excuse(err)
}

// renderAlone renders a chart with its own values. Whoever installs it may give more, so a lack of them is no error.
func (r *reader) renderAlone(ctx context.Context, folder string) ([]model.Resource, error) {
	at := model.Position{File: path.Join(folder, chartFile), Line: 1}
	output, err := r.Renderer.Chart(ctx, render.ChartRequest{
		Ref: helm.Ref{Space: r.Space, Path: folder}, At: at,
		Release: helm.Release{Name: "release", Namespace: defaultNamespace, Capabilities: r.capabilities(nil)},
	})
	lack := &diag.Finding{Rule: ruleid.NotChecked, Hint: "lint the Application that deploys it too", Message: "no Application in the input deploys this chart, and with its own values alone "}
	switch {
	case err != nil:
		first := diag.All(err)[0]
		if first.Unavailable() {
			return nil, err
		}
		lack.At, lack.Message = first.At, lack.Message+"it fails: "+first.Message
	case len(output.Charts[0].Unset) > 0:
		first := output.Charts[0].Unset[0]
		lack.At, lack.Message = first.At, lack.Message+first.Expression+" is not set"
	default:
		resources := r.traced(output.Resources, location{r.Space, folder}, nil)
		return slices.DeleteFunc(resources, func(each model.Resource) bool {
			return !concerns(each.Object) || argo.IsSecret(each.Object) && each.Labels[argo.SecretTypeLabel] == ""
		}), nil
	}
	return nil, lack
}
