// Package predict is a small model of Argo CD. It says what becomes of each object when the clusters, having synced
// one tree, see another.
//
// A hub's root Application syncs the clusters' Applications, those sync the addons' Applications, and those sync
// everything else. The model follows that order, so that what happens to an Application is known before its objects
// are looked at. For each object it asks two questions: does the Application that has it now delete it (release.go),
// and what does the Application that wants it do (apply.go)?
package predict

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/immutable"
)

// Input is a step from one tree to another.
type Input struct {
	// Published and Tip share a Reader.
	Published, Tip *hydrated.Tree
	// Differences are those between the two trees.
	Differences []hydrated.Pair
	// Versions holds the version of Argo CD that each hub states.
	Versions map[string]string
	// HoldsData reports whether deleting an object loses data.
	HoldsData func(*hydrated.File) bool
}

// Object is one object on one cluster. Its two files may be in the folders of different Applications.
type Object struct {
	hydrated.Pair
	// Unchanged marks an object whose file is the same in both trees, but which the step still reaches.
	Unchanged bool
	Outcome
}

// Prediction is what a step does.
type Prediction struct {
	// Objects has those that differ between the trees, and the unchanged ones that have an effect.
	Objects    []*Object
	simulation *simulation
}

// Of returns the object of one of the input's differences.
func (p *Prediction) Of(pair hydrated.Pair) *Object { return p.simulation.byFile[pair.File()] }

// Cascades reports whether the published Application of a place is deleted in a way that deletes its objects.
func (p *Prediction) Cascades(place hydrated.Place) bool {
	application := p.simulation.publishedApplication(place)
	return application != nil && application.deleted && application.mayCascade()
}

// RendersNothing reports whether a place has an Application at the tip, but no object for it other than hooks.
func (p *Prediction) RendersNothing(place hydrated.Place) bool {
	s := p.simulation.tipSpec(place)
	return s != nil && s.folder != "" && p.simulation.rendersNothing(s)
}

// simulation is one run of the model.
type simulation struct {
	Input
	checker *immutable.Checker

	levels  [hydrated.InAddon + 1][]*Object
	objects map[objectKey]*Object
	byFile  map[*hydrated.File]*Object
	// formerNames maps the new name of a renamed cluster to its published one.
	formerNames map[string]string

	// These remember what has been read or worked out.
	applications map[hydrated.Place]*application
	tipSpecs     map[hydrated.Place]*spec
	projects     map[*hydrated.Document]*project
	syncable     map[*spec]bool
	hubVersions  map[string]argo.Version
}

// objectKey identifies a running object, whichever folder its file is in.
type objectKey struct {
	level   hydrated.Level
	cluster string
	hydrated.Identity
}

// Predict works out the step. Its result holds only if the trees' Reader has no error afterwards.
func Predict(input Input) *Prediction {
	m := &simulation{
		Input:        input,
		checker:      immutable.NewChecker(input.Tip),
		objects:      map[objectKey]*Object{},
		byFile:       map[*hydrated.File]*Object{},
		applications: map[hydrated.Place]*application{},
		tipSpecs:     map[hydrated.Place]*spec{},
		projects:     map[*hydrated.Document]*project{},
		syncable:     map[*spec]bool{},
		hubVersions:  map[string]argo.Version{},
	}
	m.formerNames = m.renamedClusters()
	for _, pair := range input.Differences {
		m.addDifference(pair)
	}

	for level := range m.levels {
		m.settle(hydrated.Level(level))
	}
	m.deleteWithNamespaces()
	m.followSyncs()
	m.holdProjectsInUse()

	prediction := &Prediction{simulation: m}
	for _, level := range m.levels {
		for _, object := range level {
			if !object.Unchanged || object.Effect != "" {
				prediction.Objects = append(prediction.Objects, object)
			}
		}
	}
	return prediction
}

// settle finds the outcomes of one level. Hand-written Applications nest, so there each parent comes first.
func (m *simulation) settle(level hydrated.Level) {
	for depth, done := 0, 0; done < len(m.levels[level]); depth++ {
		objects := slices.DeleteFunc(slices.Clone(m.levels[level]), func(object *Object) bool {
			return cmp.Or(object.Before, object.After).Depth() != depth
		})
		for _, object := range objects {
			object.Outcome = m.outcome(object)
			m.inheritDoubts(object)
		}
		for _, object := range objects {
			m.addObjectsReachedThrough(object)
		}
		done += len(objects)
	}
}

func (m *simulation) keyOf(file *hydrated.File) objectKey {
	cluster := file.Place.Cluster
	if file.Deploys != nil {
		// It is the same Application, wherever it deploys to.
		cluster = file.Owner.Cluster
	}
	if former, renamed := m.formerNames[cluster]; renamed {
		cluster = former
	}
	return objectKey{file.Level, cluster, file.Identity}
}

// addDifference joins the removal of an object from one folder with its addition to another.
func (m *simulation) addDifference(pair hydrated.Pair) {
	object := m.objects[m.keyOf(pair.File())]
	switch {
	case object != nil && object.Before == nil && pair.After == nil:
		object.Before = pair.Before
	case object != nil && object.After == nil && pair.Before == nil:
		object.After = pair.After
	default:
		object = m.add(pair)
	}
	m.byFile[pair.File()] = object
}

func (m *simulation) add(pair hydrated.Pair) *Object {
	object := &Object{Pair: pair}
	file := pair.File()
	m.objects[m.keyOf(file)] = object
	m.levels[file.Level] = append(m.levels[file.Level], object)
	return object
}

// addUnchanged brings a published file into the model. It returns nil if the model has its object already.
func (m *simulation) addUnchanged(file *hydrated.File) *Object {
	if m.objects[m.keyOf(file)] != nil {
		return nil
	}
	// The same file stands for both sides, so that a difference in line ends is none.
	object := m.add(hydrated.Pair{Before: file, After: file})
	object.Unchanged = true
	return object
}

// addObjectsReachedThrough adds all the objects of an Application that is deleted, or looks elsewhere from now on.
func (m *simulation) addObjectsReachedThrough(object *Object) {
	if object.Before == nil || !object.Before.Generated {
		return
	}
	place := object.Before.Place
	published := m.publishedApplication(place)
	next := m.tipSpec(place)
	if published != nil && !published.deleted && next != nil && published.specs[0].sameTarget(next) {
		return
	}
	for _, file := range m.Published.Files(place.Folder()) {
		if file.Level > object.Before.Level || file.Depth() > object.Before.Depth() {
			m.addUnchanged(file)
		}
	}
}

// outcome combines what the object's present Application does with what its next one does.
func (m *simulation) outcome(object *Object) Outcome {
	was := m.publishedRole(object.Before)
	is := m.tipRole(object.After)
	if !was.persists() {
		return m.create(object, is)
	}

	release := m.release(object, was)
	switch {
	case is == ignored:
		return release
	case is == skipped && release.Effect != Deleted:
		return left(Skipped)
	case is == skipped:
		return release
	case is.isHook():
		return m.runHook(object, was, is)
	case release.Effect == Deleted:
		return m.recreate(object, release)
	}
	return m.update(object, release)
}
