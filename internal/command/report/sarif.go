package report

import (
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
	Results []sarifResult `json:"results"`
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
	Locations []sarifLocation `json:"locations,omitempty"`
	Related   []sarifLocation `json:"relatedLocations,omitempty"`
}

type sarifLocation struct {
	ID       int        `json:"id,omitempty"`
	Message  *sarifText `json:"message,omitempty"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine"`
			Column int `json:"startColumn,omitempty"`
		} `json:"region,omitzero"`
	} `json:"physicalLocation"`
}

func (r Report) sarif() sarifLog {
	log := sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	run := &log.Runs[0]
	run.Invocations[0].Successful, run.Results = r.Failure == "", []sarifResult{}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.InformationURI = "garboard", r.Version, "https://github.com/garboard/garboard"
	for _, rule := range r.Rules {
		described := sarifRule{ID: rule.ID, Short: sarifText{Text: rule.Summary}, Help: sarifText{Text: rule.Doc, Markdown: rule.Doc}}
		described.Configuration.Level = rule.Severity
		driver.Rules = append(driver.Rules, described)
	}
	for _, d := range r.Diagnostics {
		result := sarifResult{
			RuleID: d.Rule, Level: d.Severity, Message: sarifText{Text: prose(d)},
			RuleIndex: slices.IndexFunc(r.Rules, func(rule model.Rule) bool { return rule.ID == d.Rule }),
		}
		if d.File != "" {
			result.Locations = []sarifLocation{r.location(d.Position)}
		}
		for i, note := range d.Notes {
			if note.File != "" {
				related := r.location(note.Position)
				related.ID, related.Message = i+1, &sarifText{Text: note.Message}
				result.Related = append(result.Related, related)
			}
		}
		run.Results = append(run.Results, result)
	}
	return log
}

func (r Report) location(at model.Position) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: path.Join(r.Prefix, at.File)}).String()
	location.Physical.Region.Line, location.Physical.Region.Column = at.Line, at.Column
	return location
}
