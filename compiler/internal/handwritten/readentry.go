package handwritten

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

// readEntries returns the entries with their objects, and a chart once for each of its installations.
func (r *reader) readEntries(ctx context.Context, folders *layout, entries []*entry) []*entry {
	read := make([][]*entry, len(entries))
	parallel.Each(ctx, len(entries), func(i int) {
		read[i] = []*entry{entries[i]}
		switch each := entries[i]; each.tool {
		case model.Helm:
			read[i] = r.readChart(ctx, each.name)
		case model.Kustomize:
			each.resources, each.err = r.buildAlone(ctx, each.name, folders.kustomizationIn(each.name))
		default:
			each.resources, each.err = r.readFile(each.name)
		}
	})
	return slices.Concat(read...)
}

// isCheckedAlone reports whether an object is checked even if no Application deploys it.
func isCheckedAlone(object *model.Object) bool {
	isSettings := object.Kind == "ConfigMap" && (object.Name == "argocd-cm" || object.Name == "argocd-rbac-cm")
	isForArgoCD := argo.IsOwnKind(object) || argo.MeantKind(object) != ""
	return isForArgoCD || isSettings || argo.IsSecret(object) && object.Body()["sops"] == nil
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
	if !mayHoldChecked.Match(text) && !bytes.Contains(text, []byte("argocd-application-controller")) {
		return nil, nil
	}
	if templateLine.Match(text) && argoKind.Match(text) {
		if _, err := r.Renderer.Decoder.File(text, name, true); err != nil {
			message := name + " is a template for another tool, so it is not checked"
			return nil, &diag.Finding{Rule: ruleid.NotChecked, At: diag.All(err)[0].At, Message: message}
		}
	}
	for _, document := range manifest.SplitObjects(text) {
		objects, failed := r.Renderer.Decoder.Objects(document)
		invalid, ok := errors.AsType[*manifest.Error](failed)
		if !ok {
			invalid = manifest.CheckWhole(document)
		}
		if invalid != nil && isMeantForArgoCD(document) {
			at := model.Position{File: name, Line: invalid.Line}
			err = errors.Join(err, &diag.Finding{Rule: ruleid.Schema, Message: invalid.Message, At: at})
		}
		for _, object := range objects {
			r.argoCDs.addObject(object)
			if isCheckedAlone(object) {
				origin := document.ObjectOrigin(name, object)
				resources = append(resources, model.Resource{Object: object, Origin: origin})
			}
		}
	}
	return resources, err
}

// isMeantForArgoCD looks at a document that is no valid object.
func isMeantForArgoCD(document manifest.Document) bool {
	if argoKind.Match(document.Text) && strings.Contains(string(document.Text), argo.Group+"/") {
		return true
	}
	// With its apiVersion or kind lost or misspelt, the other and a whole spec must show it. A patch has less.
	body, _ := manifest.Decode(document)
	hasHalfOfType := argoKind.Match(document.Text) || manifest.String(body, "apiVersion") == argo.APIVersion
	hasSpec := manifest.Get(body, "spec", "project") != nil && manifest.Get(body, "spec", "destination") != nil
	lacksType := manifest.Get(body, "apiVersion") == nil || manifest.Get(body, "kind") == nil
	return lacksType && hasHalfOfType && hasSpec && manifest.String(body, "metadata", "name") != ""
}

func (r *reader) buildAlone(ctx context.Context, folder, file string) ([]model.Resource, error) {
	request := r.kustomizeRequest(location{r.Space, folder}, r.capabilities(nil))
	output, err := r.Renderer.Kustomization(ctx, request, model.Position{File: file, Line: 1})
	r.argoCDs.add(output.Resources)
	return slices.DeleteFunc(slices.Clone(output.Resources), func(each model.Resource) bool {
		return !isCheckedAlone(each.Object) || each.Origin.Via != "" && argo.IsSecret(each.Object)
	}), pluginsAsNotChecked(err)
}
