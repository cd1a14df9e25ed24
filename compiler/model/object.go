package model

import (
	"strings"
	"sync"

	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/internal/quick"
)

// Digest is a SHA-256.
type Digest [32]byte

// Object is one Kubernetes object, as a client decodes it.
type Object struct {
	APIVersion, Kind              string
	Namespace, Name, GenerateName string
	// Labels and Annotations hold the entries whose values are strings.
	Labels, Annotations map[string]string
	// JSON is compact, with sorted keys. Digest is its hash, so equal objects
	// have equal digests.
	JSON   []byte
	Digest Digest
	// YAML is the object as it is written to the output.
	YAML []byte

	decode sync.Once
	body   map[string]any
}

// Body returns the whole object, decoded on first use. Numbers are int64 or
// float64. Every caller gets the same map: copy it before a change.
func (o *Object) Body() map[string]any {
	o.decode.Do(func() {
		if body, ok := quick.JSON(o.JSON); ok {
			o.body = body
		} else if kjson.UnmarshalCaseSensitivePreserveInts(o.JSON, &o.body) != nil {
			o.body = nil
		}
	})
	return o.body
}

// Group returns the API group, which is "" for the core group.
func (o *Object) Group() string {
	if group, _, ok := strings.Cut(o.APIVersion, "/"); ok {
		return group
	}
	return ""
}

// String returns "Kind/name".
func (o *Object) String() string {
	if o.Name == "" {
		return o.Kind + "/" + o.GenerateName
	}
	return o.Kind + "/" + o.Name
}

// Resource is an object together with the place where it was written.
type Resource struct {
	*Object
	Origin Origin
}

// File is one file of the generated tree.
type File struct {
	// Path uses slashes and is relative to the tree's root.
	Path string
	Data []byte
	// Digest identifies Data: files with one digest have the same bytes.
	Digest Digest
	// Object is what the file holds; nil for the marker and for kustomization.yaml.
	Object *Object
}
