package rules

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler/internal/reference"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// checkSelection is the part of dangling-reference that follows labels, and the names of ports behind them.
func checkSelection(p clusterPass, entry *reference.Entry, selection reference.Selection) {
	selected := p.references().Selected(entry, selection)
	if selected == nil {
		if mismatch, isClose := p.references().Mismatch(entry, selection); isClose {
			p.report(entry.Item, explainMismatch(entry, selection, mismatch))
		}
		return
	}
	for _, port := range p.references().MissingPorts(entry, selection, selected) {
		var names []string
		for _, each := range selected {
			names = append(names, each.Ports...)
		}
		f := unknownPort(port, names)
		f.message = sayf("%s asks for the port %s, which no %s that it selects has",
			entry.Item, port.Name, selection.Noun())
		f.notes = noteOn(selected[0].Entry, "it selects "+selected[0].String())
		p.report(entry.Item, f)
	}
}

func explainStrayProbe(entry *reference.Entry, probe reference.StrayProbe) finding {
	f := unknownPort(probe.Port, probe.Declared)
	f.message = sayf("%s probes the port %s, which its container %s does not have",
		entry.Item, probe.Name, probe.Container)
	return f
}

// unknownPort returns a finding, still without a message, about a port that is none of some names.
func unknownPort(port reference.Port, names []string) finding {
	names = lists.SortedSet(names)
	f := finding{path: port.Path, hint: "give a port that name", correction: suggest.Correct(port.Name, names)}
	if len(names) > 0 {
		f.hint += ", or use one of these: " + words.List(names)
	}
	return f
}

func explainMismatch(entry *reference.Entry, selection reference.Selection, m reference.Mismatch) finding {
	f := finding{
		path:    selection.Path,
		message: sayf("%s selects no %s", entry.Item, selection.Noun()),
		notes:   noteOn(m.Near.Entry, "the labels of "+m.Near.String(), m.Near.Path...),
	}
	if m.Unmet == nil {
		f.hint = fmt.Sprintf("it would select %s, but does not look in the namespace %s",
			m.Near, m.Near.Entry.Namespace)
		return f
	}
	var faults []string
	for _, unmet := range m.Unmet {
		fault := unmet.Key() + " is not set"
		if value, has := m.Near.Labels[unmet.Key()]; has {
			fault = fmt.Sprintf("%s is %q", unmet.Key(), value)
		}
		faults = append(faults, fault)
	}
	f.path = selection.PathOf(m.Unmet[0].Key())
	f.hint = fmt.Sprintf("make the selector match %s, where the label %s", m.Near, strings.Join(faults, ", and "))
	f.correction = m.Correction()
	return f
}
