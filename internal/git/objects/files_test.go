package objects

import (
	"crypto/sha256"
	"testing"

	"github.com/garboard/garboard/compiler/model"
)

func TestFoldersThatOnlyLookAlikeStayApart(t *testing.T) {
	var files []model.File
	for _, each := range [][2]string{
		{"a/x", "1"}, {"a/y", "2"},
		{"b/x", "2"}, {"b/y", "1"},
		{"c/x", "1"}, {"c/z", "2"},
		{"d/e/x", "1"}, {"d/e/y", "2"},
	} {
		data := []byte(each[1])
		files = append(files, model.File{Path: each[0], Data: data, Digest: sha256.Sum256(data)})
	}
	draft := NewDraft()
	root := draft.AddFiles(files)
	for _, file := range files {
		entry, err := Find(draft, root, file.Path)
		if err != nil {
			t.Fatal(err)
		}
		if blob, _ := draft.Read(entry.Hash); string(blob.Data) != string(file.Data) {
			t.Errorf("%s holds %q, want %q", file.Path, blob.Data, file.Data)
		}
	}
}
