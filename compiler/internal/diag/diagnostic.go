package diag

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// Diagnostics returns the findings as the Go API gives them: sorted by place,
// with their source lines, ranges and edits.
func (c *Collector) Diagnostics() []model.Diagnostic {
	diagnostics := []model.Diagnostic{}
	for _, finding := range c.Findings() {
		diagnostics = append(diagnostics, c.diagnostic(finding))
	}
	return diagnostics
}

func (c *Collector) diagnostic(finding Finding) model.Diagnostic {
	diagnostic := model.Diagnostic{
		Rule:          finding.Rule.String(),
		Severity:      finding.Severity,
		Cause:         finding.Cause,
		Message:       finding.Message,
		Hint:          finding.Hint,
		Position:      finding.At,
		Field:         finding.Field,
		Clusters:      finding.Clusters,
		NamesClusters: finding.NamesClusters,
		Addon:         finding.Addon,
		Object:        finding.Object,
		Notes:         finding.Notes,
		Excerpt:       c.excerpt(finding.At),
		Extent:        finding.Extent,
	}
	if finding.Rule == ruleid.PlaintextSecret {
		diagnostic.Excerpt = withoutValue(diagnostic.Excerpt, diagnostic.Column)
	}
	for i, note := range diagnostic.Notes {
		diagnostic.Notes[i].Excerpt = c.excerpt(note.Position)
	}

	line := c.Line(finding.At)
	if end := endOfToken(line, finding.At.Column); end > 0 {
		diagnostic.EndLine = finding.At.Line
		diagnostic.EndColumn = end
	}
	diagnostic.Edits = c.rewriteEdits(finding.At, finding.Rewrites)
	if diagnostic.Edits == nil {
		diagnostic.Edits = c.correctionEdits(finding.Correction, finding.At)
	}
	if edit, ok := finding.Replacement.edit(finding.At, line); ok {
		diagnostic.Edits = []model.Edit{edit}
		diagnostic.EndLine = finding.At.Line
		diagnostic.EndColumn = finding.At.Column + finding.Replacement.Length
	}
	return diagnostic
}

// FindingOf returns the finding for a diagnostic that a step after the compiler makes.
func FindingOf(diagnostic model.Diagnostic) Finding {
	return Finding{
		Rule:     ruleid.ID(diagnostic.Rule),
		Severity: diagnostic.Severity,
		Cause:    diagnostic.Cause,
		Message:  diagnostic.Message,
		Hint:     diagnostic.Hint,
		Notes:    diagnostic.Notes,
		At:       diagnostic.Position,
		Field:    diagnostic.Field,
		Extent:   diagnostic.Extent,
		Subject: Subject{
			Clusters:      diagnostic.Clusters,
			NamesClusters: diagnostic.NamesClusters,
			Addon:         diagnostic.Addon,
			Object:        diagnostic.Object,
		},
	}
}
