package fleet

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// checkClusterName reports a cluster that exists only because a line about another misspells its name.
// It returns false if that is an error.
func (l *loader) checkClusterName(name string) bool {
	if _, hasFile := l.clusterFiles[name]; hasFile {
		return true
	}
	if l.hasVersion(name) {
		l.warnOfAccidentalCluster(name)
		return true
	}

	fields := manifest.Keys(export(l.valueAt("clusters", name), 1))
	if _, misspellsVersion := suggest.Closest("kubernetes", fields); misspellsVersion {
		return true
	}
	others := l.versionedClusters()
	finding := unknownName(model.Position{}, "cluster", name, others)
	isMisspelt := suggest.IsSlip(name, finding.Correction.Meant) && !l.writesAny(name, "server", "hub")
	if len(others) == 0 || !isMisspelt && !l.onlyOverrides(name) {
		return true
	}
	if finding.Correction.Meant == "" {
		finding.Hint = fmt.Sprintf("the fleet has %s; for a new cluster, set its kubernetes", words.List(others))
	}
	l.reportCluster(name, finding)
	return false
}

// warnOfAccidentalCluster is for a fleet whose pattern, as in `clusters: [string]: ...`, completes any name.
func (l *loader) warnOfAccidentalCluster(name string) {
	if !l.onlyOverrides(name) {
		return
	}
	for _, other := range l.versionedClusters() {
		if suggest.IsSlip(name, other) && !l.onlyOverrides(other) {
			l.report(diag.Finding{
				Severity:   model.Warning,
				At:         l.locate("clusters", name),
				Message:    fmt.Sprintf("this override makes a new cluster named %q", name),
				Correction: suggest.Correction{Written: name, Meant: other},
				Subject:    withinCluster(name),
			})
			return
		}
	}
}

// findVersionedClusters names the clusters that have a version of Kubernetes.
func (l *loader) findVersionedClusters() []string {
	names := manifest.Keys(l.outline(), "clusters")
	return slices.DeleteFunc(names, func(name string) bool { return !l.hasVersion(name) })
}

func (l *loader) hasVersion(cluster string) bool {
	if plain := l.plainClusters[cluster]; plain != nil {
		return plain.hasVersion
	}
	return l.valueAt("clusters", cluster, "kubernetes").Exists()
}

// onlyOverrides reports whether what is written for a cluster changes it, without describing it.
func (l *loader) onlyOverrides(cluster string) bool {
	// This spares every plain cluster from being parsed again.
	if plain := l.plainClusters[cluster]; plain != nil && plain.hasVersion {
		return false
	}
	_, hasFile := l.clusterFiles[cluster]
	isDescribed := hasFile || l.writesAny(cluster, "kubernetes", "server", "hub", "labels", "vars", "varsFiles")
	return !isDescribed && l.writesAny(cluster, "addons", "hold")
}

func (l *loader) writesAny(cluster string, fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		return len(l.writtenAt("clusters", cluster, field)) > 0
	})
}
