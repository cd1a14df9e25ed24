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
	// Cause is set where a rule has findings that call for different responses.
	Cause Cause `json:"cause,omitempty"`
	Position
	// EndLine and EndColumn are just past the text at fault, or 0 if that is not known.
	EndLine   int `json:"endLine,omitempty"`
	EndColumn int `json:"endColumn,omitempty"`
	// Field is the path of the field at fault, if it is one of the fleet's own.
	Field    Path     `json:"field,omitempty"`
	Clusters []string `json:"clusters,omitempty"`
	// NamesClusters is set when Message already says which clusters it is about.
	NamesClusters bool   `json:"-"`
	Addon         string `json:"addon,omitempty"`
	// Object is "Kind/name".
	Object string `json:"object,omitempty"`
	// Notes are the other places that take part in the fault.
	Notes []Note `json:"notes,omitempty"`
	// Excerpt is the source line at Position, with secrets masked.
	Excerpt string `json:"excerpt,omitempty"`
	// Edits is the change that would most likely mend the finding.
	Edits []Edit `json:"edits,omitempty"`
	// Extent is set where one finding stands for several with the same cause.
	Extent Extent `json:"-"`
}

// Extent counts what a finding stands for, besides the line and the subject that it names.
type Extent struct {
	OtherLines int
	// OtherSubjects are objects and Applications.
	OtherSubjects int
}

// Cause says why something could not be rendered or checked.
type Cause string

// Later releases may add causes.
const (
	// CauseUnavailable is a remote input that could not be had.
	CauseUnavailable Cause = "unavailable"
	// CauseEnvironment is a failure of the machine or the network. The same input may pass later.
	CauseEnvironment Cause = "environment"
	// CausePlugin is a source that needs another program, which garboard does not start.
	CausePlugin Cause = "plugin"
	// CauseKubernetesVersion is a chart that refuses the cluster's version of Kubernetes.
	CauseKubernetesVersion Cause = "kubernetes-version"
)

// Edit replaces the text from Position up to, but not including, EndLine and EndColumn.
// Its columns count characters, and a byte order mark is not one.
type Edit struct {
	Position
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	NewText   string `json:"newText"`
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
