package memo

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/garboard/garboard/compiler/model"
)

// Key hashes the inputs of a computation. Strings, bytes and digests are
// hashed as they are, and anything else as JSON.
func Key(parts ...any) model.Digest {
	hash := sha256.New()
	// The length keeps ("ab", "c") apart from ("a", "bc").
	writeLength := func(n int) { hash.Write(binary.AppendUvarint(nil, uint64(n))) }
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			writeLength(len(part))
			_, _ = io.WriteString(hash, part)
		case []byte:
			writeLength(len(part))
			hash.Write(part)
		case model.Digest:
			hash.Write(part[:])
		default:
			data, err := json.Marshal(part)
			if err != nil {
				data = fmt.Appendf(nil, "%#v", part)
			}
			writeLength(len(data))
			hash.Write(data)
		}
	}
	return model.Digest(hash.Sum(nil))
}
