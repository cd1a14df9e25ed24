package model

// ValueSchema describes a value of a Helm chart. Any value may also be null, which deletes a default.
type ValueSchema struct {
	Description string
	// Default is the chart's, if that is a scalar and no credential.
	Default any
	// Types has the names that JSON Schema gives them. Without any, all types are allowed.
	Types []string
	// Fields are the keys that the value is known to have, where it is a map.
	Fields map[string]*ValueSchema
	// Closed is set when the chart reads no other key.
	Closed bool
}
