package rules

import (
	"fmt"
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
	missing map[absenceKey]*absence
}

// absenceKey tells apart the references that would make different findings.
type absenceKey struct {
	addon, message string
	at             model.Position
}

type absence struct {
	id      reference.ID
	subject deployment.Subject
	message string
}

func (a *absences) addPresent(references *reference.Index) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.present == nil {
		a.present = map[reference.ID]string{}
	}
	for provider := range references.Named() {
		addon := provider.Entry.Application.Addon
		if first, isKnown := a.present[provider.ID]; !isKnown || addon < first {
			a.present[provider.ID] = addon
		}
	}
}

// add remembers a reference that finds nothing on its own cluster.
func (a *absences) add(p pass, d reference.Dangling) {
	subject := d.Entry.Subject()
	if p.ignores(subject) {
		return
	}
	key := absenceKey{subject.Addon, namesNothing(d).String(), subject.Origin.Position}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if known := a.missing[key]; known != nil {
		known.subject.Clusters = append(known.subject.Clusters, subject.Clusters...)
		return
	}
	if a.missing == nil {
		a.missing = map[absenceKey]*absence{}
	}
	// An origin's Locate would keep the cluster's objects alive.
	subject.Origin = model.Origin{Position: subject.Origin.At(d.Path...), Via: subject.Origin.Via}
	a.missing[key] = &absence{d.To, subject, key.message}
}

// report reports the missing objects that some other cluster has, and then forgets all clusters.
func (a *absences) report(c *Checker) {
	for _, each := range a.missing {
		addon, isPresent := a.present[each.id]
		if !isPresent {
			continue
		}
		hint := fmt.Sprintf("%s creates it on other clusters; have it do so here too", addon)
		pass{c, ruleid.DanglingReference}.reportOn(each.subject, finding{message: sayf("%s", each.message), hint: hint})
	}
	clear(a.missing)
	clear(a.present)
}
