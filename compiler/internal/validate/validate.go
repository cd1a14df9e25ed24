// Package validate finds what an API server would refuse in one object.
//
// It errs on the side of silence: a check belongs here only if every server of
// the given version refuses what it reports.
package validate

import (
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/suggest"
)

// Problem is one reason for a refusal.
type Problem struct {
	// Path leads to the field, which may be one that is missing.
	Path model.Path
	// Message does not repeat the path: it reads well after "path: ".
	Message, Hint string
	// Correction is set when the field's key or value is probably a misspelling. Hint then says the same in words.
	Correction suggest.Correction `json:",omitzero"`
	// Rewrites is set when quotes are all that is wrong.
	Rewrites []diag.Rewrite `json:",omitempty"`
}

const (
	unknownField = "unknown field"
	required     = "is required"
)

// IsUnknownField reports whether the fault is a key that the kind does not have.
func (p Problem) IsUnknownField() bool { return p.Message == unknownField }

// IsMissingField reports whether the fault is that a required field is not there.
func (p Problem) IsMissingField() bool { return p.Message == required }

// Validator checks objects. It may be used from many goroutines.
type Validator struct {
	schemas memo.Map[schemaKey, *customSchema]
	goTypes goTypes
	// firstVerdicts is by the digests of an object and its CRD.
	firstVerdicts memo.Map[[2]model.Digest, verdict]
}

type verdict struct {
	problems []Problem
	release  *release
}

// New returns a Validator. It prepares each schema when it first needs it.
// The clock, which may be nil, bounds the verdicts that it remembers.
func New(clock *memo.Clock) *Validator {
	v := &Validator{}
	v.firstVerdicts.Clock = clock
	return v
}

// Object returns the problems of an object, sorted by path. The crd is the one
// that defines its kind, or nil. Without one, the built-in kinds and Argo CD's
// are checked in full, and others for their metadata. The result depends only
// on the two digests and the minor version, which may be unknown.
func (v *Validator) Object(o *model.Object, crd *model.Object, version kube.Version) []Problem {
	key := [2]model.Digest{o.Digest}
	if crd != nil {
		key[1] = crd.Digest
	}
	first := v.firstVerdicts.Get(key, func() verdict { return v.judge(o, crd, version) })
	// A problem's message may name the version.
	if first.release.version == version || len(first.problems) == 0 && first.release.answersAs(version) {
		return first.problems
	}
	return v.judge(o, crd, version).problems
}

func (v *Validator) judge(o *model.Object, crd *model.Object, version kube.Version) verdict {
	decoded := o
	if len(o.JSON) > fullCheckLimit {
		// An object keeps its body, which would hold every large CRD in memory.
		decoded = &model.Object{JSON: o.JSON}
	}
	found := &report{body: decoded.Body(), version: newRelease(version)}
	root := place{report: found}
	if _, builtin := kube.Builtin(o.Group(), o.Kind); builtin && crd == nil {
		v.checkBuiltin(root, o)
	} else {
		v.checkMetadata(root, o)
		if schema := v.schemaFor(o, crd); schema != nil {
			v.checkCustom(root, o, schema)
		}
	}
	return verdict{found.sorted(), found.version}
}
