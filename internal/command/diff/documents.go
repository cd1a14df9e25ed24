package diff

import (
	"bytes"
	"cmp"
	"path"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// document is the object in one file, on either side.
type document struct {
	Identity
	body map[string]any
	// partial marks a body with nothing but the object's type and metadata.
	partial bool
}

func (d *document) text(path ...string) string { return manifest.String(d.body, path...) }

func (d *document) annotation(key string) string { return d.text("metadata", "annotations", key) }

// annotated reports whether an annotation's comma-separated list has one of the values.
func (d *document) annotated(key string, values ...string) bool {
	for item := range strings.SplitSeq(d.annotation(key), ",") {
		for _, value := range values {
			if strings.TrimSpace(item) == value {
				return true
			}
		}
	}
	return false
}

func (d *document) is(group, kind string) bool { return d.Group == group && d.Kind == kind }

func (d *document) isApplication() bool { return d.is("argoproj.io", "Application") }

// isHook reports whether Argo CD creates the object anew instead of applying and pruning it.
func (d *document) isHook() bool { return argo.IsHook(d.withAnnotations()) }

func (d *document) isDeleteHook() bool {
	phases := argo.PhasesOf(d.withAnnotations())
	return phases.PreDelete || phases.PostDelete
}

// withAnnotations returns an object that has only the document's annotations, which is all that hooks depend on.
func (d *document) withAnnotations() *model.Object {
	return &model.Object{Annotations: manifest.StringMap(d.body, "metadata", "annotations")}
}

// documents decodes each distinct file once.
type documents struct {
	store   objects.Store
	decoded map[objects.Hash]*document
}

func newDocuments(store objects.Store) *documents {
	return &documents{store, map[objects.Hash]*document{}}
}

// decodeAll decodes files on all cores. Each is mapped to whether its whole body is needed.
func (d *documents) decodeAll(files map[objects.Hash]bool) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for hash, whole := range files {
		if known := d.decoded[hash]; hash.IsZero() || known != nil && (!known.partial || !whole) {
			continue
		}
		blob, err := d.store.Read(hash)
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
		decoded := &document{}
		d.decoded[hash] = decoded
		group.Go(func() error {
			*decoded = decode(blob.Data, whole)
			return nil
		})
	}
	return group.Wait()
}

// get returns a decoded file. One that holds no object, as after an edit by hand, is of kind File.
func (d *documents) get(name string, hash objects.Hash) *document {
	found := d.decoded[hash]
	if found != nil && found.Kind == "" {
		return &document{Identity: Identity{Kind: "File", Name: path.Base(name)}, partial: true}
	}
	return found
}

// folder returns the objects in a folder of a tree, by file.
func (d *documents) folder(root objects.Hash, name string) (map[objects.Entry]*document, error) {
	folder, err := objects.Find(d.store, root, name)
	if err != nil {
		return nil, err
	}
	entries, err := objects.ReadTree(d.store, folder.Folder())
	if err != nil {
		return nil, err
	}
	found := map[objects.Entry]*document{}
	for _, entry := range entries {
		if entry.Mode.IsFile() && entry.Name != tree.Index {
			if err := d.decodeAll(map[objects.Hash]bool{entry.Hash: false}); err != nil {
				return nil, err
			}
			found[entry] = d.get(entry.Name, entry.Hash)
		}
	}
	return found, nil
}

// largeFile is the size from which an added or removed object, nearly always a
// CRD, is named but not read.
const largeFile = 32 << 10

func decode(data []byte, whole bool) document {
	data = manifest.Text(data)
	if !whole && len(data) > largeFile {
		if found := decode(head(data), true); found.Kind == "CustomResourceDefinition" {
			found.partial = true
			return found
		}
	}
	value, _ := manifest.Decode(manifest.Document{Text: data, Line: 1})
	found := document{body: manifest.Map(value)}
	found.Kind, found.Namespace = found.text("kind"), found.text("metadata", "namespace")
	found.Name = cmp.Or(found.text("metadata", "name"), found.text("metadata", "generateName"))
	if group, _, ok := strings.Cut(found.text("apiVersion"), "/"); ok {
		found.Group = group
	}
	return found
}

// head returns the lines before the top-level spec, which the encoder writes after the metadata.
func head(data []byte) []byte {
	before, _, _ := bytes.Cut(data, []byte("\nspec:"))
	return before
}
