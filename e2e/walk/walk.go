package walk

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Order says which Applications see a step's commit first. On a real hub that is chance.
type Order string

const (
	Together     Order = "together"
	ParentsFirst Order = "parents first"
	AddonsFirst  Order = "addons first"
)

// Step is what Argo CD finds in one poll.
type Step struct {
	// Before is the fleet that was last synced.
	Before Fleet
	// Commits are published one after the other. Argo CD sees only the last.
	Commits []Fleet
	// Changes describe the commits.
	Changes []string
	Order   Order
	// Undone is set if the API server may refuse the step. The walk then goes back to Before.
	Undone bool
}

// After returns the fleet that the step ends in.
func (s Step) After() Fleet { return s.Commits[len(s.Commits)-1] }

func (s Step) String() string {
	return fmt.Sprintf("%s (%s)", strings.Join(s.Changes, ", then "), s.Order)
}

// Steps returns a walk. A longer one with the same seed begins with the same steps.
func Steps(seed uint64, count int) []Step {
	w := &walker{random: rand.New(rand.NewPCG(seed, 0))}
	w.spokes = map[string]spoke{"dev": {hub: "mgmt"}, "prd": {hub: "mgmt"}}
	for range 3 {
		w.addAddon()
	}

	steps := make([]Step, count)
	for i := range steps {
		steps[i] = w.step()
	}
	return steps
}

// walker changes its fleet in place.
type walker struct {
	Fleet
	random *rand.Rand
	// names counts those handed out. None is used twice.
	names int
	// synced is the fleet before this step.
	synced Fleet
	// focus is the addon that this step has changed, or "". A second change in the same poll goes to it too.
	focus string
}

func (w *walker) step() Step {
	w.synced = w.clone()
	w.focus = ""
	step := Step{Before: w.synced, Order: pick(w, Together, ParentsFirst, AddonsFirst)}
	commit := func(change string) {
		step.Changes = append(step.Changes, change)
		step.Commits = append(step.Commits, w.clone())
	}

	switch roll := w.random.IntN(100); {
	case roll < 8 && w.hasImmutableField():
		commit(w.editImmutableField())
		step.Undone = true
		w.Fleet = w.synced.clone()
	case roll < 20:
		// What is safe in two steps, done in one.
		commit(w.change(precautions))
		commit(w.change(removals))
	case roll < 35:
		commit(w.change(everyMove))
		commit(w.change(everyMove))
	case roll < 75 && w.focusOnSparseAddon():
		commit(w.addObject())
	default:
		commit(w.change(everyMove))
	}
	return step
}

// change makes one of the moves that apply, and describes it.
func (w *walker) change(moves []move) string {
	for {
		description := pick(w, moves...)(w)
		if description != "" {
			return description
		}
		// The addon in focus may offer none of the moves.
		if w.chance(10) {
			w.focus = ""
		}
	}
}

func pick[T any](w *walker, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// pickOther returns a choice other than the current one.
func pickOther[T comparable](w *walker, current T, choices ...T) T {
	return pick(w, slices.DeleteFunc(slices.Clone(choices), func(each T) bool { return each == current })...)
}

func (w *walker) chance(percent int) bool { return w.random.IntN(100) < percent }

func (w *walker) newName(prefix string) string {
	w.names++
	return fmt.Sprintf("%s-%d", prefix, w.names)
}

// pickAddon returns the addon in focus, or else any, which is then in focus. A fleet always has some.
func (w *walker) pickAddon() *addon {
	i := slices.IndexFunc(w.addons, func(a addon) bool { return a.name == w.focus })
	if i < 0 {
		i = w.random.IntN(len(w.addons))
	}
	w.focus = w.addons[i].name
	return &w.addons[i]
}

func (w *walker) anyAddon() *addon { return &w.addons[w.random.IntN(len(w.addons))] }

// focusOnSparseAddon looks for an addon that has too few objects to lose one.
func (w *walker) focusOnSparseAddon() bool {
	i := slices.IndexFunc(w.addons, func(a addon) bool { return len(a.objects) < 2 })
	if i >= 0 {
		w.focus = w.addons[i].name
	}
	return i >= 0
}

// pickObject returns an object of pickAddon, or nil if that is empty.
func (w *walker) pickObject() (*addon, *object) {
	a := w.pickAddon()
	if len(a.objects) == 0 {
		return a, nil
	}
	// A Namespace, or an object with sync options, is the more telling one to remove or move.
	i := slices.IndexFunc(a.objects, func(o object) bool { return o.kind == "Namespace" || o.syncOptions != "" })
	if i < 0 || w.chance(50) {
		i = w.random.IntN(len(a.objects))
	}
	return a, &a.objects[i]
}
