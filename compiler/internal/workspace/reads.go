package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Question is what a read asks about a path.
type Question string

// The questions that a Space answers.
const (
	Content Question = "content"
	Listing Question = "listing"
	Kind    Question = "kind"
	// Extension asks which files of a folder have an extension. The read's Name is as in "clusters/*.cue".
	Extension Question = "extension"
	// Nested asks the same of all the root's folders. The read's Name is as in "*/*.cue".
	Nested Question = "nested"
)

// Read is one access to the user's files, and what it found. A result depends on
// the files through its reads alone.
type Read struct {
	Name     string
	Question Question
	// Answer is a hash of what was found; empty when there is no such path.
	Answer string
}

// Reads returns every read made so far, sorted.
func (s *Space) Reads() []Read {
	var reads []Read
	if s.reads != nil {
		for read := range s.reads.seen.Range {
			reads = append(reads, read.(Read))
		}
	}
	slices.SortFunc(reads, func(a, b Read) int {
		return cmp.Or(
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Question, b.Question),
			cmp.Compare(a.Answer, b.Answer),
		)
	})
	return reads
}

// ReadOf returns the read that would find data in a file, or no file if data is nil.
func ReadOf(name string, data []byte) Read {
	read := Read{Name: name, Question: Content}
	if data != nil {
		read.Answer = answer(data)
	}
	return read
}

func answer(found []byte) string {
	sum := sha256.Sum256(found)
	return hex.EncodeToString(sum[:])
}

// Unchanged repeats each read, and reports whether all give the same answer as before.
func (s *Space) Unchanged(reads []Read) bool {
	for _, read := range reads {
		if _, isKnown := s.reads.seen.Load(read); isKnown {
			continue
		}
		switch read.Question {
		case Content:
			_, _ = s.ReadFile(read.Name)
		case Listing:
			_, _ = s.ReadDir(read.Name)
		case Kind:
			_, _ = s.Stat(read.Name)
		case Extension:
			_, _ = s.FilesEndingIn(path.Dir(read.Name), path.Ext(read.Name))
		case Nested:
			s.NestedFilesEndingIn(path.Ext(read.Name))
		}
		if _, same := s.reads.seen.Load(read); !same {
			return false
		}
	}
	return true
}

// ReadsOf returns what was found in some files. It reads those that have not been read yet.
func (s *Space) ReadsOf(names []string) []Read {
	var reads []Read
	for _, name := range names {
		name = path.Clean(name)
		read, isKnown := s.reads.contents.Load(name)
		if !isKnown {
			_, _ = s.ReadFile(name)
			read, _ = s.reads.contents.Load(name)
		}
		reads = append(reads, read.(Read))
	}
	return reads
}

// WasEdited reports whether a file has been read twice, with different content.
func (s *Space) WasEdited() bool { return s.reads.wasEdited.Load() }

// Apart returns the same files with a record of their own. What is read from them is recorded in s too.
func (s *Space) Apart() *Space {
	return &Space{
		files:       s.files,
		base:        s.base,
		boundary:    s.boundary,
		url:         s.url,
		commit:      s.commit,
		reads:       &readLog{outer: s.reads},
		substitutes: s.substitutes,
	}
}

// Adopt records the reads of an earlier run, whose result is used in this one.
func (s *Space) Adopt(reads []Read) {
	for _, read := range reads {
		s.reads.add(read)
	}
}

// readLog is nil for a remote space, whose commit already identifies all its files.
type readLog struct {
	seen sync.Map
	// contents holds the first read of each file's content, by name.
	contents  sync.Map
	wasEdited atomic.Bool
	// outer gets every read too, unless it is nil.
	outer *readLog
}

func (l *readLog) add(read Read) {
	for ; l != nil; l = l.outer {
		l.seen.Store(read, nil)
		if read.Question != Content {
			continue
		}
		if first, _ := l.contents.LoadOrStore(read.Name, read); first != read {
			l.wasEdited.Store(true)
		}
	}
}

func (l *readLog) record(name string, question Question, err error, found func() []byte) {
	if l == nil {
		return
	}
	read := Read{Name: path.Clean(name), Question: question}
	if err == nil {
		read.Answer = answer(found())
	} else if !errors.Is(err, fs.ErrNotExist) {
		read.Answer = "failed"
	}
	l.add(read)
}

func (l *readLog) file(name string, data []byte, err error) {
	l.record(name, Content, err, func() []byte { return data })
}

func (l *readLog) folder(name string, entries []fs.DirEntry, err error) {
	l.record(name, Listing, err, func() []byte {
		var listing strings.Builder
		for _, entry := range entries {
			listing.WriteString(entry.Name() + "/" + entry.Type().String() + "\x00")
		}
		return []byte(listing.String())
	})
}

func (l *readLog) names(pattern string, question Question, names []string, err error) {
	l.record(pattern, question, err, func() []byte { return []byte(strings.Join(names, "\x00")) })
}

func (l *readLog) kind(name string, info fs.FileInfo, err error) {
	l.record(name, Kind, err, func() []byte { return []byte(info.Mode().Type().String()) })
}
