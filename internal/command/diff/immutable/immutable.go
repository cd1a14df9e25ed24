// Package immutable finds the changes that the API server will not make to an object in place.
package immutable

import (
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
)

// Rejection is one reason for which the API server refuses a change.
type Rejection struct {
	// Message continues a sentence that begins with the object's name.
	Message string
	// Hint is empty if the only ways out are to keep the old value or to recreate the object.
	Hint string
	// Forbidden is set where the answer is not "invalid", so that a forced apply does not recreate the object.
	Forbidden bool
}

// Method is how Argo CD writes an object.
type Method int

// The sync options ServerSideApply and Replace choose the method.
const (
	ClientSideApply Method = iota
	ServerSideApply
	Replace
)

// Checker checks the changes that lead to one tree. It checks each distinct change once.
type Checker struct {
	tip     *hydrated.Tree
	checked map[change][]Rejection
	schemas map[schemaKey]*schema
	crds    map[string][]*hydrated.Document
}

// change is all that the verdict depends on.
type change struct {
	hydrated.Versions
	method Method
	// definition is the object's CRD or, for a claim, its StorageClass. It may be nil.
	definition *hydrated.Document
}

// NewChecker returns a checker that finds CRDs and storage classes in the new tree.
func NewChecker(tip *hydrated.Tree) *Checker {
	return &Checker{
		tip:     tip,
		checked: map[change][]Rejection{},
		schemas: map[schemaKey]*schema{},
		crds:    map[string][]*hydrated.Document{},
	}
}

// Check returns the reasons for which an object cannot go from one version to the other.
func (c *Checker) Check(pair hydrated.Pair, method Method) []Rejection {
	before := c.tip.Whole(pair.Before.Document)
	after := c.tip.Whole(pair.After.Document)
	key := change{
		Versions:   hydrated.Versions{Before: before, After: after},
		method:     method,
		definition: c.definitionOf(pair.After),
	}
	rejections, known := c.checked[key]
	if !known {
		rejections = slices.Concat(
			changedFields(key),
			leftoverStrategy(key),
			replacedAssignments(key),
			resizedClaim(key),
			droppedVersions(key),
			c.brokenTransitionRules(key),
		)
		c.checked[key] = rejections
	}
	return rejections
}

func (c *Checker) definitionOf(file *hydrated.File) *hydrated.Document {
	if file.Is("", "PersistentVolumeClaim") {
		return c.storageClassOf(file)
	}
	return c.crdWithTransitionRules(file)
}
