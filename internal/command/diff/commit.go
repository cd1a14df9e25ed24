package diff

import "github.com/garboard/garboard/internal/git/objects"

// SourceCommit is the commit that a fleet was compiled from, and its place in history. The zero value knows neither.
type SourceCommit struct {
	Hash string
	// Relate says what a published source commit is to this one.
	Relate func(published string) objects.Relation
	// OfBaseline returns the source commit of a baseline that has no records, or "".
	OfBaseline func() string
	// EditedByHand returns the files of the baseline that were edited by hand. It may be nil.
	EditedByHand func() []string
	// Rollback accepts that the branch has newer source commits.
	Rollback bool
	// Named has the clusters that the command line names one by one. A rollback moves those even if they are held.
	Named []string
	// IsPreview says that nothing is published. The work tree is then taken for the commit that it will become.
	IsPreview bool
}

func (s SourceCommit) relate(published string) objects.Relation {
	if s.Relate == nil || published == "" {
		return objects.Unknown
	}
	return s.Relate(published)
}

// precedes reports whether a published commit is newer than this one. In doubt, a rollback goes back.
func (s SourceCommit) precedes(published string) bool {
	if published == "" {
		return false
	}
	relation := s.relate(published)
	return relation == objects.Descendant || s.Rollback && relation != objects.Ancestor && relation != objects.Same
}

// follows reports whether this commit is known to be later than a published one.
func (s SourceCommit) follows(published string) bool {
	relation := s.relate(published)
	return relation == objects.Ancestor || s.IsPreview && (relation == objects.Same || relation == objects.Unknown)
}

// replace returns the source commit to record for something that is published from this one. A late job leaves
// the newer commit on what it did not change.
func (s SourceCommit) replace(published string) string {
	if !s.Rollback && s.precedes(published) {
		return published
	}
	return s.Hash
}
