package handwritten

import (
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/lists"
)

// sites are folders that each hold one Argo CD's Applications, spread over folders of their own with no root.
type sites []string

// findSites returns the folders that repeat several names of a folder beside them, from several of their own folders.
// One such name, or several from one folder, is rather a copy that was not renamed.
func findSites(trees []*appTree) (found sites) {
	type repeats struct{ names, folders []string }
	between := map[[2]string]repeats{}
	filesOf := map[string][]string{}
	for _, each := range trees {
		if each.tool != model.Directory {
			continue
		}
		sharedWith := map[string][]string{}
		for _, n := range each.nodes {
			if n.parent != nil {
				continue
			}
			name := n.String()
			for _, other := range filesOf[name] {
				sharedWith[other] = append(sharedWith[other], name)
			}
			filesOf[name] = append(filesOf[name], each.name)
		}
		for other, names := range sharedWith {
			pair, areApart := whereTheyPart(other, each.name)
			if !areApart {
				continue
			}
			repeated := between[pair]
			repeated.names = append(repeated.names, names...)
			repeated.folders = append(repeated.folders, path.Dir(other), path.Dir(each.name))
			between[pair] = repeated
		}
	}
	for pair, repeated := range between {
		if len(lists.SortedSet(repeated.folders)) > len(pair) && len(lists.SortedSet(repeated.names)) > 1 {
			found = append(found, pair[:]...)
		}
	}
	return lists.SortedSet(found)
}

// whereTheyPart returns the outermost folders that each hold only one of two files.
func whereTheyPart(a, b string) (folders [2]string, areApart bool) {
	first := strings.Split(path.Dir(a), "/")
	second := strings.Split(path.Dir(b), "/")
	for i := range min(len(first), len(second)) {
		if first[i] != second[i] {
			folders = [2]string{path.Join(first[:i+1]...), path.Join(second[:i+1]...)}
			return folders, !slices.Contains(folders[:], ".")
		}
	}
	return folders, false
}

// around returns the innermost site that holds a file, or "".
func (s sites) around(file string) string {
	for _, folder := range slices.Backward(s) {
		if dirs.Below(file, folder) {
			return folder
		}
	}
	return ""
}
