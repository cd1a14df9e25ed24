package report

import (
	"cmp"
	"net/url"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/model"
)

// These types are the part of SARIF 2.1.0 that garboard writes.

type sarifLog struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    [1]sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name           string      `json:"name"`
			Version        string      `json:"version,omitempty"`
			InformationURI string      `json:"informationUri"`
			Rules          []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]struct {
		Successful bool `json:"executionSuccessful"`
	} `json:"invocations"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Short         sarifText `json:"shortDescription"`
	Help          sarifText `json:"help"`
	Configuration struct {
		Level model.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId"`
	RuleIndex int             `json:"ruleIndex"`
	Level     model.Severity  `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
	Related   []sarifLocation `json:"relatedLocations,omitempty"`
	Fixes     []sarifFix      `json:"fixes,omitempty"`
}

type sarifLocation struct {
	ID       int        `json:"id,omitempty"`
	Message  *sarifText `json:"message,omitempty"`
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region,omitzero"`
	} `json:"physicalLocation"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

// sarifRegion ends just before EndColumn, as a diagnostic's range does.
type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

type sarifFix struct {
	Description sarifText     `json:"description,omitzero"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent,omitzero"`
}

func (r Report) sarif() sarifLog {
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	run := &log.Runs[0]
	run.Invocations[0].Successful = r.Failure == ""
	run.ColumnKind = "unicodeCodePoints"

	driver := &run.Tool.Driver
	driver.Name = "garboard"
	driver.Version = r.Version
	driver.InformationURI = "https://github.com/garboard/garboard"
	for _, rule := range r.Rules {
		described := sarifRule{
			ID:    rule.ID,
			Short: sarifText{Text: rule.Summary},
			Help:  sarifText{Text: rule.Doc, Markdown: rule.Doc},
		}
		described.Configuration.Level = rule.Severity
		driver.Rules = append(driver.Rules, described)
	}

	run.Results = make([]sarifResult, len(r.Diagnostics))
	for i, diagnostic := range r.Diagnostics {
		run.Results[i] = r.result(diagnostic)
	}
	return log
}

func (r Report) result(d model.Diagnostic) sarifResult {
	result := sarifResult{
		RuleID:    d.Rule,
		RuleIndex: slices.IndexFunc(r.Rules, func(rule model.Rule) bool { return rule.ID == d.Rule }),
		Level:     d.Severity,
		Message:   sarifText{Text: prose(d)},
	}
	// GitHub rejects the whole log if a result has no location, and asks for a line in each.
	start := d.Position
	start.Line = max(start.Line, 1)
	file := cmp.Or(d.File, r.MainFile, ".")
	result.Locations = []sarifLocation{r.location(file, region(start, d.EndLine, d.EndColumn))}
	for i, note := range d.Notes {
		if note.File != "" {
			related := r.location(note.File, region(note.Position, 0, 0))
			related.ID = i + 1
			related.Message = &sarifText{Text: note.Message}
			result.Related = append(result.Related, related)
		}
	}
	if len(d.Edits) > 0 {
		result.Fixes = []sarifFix{{Description: sarifText{Text: d.Hint}, Changes: r.changes(d.Edits)}}
	}
	return result
}

// changes groups edits by file, since SARIF allows a fix only one change for each.
func (r Report) changes(edits []model.Edit) []sarifChange {
	var changes []sarifChange
	for _, edit := range edits {
		artifact := r.artifact(edit.File)
		i := slices.IndexFunc(changes, func(change sarifChange) bool { return change.Artifact == artifact })
		if i < 0 {
			i = len(changes)
			changes = append(changes, sarifChange{Artifact: artifact})
		}
		changes[i].Replacements = append(changes[i].Replacements, sarifReplacement{
			Deleted:  region(edit.Position, edit.EndLine, edit.EndColumn),
			Inserted: sarifText{Text: edit.NewText},
		})
	}
	return changes
}

func (r Report) location(file string, region sarifRegion) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact = r.artifact(file)
	location.Physical.Region = region
	return location
}

func (r Report) artifact(file string) sarifArtifact {
	uri := url.URL{Path: path.Join(r.Prefix, file)}
	return sarifArtifact{URI: uri.String()}
}

func region(start model.Position, endLine, endColumn int) sarifRegion {
	return sarifRegion{StartLine: start.Line, StartColumn: start.Column, EndLine: endLine, EndColumn: endColumn}
}
