package fleet

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
)

// warn notes a finding that an ignore may accept. It waits for reportWarnings, as the ignores are not known yet.
func (l *loader) warn(finding diag.Finding) {
	l.noteFinding(finding)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.warnings = append(l.warnings, finding)
}

func (l *loader) reportWarnings() {
	l.mutex.Lock()
	warnings := l.warnings
	l.warnings = nil
	l.mutex.Unlock()
	for _, finding := range warnings {
		if finding.Addon != "" {
			l.addIgnoresFor(finding)
		}
		l.collector.Report(finding)
	}
}

// addIgnoresFor gives the collector an addon's own entries for a finding. It has them only for where the addon is on.
func (l *loader) addIgnoresFor(finding diag.Finding) {
	var entries []diag.Ignore
	if !l.peek(&entries, "addons", finding.Addon, "ignore") {
		return
	}
	entries = l.withIgnoreOrigins(entries, scope{addon: finding.Addon}, "addons", finding.Addon)
	entries = slices.DeleteFunc(entries, func(entry diag.Ignore) bool { return entry.Rule != finding.Rule })
	l.collector.AddIgnores("", entries)
	for _, cluster := range finding.Clusters {
		l.collector.AddIgnores(cluster, entries)
	}
}
