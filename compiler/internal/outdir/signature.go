package outdir

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"io/fs"
	"time"

	"github.com/garboard/garboard/compiler/model"
)

// signature stands for a folder's files as they are and as they should be. Once
// they have been found equal, the same signature spares reading them again, as
// git's index does.
type signature struct {
	key model.Digest
	// settled is false while a file could still be edited without its times moving on.
	settled bool
}

// sign returns the signature of a folder that has some entries, and should have the content wanted.
func sign(folder string, wanted model.Digest, entries []fs.DirEntry) signature {
	now := time.Now()
	settled := true
	hash := sha256.New()
	hash.Write(wanted[:])
	_, _ = io.WriteString(hash, folder)
	var record []byte
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return signature{}
		}
		changed, inode := lastChange(info)
		record = append(append(record[:0], 0), entry.Name()...)
		numbers := []int64{info.Size(), int64(info.Mode()), info.ModTime().UnixNano(), changed.UnixNano(), int64(inode)}
		for _, number := range numbers {
			record = binary.BigEndian.AppendUint64(record, uint64(number))
		}
		hash.Write(record)
		// File systems take their time from a clock that ticks every few milliseconds, and some keep only seconds.
		tick := 50 * time.Millisecond
		if changed.Nanosecond() == 0 {
			tick = 3 * time.Second
		}
		settled = settled && !changed.IsZero() && now.Sub(changed) > tick
	}
	return signature{model.Digest(hash.Sum(nil)), settled}
}
