// Package decode turns the text that renderers produce into objects, each
// distinct document once.
package decode

import (
	"errors"
	"fmt"

	"github.com/garboard/garboard/compiler/internal/cache"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// Decoder is shared by all the renders of a run. The zero value keeps nothing
// between runs, and forgets nothing within one.
type Decoder struct {
	// Store keeps what every renderer makes between runs.
	Store *cache.Store
	// Clock bounds what every renderer holds in memory.
	Clock *memo.Clock

	documents memo.Map[model.Digest, []*model.Object]
}

// New returns a decoder. Either argument may be nil.
func New(store *cache.Store, clock *memo.Clock) *Decoder {
	decoder := &Decoder{Store: store, Clock: clock}
	decoder.documents.Clock = clock
	return decoder
}

// Objects is manifest.Objects with a memory.
func (d *Decoder) Objects(document manifest.Document) ([]*model.Object, error) {
	key := memo.Key("document", document.Text)
	objects, err := d.documents.Do(key, func() ([]*model.Object, error) {
		return d.Store.Objects(key, func() ([]*model.Object, error) {
			return manifest.Objects(manifest.Document{Text: document.Text, Line: 1})
		})
	})
	if shared, ok := errors.AsType[*manifest.Error](err); ok {
		moved := *shared
		moved.Line += document.Line - 1
		return nil, &moved
	}
	return objects, err
}

// File returns the objects of a YAML or JSON file, with a fault for each
// document that fails. name is the file's path if local, and else its URL.
func (d *Decoder) File(data []byte, name string, local bool) ([]model.Resource, error) {
	var resources []model.Resource
	var faults []error
	for _, document := range manifest.SplitObjects(manifest.Text(data)) {
		objects, err := d.Objects(document)
		if failure, ok := errors.AsType[*manifest.Error](err); ok {
			faults = append(faults, describe(failure, name, local))
		} else if failure := manifest.CheckWhole(document); failure != nil && local {
			faults = append(faults, describe(failure, name, local))
		}
		for _, object := range objects {
			origin := model.Origin{Via: name, ViaLine: document.Line}
			if local {
				origin = document.ObjectOrigin(name, object)
			}
			resources = append(resources, model.Resource{Object: object, Origin: origin})
		}
	}
	return resources, errors.Join(faults...)
}

func describe(failure *manifest.Error, name string, local bool) error {
	if local {
		return &diag.Finding{Message: failure.Message, At: model.Position{File: name, Line: failure.Line}}
	}
	return &diag.Finding{Message: fmt.Sprintf("%s, line %d: %s", name, failure.Line, failure.Message)}
}
