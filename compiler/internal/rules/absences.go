package rules

import (
	"fmt"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// absences finds the names that one cluster of a fleet lacks and another has. It keeps no object.
type absences struct {
	mutex sync.Mutex
	// present holds the first addon, by name, that creates each object on some cluster.
	present map[reference.ID]string
	missing map[absenceKey]*missingName
}

// absenceKey tells apart the references that would make different findings.
type absenceKey struct {
	Addon, Message string
	At             model.Position
}

// missingName is a reference that finds nothing on its own cluster.
type missingName struct {
	ID      reference.ID
	Key     absenceKey
	Subject deployment.Subject
}

func (a *absences) addPresent(names []offered[reference.ID]) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.present == nil {
		a.present = map[reference.ID]string{}
	}
	for _, name := range names {
		if first, isKnown := a.present[name.What]; !isKnown || name.Addon < first {
			a.present[name.What] = name.Addon
		}
	}
}

// noteMissing remembers a reference that finds nothing on its own cluster.
func (p pass) noteMissing(d reference.Dangling) {
	subject := d.Entry.Subject()
	if p.ignores(subject) {
		return
	}
	key := absenceKey{subject.Addon, namesNothing(d).String(), subject.Origin.Position}
	// An origin's Locate would keep the cluster's objects alive.
	subject.Origin = model.Origin{Position: subject.Origin.At(d.Path...), Via: subject.Origin.Via}
	name := missingName{d.To, key, subject}
	p.checker.absences.add(name)
	trace := p.checker.trace
	trace.write(func() { trace.Missing = append(trace.Missing, name) })
}

func (a *absences) add(name missingName) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.missing == nil {
		a.missing = map[absenceKey]*missingName{}
	}
	name.Subject.Clusters = slices.Clone(name.Subject.Clusters)
	known := a.missing[name.Key]
	switch {
	case known == nil:
		a.missing[name.Key] = &name
	case slices.Compare(name.Subject.Clusters, known.Subject.Clusters[:min(len(known.Subject.Clusters), 1)]) < 0:
		// The line is that of the first cluster by name, whichever was checked first.
		name.Subject.Clusters = append(name.Subject.Clusters, known.Subject.Clusters...)
		a.missing[name.Key] = &name
	default:
		known.Subject.Clusters = append(known.Subject.Clusters, name.Subject.Clusters...)
	}
}

// report reports the missing objects that some other cluster has, and then forgets all clusters.
func (a *absences) report(c *Checker) {
	for _, each := range a.missing {
		addon, isPresent := a.present[each.ID]
		if !isPresent {
			continue
		}
		hint := fmt.Sprintf("%s creates it on other clusters; have it do so here too", addon)
		f := finding{message: sayf("%s", each.Key.Message), hint: hint}
		pass{c, ruleid.DanglingReference}.reportOn(each.Subject, f)
	}
	clear(a.missing)
	clear(a.present)
}
