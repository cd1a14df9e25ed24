package kustomize

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

// A field that a patch or an overlay set is reported there, and not in the base.

// afterPatch returns the origin of an object that a patch has changed.
func afterPatch(before model.Resource, after *model.Object, patch Patch) model.Origin {
	origin := before.Origin
	origin.Locate = func(field model.Path) model.Position {
		if fields.ChangedAt(before.Body(), after.Body(), field) {
			return patch.Origin.Position
		}
		return before.Origin.At(field...)
	}
	return origin
}

// afterBuild returns the origin of a built object that came from one of the user's documents.
// The library does not say what changed a field, so the files that could have are searched for it.
func afterBuild(origin model.Origin, written manifest.Document, object *model.Object, editors []*file) model.Origin {
	base := origin
	before := sync.OnceValue(func() any {
		value, _ := manifest.Decode(written)
		return value
	})
	origin.Locate = func(field model.Path) model.Position {
		// Prefixes, suffixes and hashes change names without being written out.
		if fields.ChangedAt(before(), object.Body(), field) && field[len(field)-1] != "name" {
			if at := findEdit(editors, field[len(field)-1], manifest.Get(object.Body(), field...)); at.File != "" {
				return at
			}
		}
		return base.At(field...)
	}
	return origin
}

// findEdit returns the first line that has a field's key and value, or else its value, or else its key.
func findEdit(editors []*file, key string, value any) model.Position {
	wanted := [][]string{{key}}
	if value != nil && manifest.Map(value) == nil && manifest.List(value) == nil {
		wanted = [][]string{{key, fmt.Sprint(value)}, {fmt.Sprint(value)}, {key}}
	}
	for _, texts := range wanted {
		for _, editor := range editors {
			for n, line := range strings.Split(string(editor.data), "\n") {
				if mentionsAll(line, texts) {
					return model.Position{File: editor.name, Line: n + 1}
				}
			}
		}
	}
	return model.Position{}
}

// mentionsAll reports whether a line of YAML has each text as a scalar, a key, or the end of a JSON pointer.
func mentionsAll(line string, texts []string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\"',{}[]", r) })
	for _, text := range texts {
		isText := func(word string) bool {
			return word == text || word == text+":" || strings.HasSuffix(word, "/"+text)
		}
		if !slices.ContainsFunc(words, isText) {
			return false
		}
	}
	return true
}
