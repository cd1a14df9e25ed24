package deployment

import "github.com/garboard/garboard/compiler/model"

// Policy is a constraint of the user's own that objects must satisfy.
type Policy struct {
	Name     string
	Message  string
	Severity model.Severity
	// Origin locates the policy's fields.
	Origin model.Origin
	// Check returns the ways in which an object, on a cluster with some labels, fails the policy.
	Check func(object *model.Object, labels map[string]string) []Violation
}

// Violation is one way in which an object fails a policy.
type Violation struct {
	Path    model.Path
	Message string
}
