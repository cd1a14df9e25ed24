package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// markField is a top-level field that carries a document's number through a
// build. Unlike an annotation, no selector, hash or replacement sees it; and the
// library's own origin annotations take time quadratic in the transformers.
const markField = "x-garboard-document"

// origins traces the objects of a build back to where they were written.
type origins struct {
	marked []model.Origin
	// written holds the user's documents by their mark, and editors the user's files that may change them.
	written map[int]manifest.Document
	editors []*file
	// expected holds the objects that cannot carry a mark: generated ones, and the items of lists.
	expected []expectation
}

type expectation struct {
	kind, name string
	origin     func() model.Origin
}

func (o *origins) mark(origin model.Origin) int {
	o.marked = append(o.marked, origin)
	return len(o.marked)
}

func (o *origins) expect(kind, name string, origin func() model.Origin) {
	o.expected = append(o.expected, expectation{kind, name, origin})
}

func (s site) origin() model.Origin {
	origin := model.Origin{Position: s.position()}
	if s.file != nil && !s.file.local {
		origin.Via = s.file.name
	}
	return origin
}

var (
	generatorHash = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)
	blockStart    = regexp.MustCompile(`^( *)["']?\w+["']?:\s`)
	flowStart     = regexp.MustCompile(`^\s*\{\s*["'\w]`)
)

// markFile returns a file with a mark in each document. It edits the text, as
// encoding it again could change what the library makes of it.
func (g *gatherer) markFile(f *file, entry site) []byte {
	remote := model.Origin{Via: f.name}
	if !f.local {
		remote.Position = entry.position()
	}
	g.editors = slices.DeleteFunc(g.editors, func(editor *file) bool { return editor == f })

	// text is the result so far, and rest the input from the current line on.
	var text []byte
	rest := f.data
	line := 1
	for _, document := range manifest.Split(f.data) {
		for first := document.FirstLine(); line < first; line++ {
			end := bytes.IndexByte(rest, '\n') + 1
			text = append(text, rest[:end]...)
			rest = rest[end:]
		}

		mark := func() int {
			if !f.local {
				return g.mark(remote)
			}
			number := g.mark(document.Origin(f.name))
			g.written[number] = document
			return number
		}
		if indent := blockStart.FindSubmatch(rest); indent != nil {
			text = fmt.Appendf(text, "%s%s: %d\n", indent[1], markField, mark())
		} else if flowStart.Match(rest) {
			brace := bytes.IndexByte(rest, '{') + 1
			text = fmt.Appendf(text, "%s%q: %d, ", rest[:brace], markField, mark())
			rest = rest[brace:]
		}
		g.expectItems(f, document, remote)
	}
	return append(text, rest...)
}

// mayBeList spares most documents from being decoded.
func mayBeList(text []byte) bool {
	return bytes.HasPrefix(text, []byte("items:")) ||
		bytes.Contains(text, []byte("\nitems:")) ||
		bytes.Contains(text, []byte(`"items"`))
}

func (g *gatherer) expectItems(f *file, document manifest.Document, remote model.Origin) {
	if !mayBeList(document.Text) {
		return
	}
	items, _ := g.decoder.Objects(document) // the build reports a document that is not valid
	for _, item := range items {
		g.expect(item.Kind, item.Name, func() model.Origin {
			if !f.local {
				return remote
			}
			origin := document.ObjectOrigin(f.name, item)
			origin.Position = origin.At()
			return origin
		})
	}
}

// originOf goes by the object's mark. Without one it takes the longest expected name
// that the object's contains, since prefixes, suffixes and hashes only add to a name.
func (o *origins) originOf(object *model.Object, mark int, root *layer) model.Origin {
	if mark > 0 && mark <= len(o.marked) {
		return o.marked[mark-1]
	}
	best := expectation{origin: root.at.origin}
	name := generatorHash.ReplaceAllString(object.Name, "")
	for _, each := range o.expected {
		if each.kind == object.Kind && strings.Contains(name, each.name) && len(each.name) >= len(best.name) {
			best = each
		}
	}
	return best.origin()
}

func (g *gatherer) resources(root *layer, documents []built) ([]model.Resource, error) {
	var resources []model.Resource
	var faults []error
	for _, document := range documents {
		objects, err := g.decoder.Objects(manifest.Document{Text: g.restoreNames(document.JSON), Line: 1})
		if err != nil {
			faults = append(faults, faultAt(g.originOf(&model.Object{}, document.Mark, root), "", "%s", err))
		}
		for _, object := range objects {
			origin := g.originOf(object, document.Mark, root)
			if written, ok := g.written[document.Mark]; ok {
				origin = afterBuild(origin, written, object, g.editors)
			}
			resources = append(resources, model.Resource{Object: object, Origin: origin})
		}
	}
	return resources, errors.Join(faults...)
}

func (o *origins) noteEditor(f *file) {
	if f != nil && f.local {
		o.editors = append(o.editors, f)
	}
}
