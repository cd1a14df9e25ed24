package outdir

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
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
	entries int
}

// sign returns the signature of a folder that should have the content wanted, or the zero value if it cannot be read.
func (p *Plan) sign(folder string, wanted model.Digest) signature {
	now := time.Now()
	dir, err := os.Open(p.path(folder))
	if err != nil {
		return signature{}
	}
	defer dir.Close()
	// Unlike ReadDir, this asks for each file relative to the open folder, which spares the walk along its path.
	entries, err := dir.Readdir(0)
	if err != nil {
		return signature{}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	settled := true
	hash := sha256.New()
	hash.Write(wanted[:])
	_, _ = io.WriteString(hash, folder)
	var record []byte
	for _, info := range entries {
		changed, inode := lastChange(info)
		record = append(append(record[:0], 0), info.Name()...)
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
	return signature{model.Digest(hash.Sum(nil)), settled, len(entries)}
}
