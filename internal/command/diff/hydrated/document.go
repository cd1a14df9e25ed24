package hydrated

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/manifest"
)

// Identity names an object within a cluster.
type Identity struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (i Identity) String() string { return i.Kind + "/" + i.Name }

// Compare orders by kind, then name.
func (i Identity) Compare(other Identity) int {
	return cmp.Or(
		cmp.Compare(i.Kind, other.Kind),
		cmp.Compare(i.Name, other.Name),
		cmp.Compare(i.Namespace, other.Namespace),
		cmp.Compare(i.Group, other.Group),
	)
}

// Is reports whether the object has an API group and one of the kinds.
func (i Identity) Is(group string, kinds ...string) bool {
	return i.Group == group && slices.Contains(kinds, i.Kind)
}

// IsApplication reports whether the object is one of Argo CD's Applications.
func (i Identity) IsApplication() bool { return i.Is(argo.Group, "Application") }

// IsProject reports whether the object is an AppProject.
func (i Identity) IsProject() bool { return i.Is(argo.Group, "AppProject") }

// IsCRD reports whether the object is a CustomResourceDefinition.
func (i Identity) IsCRD() bool { return i.Is("apiextensions.k8s.io", "CustomResourceDefinition") }

// IsNamespace reports whether the object is a Namespace.
func (i Identity) IsNamespace() bool { return i.Is("", "Namespace") }

// Document is the object that a file holds. Files with the same bytes share one.
type Document struct {
	Identity
	Blob objects.Hash
	Body map[string]any
	// Header has the object's type and metadata, which is enough to ask package argo about hooks and waves.
	Header *model.Object
	// Partial marks a Body that stops after the metadata.
	Partial bool
	// SkipsRendering marks a file that tells Argo CD to pass over it.
	SkipsRendering bool
}

// Text returns the string at a path of the body, or "".
func (d *Document) Text(path ...string) string { return manifest.String(d.Body, path...) }

// Annotated reports whether an annotation's comma-separated list has one of the values.
func (d *Document) Annotated(key string, values ...string) bool {
	return slices.ContainsFunc(argo.SplitList(d.Header.Annotations[key]), func(value string) bool {
		return slices.Contains(values, value)
	})
}

// HasOption reports whether the object's own sync options include one, such as "Force=true".
func (d *Document) HasOption(option string) bool { return d.Annotated(argo.OptionsAnnotation, option) }

// IsDeleteHook reports whether Argo CD runs the object when it deletes the Application.
func (d *Document) IsDeleteHook() bool {
	phases := argo.PhasesOf(d.Header)
	return phases.PreDelete || phases.PostDelete
}

// largeFile is the size from which a CRD is decoded only as far as its metadata, unless more is asked for.
const largeFile = 32 << 10

func decode(blob objects.Hash, data []byte, whole bool) *Document {
	data = manifest.Text(data)
	var document *Document
	if !whole && len(data) > largeFile {
		// The encoder sorts keys, so the metadata comes before the spec.
		head, _, _ := bytes.Cut(data, []byte("\nspec:"))
		document = parse(head)
		document.Partial = true
	}
	if document == nil || !document.IsCRD() {
		document = parse(data)
	}
	document.Blob = blob
	document.SkipsRendering = bytes.Contains(data, []byte("+argocd:skip-file-rendering"))
	return document
}

// parse gives a document without a kind for text that holds no object.
func parse(text []byte) *Document {
	value, _ := manifest.Decode(manifest.Document{Text: text, Line: 1})
	body := manifest.Map(value)
	header := &model.Object{
		APIVersion:   manifest.String(body, "apiVersion"),
		Kind:         manifest.String(body, "kind"),
		Namespace:    manifest.String(body, "metadata", "namespace"),
		Name:         manifest.String(body, "metadata", "name"),
		GenerateName: manifest.String(body, "metadata", "generateName"),
		Annotations:  manifest.StringMap(body, "metadata", "annotations"),
	}
	identity := Identity{
		Group:     header.Group(),
		Kind:      header.Kind,
		Namespace: header.Namespace,
		Name:      cmp.Or(header.Name, header.GenerateName),
	}
	return &Document{Identity: identity, Body: body, Header: header}
}
