package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// reading is a kustomization file that has no fault. Its fields are JSON, since each layer changes its own copy.
type reading struct {
	at      site
	written map[string]any
	fields  []byte
}

// read is layer.read, done once for each of the user's folders however many overlays include it.
func (g *gatherer) read(l *layer, entry site) (*types.Kustomization, error) {
	var k types.Kustomization
	if l.space.Local() {
		known, err := g.readings.Do(l.key(), func() (reading, error) {
			first := &layer{folder: l.folder}
			_, err := first.read(entry)
			fields, _ := json.Marshal(first.written) // it was decoded from JSON
			return reading{first.at, first.written, fields}, err
		})
		if err == nil && json.Unmarshal(known.fields, &k) == nil {
			l.at = known.at
			l.written = known.written
			return &k, nil
		}
	}
	// A fault, and a file of a git base, are placed at the entry that leads to them.
	return l.read(entry)
}

// read finds, decodes and checks the layer's kustomization file.
func (l *layer) read(entry site) (*types.Kustomization, error) {
	found, err := l.find(entry)
	if err != nil {
		return nil, err
	}
	l.at = site{file: found, document: manifest.Document{Line: 1}}
	if documents := manifest.Split(manifest.Text(found.data)); len(documents) > 0 {
		l.at.document = documents[0]
	}
	value, err := manifest.Decode(l.at.document)
	if failure, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, found.invalid(failure)
	}
	l.written = manifest.Map(value)
	var k types.Kustomization
	if k.Unmarshal(manifest.Encode(value)) != nil {
		if err := checkShape(value, reflect.TypeOf(k), l.at); err != nil {
			return nil, err
		}
		return nil, l.at.fault("", "the kustomization is not valid")
	}
	if k.CheckEmpty() != nil {
		return nil, l.at.fault("for one with no objects, write `resources: []`", "the kustomization is empty")
	}
	if problems := k.EnforceFields(); len(problems) > 0 {
		field, _, _ := strings.Cut(problems[0], " ")
		return nil, l.at.field(field).fault("", "%s", problems[0])
	}
	return &k, nil
}

func (l *layer) find(entry site) (*file, error) {
	if _, err := l.space.ReadDir(l.dir); err != nil {
		return nil, unreadable(l.space, l.dir, err, entry)
	}
	var found []*file
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		data, err := l.space.ReadFile(path.Join(l.dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, entry.place(err)
		}
		found = append(found, l.file(name, data))
	}
	switch len(found) {
	case 0:
		const hint = "add one that lists the folder's files under resources"
		return nil, entry.fault(hint, "%s has no kustomization.yaml", l.file(".", nil).name)
	case 1:
		return found[0], nil
	}
	return nil, entry.fault("delete one", "%s and %s are both kustomization files", found[0].name, found[1].name)
}

// checkShape finds the fields that keep a value from decoding into a type.
func checkShape(value any, want reflect.Type, at site) error {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if value == nil || want.Kind() == reflect.Interface {
		return nil
	}
	wanted := shapeOf(want)
	got := shapeOf(reflect.TypeOf(value))
	if wanted != got {
		hint := ""
		if wanted == "a string" && got != "a map" && got != "a list" {
			hint = "put the value in quotes"
		}
		return at.fault(hint, "%s must be %s, not %s", cmp.Or(at.path.String(), "the kustomization"), wanted, got)
	}

	var faults []error
	for i, item := range manifest.List(value) {
		faults = append(faults, checkShape(item, want.Elem(), at.field(strconv.Itoa(i))))
	}
	for _, key := range slices.Sorted(maps.Keys(manifest.Map(value))) {
		field := at.field(key)
		fieldType, known := typeOfField(want, key)
		if fieldType == nil {
			correction := suggest.Correct(key, known)
			faults = append(faults, field.place(&diag.Finding{
				Message:    fmt.Sprintf("a kustomization has no field %s", field.path),
				Hint:       correction.Hint(),
				Correction: correction,
			}))
			continue
		}
		faults = append(faults, checkShape(manifest.Get(value, key), fieldType, field))
	}
	return errors.Join(faults...)
}

// typeOfField returns the type under a key or, if there is none, the keys that there are.
func typeOfField(parent reflect.Type, key string) (found reflect.Type, known []string) {
	if parent.Kind() == reflect.Map {
		return parent.Elem(), nil
	}
	for _, field := range reflect.VisibleFields(parent) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		if strings.EqualFold(name, key) {
			return field.Type, nil
		}
		known = append(known, name)
	}
	return nil, known
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a map"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	}
	return "a number"
}
