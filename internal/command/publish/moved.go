package publish

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// checkMoved warns when fleet.path is empty and another folder of the branch has
// this fleet's root Application. It may be a namesake, so it is no refusal.
func (s *site) checkMoved(commit objects.Hash, base published) []model.Diagnostic {
	tip, err := objects.ReadCommit(s.draft, commit)
	if base.marked || err != nil {
		return nil
	}
	roots := s.rootApplications()
	const deepest = 4
	folder, found := s.findRoot(tip.TreeHash, roots, deepest)
	if !found {
		return nil
	}
	return []model.Diagnostic{{
		Rule: "not-checked", Severity: model.Warning, Position: s.Fleet.Origin.At("path"),
		Message: fmt.Sprintf("the branch has this fleet in %s/, not in %s/, so deletions cannot be checked", cmp.Or(folder, "."), cmp.Or(s.Fleet.Path, ".")),
		Hint:    "Argo CD follows the old folder until you bootstrap the hub again; move the fleet in a commit that changes nothing else",
	}}
}

// rootApplications returns the paths of the root Application of each hub.
func (s *site) rootApplications() []string {
	generated := hydrated.NewReader(s.draft).Tree(s.generated)
	root := hydrated.Identity{Group: argo.Group, Kind: "Application", Namespace: s.Fleet.ArgoNamespace, Name: s.Fleet.Name}
	var paths []string
	for _, hub := range generated.Hubs() {
		if file := generated.Find(tree.Hub(hub), root); file != nil {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// findRoot returns the folder below a tree that holds one of the files.
func (s *site) findRoot(root objects.Hash, files []string, depth int) (string, bool) {
	if slices.ContainsFunc(files, func(file string) bool {
		entry, err := objects.Find(s.draft, root, file)
		return err == nil && entry.Exists()
	}) {
		return "", true
	}
	entries, _ := objects.ReadTree(s.draft, root)
	for _, entry := range entries {
		if depth > 0 && entry.IsDir() && !tree.Owns(entry.Name) {
			if below, found := s.findRoot(entry.Hash, files, depth-1); found {
				return path.Join(entry.Name, below), true
			}
		}
	}
	return "", false
}
