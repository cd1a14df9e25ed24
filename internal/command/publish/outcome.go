package publish

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/format"
)

// Status is how a run ended.
type Status string

// Blocked is for findings; other refusals are errors.
const (
	Published    Status = "published"
	Unchanged    Status = "unchanged"
	WouldPublish Status = "dry-run"
	Blocked      Status = "refused"
)

// Outcome is what a run did.
type Outcome struct {
	Status Status `json:"status"`
	Branch string `json:"branch"`
	// Remote is empty for the local branch.
	Remote string `json:"remote,omitempty"`
	// Commit is the new commit or, when nothing changed, the one that has the tree.
	Commit string `json:"commit,omitempty"`
	// Base is the tip of the fleet's branch that the run built on; empty if there was none.
	Base         string       `json:"-"`
	SourceCommit string       `json:"sourceCommit"`
	Summary      diff.Summary `json:"summary"`
	// NoBaseline says that nothing was published before, so that no deletion could be found.
	NoBaseline bool `json:"noBaseline,omitempty"`
	// Steps say what a preparation does. They are nil without Options.Prepare.
	Steps []diff.Step `json:"steps,omitzero"`
	// OnlyRecords says that the commit changes nothing but the records of stages and holds.
	OnlyRecords bool               `json:"-"`
	Changes     []diff.Change      `json:"-"`
	Diagnostics []model.Diagnostic `json:"-"`
}

// String says what became of the branch, in one line or several.
func (o *Outcome) String() string {
	branch := o.Branch
	if o.Remote != "" {
		branch += " of " + o.Remote
	}
	preparing := o.Steps != nil

	switch {
	case o.Status == Blocked:
		return "nothing was published to " + branch
	case o.Status == Unchanged && preparing:
		return "nothing to prepare on " + branch + "; a deletion that is permitted is taken to be meant"
	case o.Status == Unchanged:
		text := fmt.Sprintf("nothing to publish to %s: %.10s is up to date", branch, o.Commit)
		return strings.Join(append([]string{text}, format.Holds(o.Summary)...), "\n")
	}

	text := "would publish to " + branch
	if o.Status == Published {
		text = fmt.Sprintf("published %.10s to %s", o.Commit, branch)
	}
	if preparing {
		return text + ", to prepare the change:\n" + format.Steps(o.Steps) +
			"publish the change itself only once Argo CD has synced that step"
	}
	headline := format.Headline(o.Summary)
	if o.OnlyRecords {
		headline = "only the records of stages and holds"
	}
	lines := []string{text + " (" + headline + ")"}
	lines = append(lines, format.Holds(o.Summary)...)
	if o.NoBaseline {
		lines = append(lines, "this is a first publish: with no baseline, deletions were not checked")
	}
	return strings.Join(lines, "\n")
}
