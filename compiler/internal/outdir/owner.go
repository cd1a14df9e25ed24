package outdir

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// checkOwner refuses a directory that has files of its own where the tree would go.
func checkOwner(dir, label string) error {
	refuse := func(reason string) error {
		return &diag.Finding{
			Rule:    ruleid.Stale,
			Message: fmt.Sprintf("%s is not garboard's to write: %s", label, reason),
			Hint:    "choose another folder with fleet.out or --out, or move those files away",
		}
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return refuse("it is a file")
	}
	marker := filepath.Join(dir, tree.Marker)
	if info, err := os.Lstat(marker); err == nil {
		if !info.Mode().IsRegular() {
			return refuse("its " + tree.Marker + " is not a regular file")
		}
		text, err := os.ReadFile(marker)
		if err != nil {
			return err
		}
		if err := tree.CheckMarker(text); err != nil {
			return refuse(err.Error())
		}
		if tree.IsStaged(text) {
			return refuse("it is a hydrated branch in format 2, on which something is held or waiting")
		}
		return nil
	}
	for _, folder := range tree.Folders() {
		if _, err := os.Lstat(filepath.Join(dir, folder)); err == nil {
			return refuse(fmt.Sprintf("it has %s/, but no %s to mark that as generated", folder, tree.Marker))
		}
	}
	return nil
}
