package outdir

import (
	"context"
	"crypto/sha256"
	"path/filepath"
	"time"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// signature stands for a directory's entries as they are. Once they have been found
// to be what a folder should hold, the same signature spares reading them again, as
// git's index does. It is the zero value for a directory that cannot be read.
type signature struct {
	digest  model.Digest
	entries int
	// settled is false while a file could still be edited without its times moving on.
	settled bool
}

func sign(dir string) signature {
	now := time.Now()
	hash := sha256.New()
	found := signature{settled: true}
	err := statEntries(dir, func(record []byte, changed time.Time) {
		hash.Write(record)
		// File systems take their time from a clock that ticks every few milliseconds, and some keep only seconds.
		tick := 50 * time.Millisecond
		if changed.Nanosecond() == 0 {
			tick = 3 * time.Second
		}
		found.settled = found.settled && now.Sub(changed) > tick
		found.entries++
	})
	if err != nil {
		return signature{}
	}
	hash.Sum(found.digest[:0])
	return found
}

// key files the fact that the directory with the signature holds a folder.
func (s signature) key(folder string, wanted model.Digest) model.Digest {
	return memo.Key(folder, wanted, s.digest)
}

// Signatures holds those of directories before anything is written. A nil one takes each when it is asked for.
type Signatures struct {
	taken memo.Map[string, signature]
}

// TakeSignatures starts on those of some folders of an output, until ctx ends. For a large
// tree that is much of the work of a small change, and can be done while the fleet is loaded.
func TakeSignatures(ctx context.Context, dir string, folders []string) *Signatures {
	s := &Signatures{}
	go func() {
		for _, folder := range folders {
			if ctx.Err() != nil {
				return
			}
			s.of(filepath.Join(dir, filepath.FromSlash(folder)))
		}
	}()
	return s
}

func (s *Signatures) of(dir string) signature {
	if s == nil {
		return sign(dir)
	}
	return s.taken.Get(dir, func() signature { return sign(dir) })
}
