package upgrade

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/edit"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/refusal"
)

// draft is the fleet's files with some edits, in memory. Its methods return another, and leave it as it is.
type draft struct {
	root string
	// originals holds the files that the fleet has read, and edited those that differ from them.
	originals, edited map[string][]byte
	// steps are the edits in order. The positions of each refer to the text that the one before has left.
	steps [][]model.Edit
	edits []Edit
	// err says why the last edit could not be made.
	err error
}

func newDraft(survey *compiler.Survey) draft {
	d := draft{root: survey.Root, originals: map[string][]byte{}, edited: map[string][]byte{}}
	for _, name := range survey.Inputs {
		// An input may be a folder, or a file that was only looked for.
		if data, err := d.readDisk(name); err == nil && name != lockName {
			d.originals[name] = data
		}
	}
	return d
}

func (d draft) readDisk(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(d.root, filepath.FromSlash(name)))
}

func (d draft) files() []string { return slices.Sorted(maps.Keys(d.originals)) }

func (d draft) content(name string) []byte {
	if data, ok := d.edited[name]; ok {
		return data
	}
	return d.originals[name]
}

func (d draft) text(name string) string { return string(manifest.Text(d.content(name))) }

// over returns options under which the compiler reads the draft.
func (d draft) over(options compiler.Options) compiler.Options {
	options.Edited = d.edited
	return options
}

// with makes edits, each of which a message describes.
func (d draft) with(edits []model.Edit, messages ...string) draft {
	d.edited = maps.Clone(d.edited)
	for _, inFile := range lists.GroupBy(edits, func(e model.Edit) string { return e.File }) {
		data, err := edit.Applied(d.content(inFile[0].File), inFile...)
		d.edited[inFile[0].File] = data
		d.err = errors.Join(d.err, err)
	}
	d.steps = append(slices.Clip(d.steps), edits)
	for i, message := range messages {
		if described := (Edit{edits[i].File, message}); !slices.Contains(d.edits, described) {
			d.edits = append(slices.Clip(d.edits), described)
		}
	}
	return d
}

func (d draft) replacing(mentions []mention) draft {
	var edits []model.Edit
	var messages []string
	for _, m := range mentions {
		edits = append(edits, m.edit())
		messages = append(messages, m.old+" becomes "+m.next)
	}
	return d.with(edits, messages...)
}

// withoutPin takes the version out of an override, and with it the override and the list that this leaves empty.
func (d draft) withoutPin(override model.VersionOverride) (draft, bool) {
	document, err := edit.Parse(override.At.File, d.content(override.At.File))
	if err != nil {
		return d, false
	}
	node := document.At(override.At)
	if node == nil || node.Name() != "version" {
		return d, false
	}
	// A helper that holds the override may serve other addons too.
	list := node.Parent().Parent()
	if list == nil || !list.IsList() || list.Name() != "overrides" {
		return d, false
	}
	message := "an override no longer pins " + override.Version
	if override.IsAlone {
		message = "the override that pinned " + override.Version + " is removed"
		node = node.Parent()
		hasOtherComments := strings.Count(list.Text(), "//") > strings.Count(node.Text(), "//")
		if len(list.Children()) == 1 && !hasOtherComments {
			node = list
		}
	}
	return d.with([]model.Edit{node.Remove()}, message), true
}

// withOverride returns the ways to give an addon a last override, the likeliest first.
func (d draft) withOverride(addon, override string) (ways []draft) {
	add := func(e model.Edit, err error) {
		way := d.with([]model.Edit{e}, "adds the override "+override)
		way.err = cmp.Or(err, way.err)
		ways = append(ways, way)
	}
	var parts []*edit.Node
	for _, name := range d.files() {
		if path.Ext(name) != ".cue" {
			continue
		}
		document, err := edit.Parse(name, d.content(name))
		if err != nil {
			continue
		}
		for _, list := range document.Lookup("addons", addon, "overrides") {
			add(list.Append(override))
		}
		for _, part := range document.Lookup("addons", addon) {
			if part.IsMapping() {
				parts = append(parts, part)
			} else {
				// These are the operands of an expression such as `_common & {…}`.
				parts = append(parts, part.Children()...)
			}
		}
	}
	if len(ways) > 0 {
		return ways
	}

	newList := "[\n\t" + override + ",\n]"
	if len(parts) > 0 {
		// Of the parts of an addon, the longest is its definition.
		longest := slices.MaxFunc(parts, func(a, b *edit.Node) int { return len(a.Text()) - len(b.Text()) })
		add(longest.Add("overrides", newList))
	}
	if document, err := edit.Parse(mainFile, d.content(mainFile)); err == nil {
		add(document.Root().Add("addons", cuetext.Label(addon)+": overrides: "+newList))
	}
	return ways
}

const (
	mainFile = "fleet.cue"
	lockName = "garboard.lock"
)

// write makes all of the edits on disk, or none.
func (d draft) write() error {
	for name := range d.edited {
		data, err := d.readDisk(name)
		if err != nil {
			return err
		}
		if !bytes.Equal(data, d.originals[name]) {
			return refusal.New(name+" has changed during the upgrade", "nothing was written; run it again")
		}
	}
	var undos []edit.Undo
	for _, step := range d.steps {
		undo, err := edit.Files{Root: d.root}.Apply(step...)
		if err != nil {
			for _, undo := range slices.Backward(undos) {
				err = errors.Join(err, undo())
			}
			return fmt.Errorf("cannot edit the fleet: %w", err)
		}
		undos = append(undos, undo)
	}
	return nil
}
