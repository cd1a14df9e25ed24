package rollout

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// Status is what became of a batch.
type Status string

// Published is for a batch whose wait was cut short.
const (
	Healthy      Status = "healthy"
	Failed       Status = "failed"
	Reverted     Status = "reverted"
	Refused      Status = "refused"
	Published    Status = "published"
	WouldPublish Status = "dry-run"
)

// Batch is some clusters of one stage that move together.
type Batch struct {
	Stage    string   `json:"stage"`
	Clusters []string `json:"clusters"`
	// Commit is empty if this run did not publish the batch.
	Commit string `json:"commit,omitempty"`
	Status Status `json:"status"`
}

func (b *Batch) label() string {
	if b.Stage == "" {
		return "the fleet"
	}
	return "stage " + b.Stage
}

func (b *Batch) has(cluster string) bool { return slices.Contains(b.Clusters, cluster) }

// Report lists the batches that a rollout came to, in order.
type Report struct {
	Batches []*Batch `json:"batches"`
}

// Markdown returns the summary of a CI job. failure is the error that ended the rollout, or "".
func (r *Report) Markdown(failure string) string {
	var text strings.Builder
	if failure == "" {
		text.WriteString("### garboard rollout\n\n")
	} else {
		fmt.Fprintf(&text, "### garboard rollout: stopped\n\n<pre>%s</pre>\n\n", html.EscapeString(failure))
	}
	if len(r.Batches) == 0 {
		return text.String() + "Nothing was published.\n\n"
	}

	text.WriteString("| Stage | Clusters | Result | Commit |\n|---|---|---|---|\n")
	for _, batch := range r.Batches {
		clusters := strings.Join(batch.Clusters, ", ")
		fmt.Fprintf(&text, "| %s | %s | %s | %.10s |\n", batch.Stage, clusters, batch.Status, batch.Commit)
	}
	return text.String() + "\n"
}
