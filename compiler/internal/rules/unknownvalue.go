package rules

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
)

var unknownValue = rule{
	id:       ruleid.UnknownValue,
	severity: model.Warning,
	summary:  "A Helm value, at any depth, that nothing in the chart reads",
	doc: "Helm accepts any value and ignores those that no template reads, " +
		"so a misspelt or outdated key silently leaves the default in force. " +
		"Every branch of the chart and its subcharts counts, so the keys of a feature that is off pass, " +
		"as do those of free-form maps.",
	cluster: func(p clusterPass) {
		parallel.Each(p.ctx, len(p.Applications), func(i int) {
			for _, use := range chartUses(p.Applications[i]) {
				checkValuesAreRead(p, p.Applications[i], use)
			}
		})
	},
}

// unreadValue is a value that a chart does not read, on whichever cluster.
type unreadValue struct {
	chart model.Digest
	path  string
}

func checkValuesAreRead(p clusterPass, application *deployment.Application, use helm.Use) {
	if !slices.ContainsFunc(use.Values, func(layer model.Layer) bool { return len(layer.Values) > 0 }) {
		return
	}
	isHandwritten := !application.Committed && application.Owner == nil
	if use.Chart == nil {
		if isHandwritten {
			p.checker.valueReaders.add(use.Values, valueReader{isUnknown: true})
		}
		return
	}
	reads, err := use.Chart.Reads()
	if err != nil {
		return // rendering reports a chart that cannot be loaded
	}
	var reader valueReader
	for _, unread := range reads.Check(use.Values) {
		reader.unread = append(reader.unread, unread.Path)
		// The search for a near name is slow, and its answer is the same everywhere.
		f := p.checker.unreadHints.Get(unreadValue{use.Chart.Digest(), unread.Path.String()}, func() finding {
			return finding{hint: reads.Hint(unread), correction: reads.Correction(unread)}
		})
		f.message = sayf("nothing in the chart %s reads the value %s", use.Chart.Name(), unread.Path)
		layer := use.Values[unread.Layer]
		if !isHandwritten {
			f.at = layer.Origin.At(unread.Path...)
			p.reportApplication(application, f)
			continue
		}
		// Finding its line is slow, and a sibling mostly reads it.
		p.checker.valueReaders.whenAllAreKnown(func() {
			isSlip := f.correction.Meant != ""
			if p.isReadElsewhere(application, layer, unread.Path, isSlip) {
				return
			}
			f.at = layer.Origin.At(unread.Path...)
			if !isSlip && p.lendsAnchor(f.at) {
				return
			}
			writtenIn := f.at.String()
			if p.isHandedOn(application, layer, unread.Path) {
				writtenIn, _ = sourceOf(layer) // one line of the parent's values, however many templates print it
			}
			f.cause = writtenIn + " " + unread.Path.String()
			p.reportApplication(application, f)
		})
	}
	if isHandwritten {
		p.checker.valueReaders.add(use.Values, reader)
	}
}
