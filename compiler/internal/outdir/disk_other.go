//go:build !linux && !darwin

package outdir

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/garboard/garboard/compiler/model"
)

// statEntries knows no time here that a program cannot set back, so files are always read.
func statEntries(string, func([]byte, time.Time)) error { return errors.ErrUnsupported }

// writeInto writes files to a directory that exists.
func writeInto(dir string, files []model.File) error {
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Path), file.Data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
