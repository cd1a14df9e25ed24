package diff

import (
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

// pair is one object in one folder, before and after, with what becomes of it.
type pair struct {
	hydrated.Pair
	// fields is shared by all pairs of the same two documents.
	fields []fields.Field
	// object is shared by the two pairs of an object that moves between folders.
	object *predict.Object
}

func (p *pair) place() hydrated.Place { return p.File().Place }

func (p *pair) action() fields.Action {
	if p.object.Unchanged {
		return Unchanged
	}
	return actionOf(p.Pair)
}

func actionOf(pair hydrated.Pair) fields.Action {
	switch {
	case pair.Before == nil:
		return fields.Added
	case pair.After == nil:
		return fields.Removed
	}
	return fields.Changed
}

// editedInAddon reports whether the pair is two versions of one of an addon's objects.
func (p *pair) editedInAddon() bool {
	return p.File().Level == hydrated.InAddon && p.action() == fields.Changed
}

// comparison is the step from the published tree to the next.
type comparison struct {
	before, after *hydrated.Tree
	compiled      Compiled
	permissions   permissions
	prediction    *predict.Prediction

	// pairs are the objects that differ, in the order of their files.
	pairs []*pair
	// reached are the objects that do not differ, but on which the step still has an effect.
	reached []*pair
	// applications are the Applications of clusters and addons that differ.
	applications map[hydrated.Place]*application
	// published holds the addons' objects that the step touches, by the addon that has them now.
	published map[hydrated.Place][]*predict.Object
}

func newComparison(before, after *hydrated.Tree, compiled Compiled, permitted permissions) *comparison {
	versions := map[string]string{}
	for _, cluster := range compiled.Clusters {
		versions[cluster.Name] = cluster.ArgoCD
	}
	differences := hydrated.Differences(before, after)
	c := &comparison{
		before:      before,
		after:       after,
		compiled:    compiled,
		permissions: permitted,
		published:   map[hydrated.Place][]*predict.Object{},
	}
	c.prediction = predict.Predict(predict.Input{
		Published:   before,
		Tip:         after,
		Differences: differences,
		Versions:    versions,
		HoldsData:   c.holdsData,
	})

	fieldsOf := map[hydrated.Versions][]fields.Field{}
	for _, difference := range differences {
		documents := difference.Documents()
		if _, known := fieldsOf[documents]; !known {
			fieldsOf[documents] = changedFields(documents)
		}
		c.pairs = append(c.pairs, &pair{difference, fieldsOf[documents], c.prediction.Of(difference)})
	}
	for _, object := range c.prediction.Objects {
		if object.Unchanged {
			c.reached = append(c.reached, &pair{Pair: object.Pair, object: object})
		}
		if object.Before != nil && object.Before.Level == hydrated.InAddon && object.Before.Owner.Addon != "" {
			c.published[object.Before.Owner] = append(c.published[object.Before.Owner], object)
		}
	}
	c.applications = changedApplications(c.pairs)
	return c
}

func changedFields(versions hydrated.Versions) []fields.Field {
	before, after := versions.Before, versions.After
	switch {
	case after == nil || after.Partial:
		return nil
	case before == nil:
		return content(after)
	case before.Partial:
		return nil
	}
	return fields.Compare(before.Body, after.Body)
}

// content returns the fields of a new object, less those that name it.
func content(object *hydrated.Document) []fields.Field {
	if object.IsCRD() {
		return nil
	}
	// Against an outline that has the top-level maps, each of their entries comes out as a field of its own.
	outline := map[string]any{"apiVersion": object.Body["apiVersion"], "kind": object.Kind}
	for _, key := range []string{"metadata", "spec", "data", "stringData"} {
		if manifest.Map(object.Body, key) != nil {
			outline[key] = map[string]any{}
		}
	}
	for _, key := range []string{"name", "namespace"} {
		if value := manifest.Get(object.Body, "metadata", key); value != nil {
			manifest.Map(outline, "metadata")[key] = value
		}
	}
	return fields.Compare(outline, object.Body)
}
