package tree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/parallel"
)

// Folder is one folder of the generated tree.
type Folder struct {
	Path string
	// Digest is the same for folders with the same files. Most folders are the same on many clusters.
	Digest model.Digest
	// Files are sorted, and their paths are relative to the folder.
	Files []model.File
}

// Top returns the tree's root folder, which holds only the marker.
func Top() Folder {
	marker := TextFile(Marker, MarkerText())
	return Folder{Path: ".", Digest: marker.Digest, Files: []model.File{marker}}
}

// DigestOf returns the digest of the folder that holds some objects.
func DigestOf(resources []model.Resource) model.Digest {
	hash := sha256.New()
	for _, resource := range resources {
		hash.Write(resource.Digest[:])
	}
	return model.Digest(hash.Sum(nil))
}

// Flatten returns the files of some folders with their whole paths, sorted.
func Flatten(folders []Folder) []model.File {
	folders = slices.Clone(folders)
	slices.SortFunc(folders, func(a, b Folder) int { return cmp.Compare(a.Path+"/", b.Path+"/") })
	starts := make([]int, len(folders)+1)
	for i, folder := range folders {
		starts[i+1] = starts[i] + len(folder.Files)
	}
	files := make([]model.File, starts[len(folders)])
	parallel.Each(context.Background(), len(folders), func(i int) {
		for j, file := range folders[i].Files {
			if folders[i].Path != "." {
				file.Path = folders[i].Path + "/" + file.Path
			}
			files[starts[i]+j] = file
		}
	})
	return files
}

// TextFile returns a file that holds no object.
func TextFile(path string, data []byte) model.File {
	return model.File{Path: path, Data: data, Digest: sha256.Sum256(data)}
}

// FilesOf returns the files of the folder that holds some objects: one for each, and their index.
func FilesOf(resources []model.Resource) []model.File {
	objects := lastOfEach(resources)
	uses := map[string]int{}
	for _, object := range objects {
		uses[fileName(object, "")]++
	}
	var files []model.File
	for _, object := range objects {
		name := fileName(object, "")
		if uses[name] > 1 && object.Name == "" {
			name = fileName(object, string(object.Digest[:]))
		} else if uses[name] > 1 {
			name = fileName(object, "clash")
		}
		files = append(files, model.File{Path: name, Data: object.YAML, Digest: object.Digest, Object: object})
	}
	byPath := func(a, b model.File) int { return cmp.Compare(a.Path, b.Path) }
	slices.SortFunc(files, byPath)
	files = append(files, TextFile(Index, index(files)))
	slices.SortFunc(files, byPath)
	return files
}

// lastOfEach keeps the last of the copies of an object, as Argo CD does.
func lastOfEach(resources []model.Resource) []*model.Object {
	var objects []*model.Object
	seen := map[string]bool{}
	for _, resource := range slices.Backward(resources) {
		id := identity(resource.Object)
		if resource.Name == "" || !seen[id] {
			seen[id] = true
			objects = append(objects, resource.Object)
		}
	}
	return objects
}

func identity(object *model.Object) string {
	if object.Name == "" {
		return strings.Join([]string{object.Group(), object.Kind, object.Namespace, "", object.GenerateName}, "\x00")
	}
	return strings.Join([]string{object.Group(), object.Kind, object.Namespace, object.Name}, "\x00")
}

// IsForKubectl reports whether `kubectl apply` should be given an object. It
// refuses one without a name, and would run a delete or rollback hook at once.
func IsForKubectl(object *model.Object) bool {
	phases := argo.PhasesOf(object)
	runsOutsideSync := phases.PreDelete || phases.PostDelete || phases.Rollback
	return object.Name != "" && (phases.Sync || !runsOutsideSync)
}

// index lists the files that `kubectl apply -k` should apply.
func index(files []model.File) []byte {
	var listed []string
	for _, file := range files {
		if IsForKubectl(file.Object) {
			listed = append(listed, file.Path)
		}
	}
	return IndexText(listed)
}

// longestStem leaves room for the folders above a file within Windows' 260 characters.
const longestStem = 155

var windowsDevices = []string{
	"con", "prn", "aux", "nul", "com1", "com2", "com3", "com4", "com5", "com6", "com7", "com8", "com9",
	"lpt1", "lpt2", "lpt3", "lpt4", "lpt5", "lpt6", "lpt7", "lpt8", "lpt9",
}

// fileName returns <kind>[.<group>]_[<namespace>_]<name>.yaml. A name that had
// to be changed, or is given a salt, gains a hash that keeps it apart.
func fileName(object *model.Object, salt string) string {
	wanted := strings.ToLower(object.Kind)
	if _, builtin := kube.Builtin(object.Group(), object.Kind); !builtin && object.Group() != "" {
		wanted += "." + object.Group()
	}
	if object.Namespace != "" {
		wanted += "_" + object.Namespace
	}
	wanted += "_" + cmp.Or(object.Name, object.GenerateName)
	stem := strings.Map(func(r rune) rune {
		switch {
		case 'A' <= r && r <= 'Z':
			return r - 'A' + 'a'
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9', strings.ContainsRune("._-@+=", r):
			return r
		}
		return '-'
	}, wanted)
	if first, _, _ := strings.Cut(stem, "."); first == "" || slices.Contains(windowsDevices, first) {
		stem = strings.Replace(stem, ".", "_", 1)
	}
	if stem == wanted && len(stem) <= longestStem && object.Name != "" && salt == "" {
		return stem + ".yaml"
	}
	hash := sha256.Sum256([]byte(identity(object) + salt))
	suffix := "-" + hex.EncodeToString(hash[:4])
	return strings.TrimRight(stem[:min(len(stem), longestStem-len(suffix))], "-") + suffix + ".yaml"
}
