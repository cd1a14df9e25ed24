package model

import "io/fs"

// Revision is another state of a work tree. It holds only what differs from the disk, by absolute paths that are
// free of symbolic links. Below a path that it has, there is nothing but what it has too.
type Revision map[string]RevisionEntry

// RevisionEntry is what a Revision has at a path.
type RevisionEntry struct {
	// Absent says that it has nothing there.
	Absent bool
	// Type is fs.ModeDir, fs.ModeSymlink, or zero for a file.
	Type fs.FileMode
	// Data is a file's content, or a link's target.
	Data []byte
}
