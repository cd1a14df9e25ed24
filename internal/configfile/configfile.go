// Package configfile names the file that holds a hand-written repository's settings.
package configfile

// Name is the file's usual name.
const Name = ".garboard.yaml"

// Names returns every name that the file may have, the usual one first.
func Names() []string { return []string{Name, ".garboard.yml"} }
