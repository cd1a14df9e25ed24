package clone

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/garboard/garboard/internal/git/objects"
)

// unpackLimit is the number of objects from which git, too, keeps a pack instead of loose files.
const unpackLimit = 100

// Write stores the objects that the repository lacks. Each file appears whole or not at all.
func (d *database) Write(fresh objects.Memory) error {
	d.openNewPacks()
	fresh = maps.Clone(fresh)
	maps.DeleteFunc(fresh, func(hash objects.Hash, _ objects.Object) bool { return d.has(hash) })
	write := d.writeLoose
	if len(fresh) >= unpackLimit {
		write = d.writePack
	}
	if err := write(fresh); err != nil {
		return fmt.Errorf("cannot write to the git repository: %w", withoutPath(err))
	}
	return nil
}

func (d *database) writeLoose(fresh objects.Memory) error {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	for hash, object := range fresh {
		var data bytes.Buffer
		compressor.Reset(&data)
		_, _ = compressor.Write(append(object.Header(), object.Data...)) // a buffer takes everything
		compressor.Close()
		if err := writeAtomically(loosePath(d.folders[0], hash), data.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (d *database) writePack(fresh objects.Memory) error {
	pack := fresh.Pack()
	index, err := pack.Index()
	if err != nil {
		return err
	}
	// The index goes first: alone it is ignored, whereas a pack alone stops go-git.
	base := filepath.Join(d.folders[0], "pack", "pack-"+pack.Checksum.String())
	if err := writeAtomically(base+".idx", index); err != nil {
		return err
	}
	return writeAtomically(base+".pack", pack.Data)
}

func writeAtomically(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// git gc clears away files of this name that a killed process left.
	file, err := os.CreateTemp(filepath.Dir(path), "tmp_obj_")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(file.Chmod(0o444), writeAndClose(file, data)); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil && !exists(path) {
		return err
	}
	return nil
}

// writeAndClose writes a file through to the disk, so that no ref outlives what it points to.
func writeAndClose(file *os.File, data []byte) error {
	_, err := file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}
