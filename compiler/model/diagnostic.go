package model

// Severity says whether a finding fails a run.
type Severity string

// An error always fails a run; a warning does so only under --strict.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one finding. It never holds a secret's value.
type Diagnostic struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint,omitempty"`
	Position
	Clusters []string `json:"clusters,omitempty"`
	Addon    string   `json:"addon,omitempty"`
	// Object is "Kind/name".
	Object string `json:"object,omitempty"`
	// Notes are the other places that take part in the fault.
	Notes []Note `json:"notes,omitempty"`
	// Excerpt is the source line at Position, with secrets masked.
	Excerpt string `json:"excerpt,omitempty"`
}

// Note is a further fact about a finding, with or without a place.
type Note struct {
	Message string `json:"message"`
	Position
	Excerpt string `json:"excerpt,omitempty"`
}

// Rule describes one kind of finding.
type Rule struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	// Mandatory rules cannot be ignored in what garboard generates.
	Mandatory bool `json:"mandatory"`
	// Summary is one line; Doc is Markdown that says why it matters and what to do.
	Summary string `json:"summary"`
	Doc     string `json:"doc"`
}
