package handwritten

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// sourceSpec is one source of an Application.
type sourceSpec struct {
	sourceFields
	application model.Resource
	path        model.Path
	// layers are the source as the Application has it, then the files that override it.
	layers []model.Layer
	// malformed is set when a field has the wrong type, which invalid-object reports.
	malformed bool
}

type sourceFields struct {
	RepoURL        string      `json:"repoURL"`
	Path           string      `json:"path"`
	Chart          string      `json:"chart"`
	TargetRevision string      `json:"targetRevision"`
	Ref            string      `json:"ref"`
	Helm           *helmFields `json:"helm"`
	Kustomize      *struct {
		kustomize.Edits
		Envsubst bool `json:"commonAnnotationsEnvsubst"`
	} `json:"kustomize"`
	Directory directoryFields `json:"directory"`
	Plugin    *struct {
		Name string `json:"name"`
	} `json:"plugin"`
}

// errUnreadable stops a source whose fault another rule reports.
var errUnreadable = &diag.Finding{
	Rule:    ruleid.NotChecked,
	Message: "the source is not rendered, as one of its fields has the wrong type",
}

func readSource(application model.Resource, path model.Path) *sourceSpec {
	spec := &sourceSpec{application: application, path: path}
	origin := model.Origin{Position: application.Origin.Position, Locate: func(inside model.Path) model.Position {
		return application.Origin.At(slices.Concat(path, inside)...)
	}}
	spec.add(model.Layer{Values: manifest.Map(application.Body(), path...), Origin: origin})
	return spec
}

func (s *sourceSpec) add(layer model.Layer) {
	s.layers = append(s.layers, layer)
	fields := s.layers[0].Values
	for _, upper := range s.layers[1:] {
		fields = manifest.Merge(fields, upper.Values)
	}
	data, _ := json.Marshal(fields)
	s.sourceFields = sourceFields{}
	s.malformed = kjson.UnmarshalCaseSensitivePreserveInts(data, &s.sourceFields) != nil
}

// at locates a field of the source.
func (s *sourceSpec) at(path ...string) model.Position {
	for _, layer := range slices.Backward(s.layers[1:]) {
		if layer.Origin.File != "" && manifest.Get(layer.Values, path[:min(len(path), 2)]...) != nil {
			return layer.Origin.At(path...)
		}
	}
	return s.layers[0].Origin.At(path...)
}

// position returns the line that says what the source is.
func (s *sourceSpec) position() model.Position {
	if s.Chart != "" {
		return s.at("chart")
	}
	return s.at("path")
}

func (s *sourceSpec) check(isMultiSource bool) error {
	failure := &diag.Finding{Rule: ruleid.InvalidObject}
	switch {
	case s.RepoURL == "":
		failure.Message = "the source has no repoURL"
		if s.layers[0].Values["repoURL"] == nil {
			failure.Rule = ruleid.NotChecked
			failure.Message = "the source is not rendered, as it has no repoURL"
		}
	case s.Path == "" && s.Chart == "" && (s.Ref == "" || !isMultiSource):
		failure.Message = "the source has neither a path nor a chart"
		failure.Hint = `for the repository's root, write  path: "."`
	case s.Chart != "" && s.TargetRevision == "":
		failure.Message = "a chart needs a targetRevision"
		failure.Hint = "add  targetRevision: <the chart's version>"
	default:
		return nil
	}
	failure.At = s.at()
	return failure
}

// override merges the .argocd-source files of a folder into the source.
func (j *job) override(spec *sourceSpec, folder location) error {
	for _, name := range argo.OverrideFiles(j.application.Name) {
		file := folder.join(name)
		if !file.exists() {
			continue
		}
		layers, err := j.readValues(file)
		if err != nil {
			return err
		}
		for _, layer := range layers {
			layer.Values = maps.Clone(layer.Values)
			for _, fixed := range []string{"repoURL", "path", "chart", "targetRevision"} {
				delete(layer.Values, fixed)
			}
			spec.add(layer)
			if spec.malformed {
				message := "a field of " + name + " has the wrong type for an Application's source"
				return &diag.Finding{At: layer.Origin.Position, Message: message}
			}
		}
	}
	return nil
}

// tool tells how Argo CD renders a folder.
func (s *sourceSpec) tool(folder location) (model.Tool, error) {
	entries, err := folder.space.ReadDir(folder.name)
	if err != nil {
		return "", err
	}
	var stated []string
	hasBlock := map[model.Tool]bool{
		model.Helm:      s.Helm != nil,
		model.Kustomize: s.Kustomize != nil,
		model.Directory: s.Directory.isSet(),
	}
	for tool := range hasBlock {
		if hasBlock[tool] {
			stated = append(stated, string(tool))
		}
	}
	slices.Sort(stated)
	switch {
	case s.Plugin != nil:
		return "", s.pluginFault()
	case len(stated) > 1:
		return "", &diag.Finding{
			At:      s.at(stated[1]),
			Message: fmt.Sprintf("the source has both %s and %s, which Argo CD refuses", stated[0], stated[1]),
			Hint:    "remove one of them",
		}
	case len(stated) == 1:
		return model.Tool(stated[0]), nil
	}
	tool := model.Directory
	for _, each := range entries {
		if strings.HasSuffix(each.Name(), chartFile) && !each.IsDir() {
			tool = model.Helm
		} else if isKustomization(each.Name()) {
			tool = model.Kustomize
		}
	}
	return tool, nil
}

// expand fills in the variables of Argo CD's build environment. As there, an unknown one becomes empty.
func (s *sourceSpec) expand(text, kubernetes string) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"$":                                 "$",
			"KUBE_VERSION":                      kubernetes,
			"ARGOCD_APP_NAME":                   s.application.Name,
			"ARGOCD_APP_NAMESPACE":              argo.ReadDestination(s.application.Body()).Namespace,
			"ARGOCD_APP_PROJECT_NAME":           manifest.String(s.application.Body(), "spec", "project"),
			"ARGOCD_APP_SOURCE_PATH":            s.Path,
			"ARGOCD_APP_SOURCE_REPO_URL":        s.RepoURL,
			"ARGOCD_APP_SOURCE_TARGET_REVISION": s.TargetRevision,
			// The commit is yet to be made.
			"ARGOCD_APP_REVISION":         strings.Repeat("a", 40),
			"ARGOCD_APP_REVISION_SHORT":   "aaaaaaa",
			"ARGOCD_APP_REVISION_SHORT_8": "aaaaaaaa",
		}[name]
	})
}

func (s *sourceSpec) pluginFault() error {
	return &diag.Finding{
		Rule:    ruleid.NotChecked,
		Cause:   model.CausePlugin,
		At:      s.at("plugin"),
		Message: "a plugin renders this source, and garboard starts no programs",
	}
}
