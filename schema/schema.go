// Package schema embeds the CUE schemas of a fleet, and the JSON Schema of .garboard.yaml.
//
// A field's @want attribute says in plain words what its constraint asks for.
package schema

import "embed"

// Files holds the .cue files, which together form one package.
//
//go:embed *.cue
var Files embed.FS

// Config is the JSON Schema of .garboard.yaml.
//
//go:embed config.schema.json
var Config string
