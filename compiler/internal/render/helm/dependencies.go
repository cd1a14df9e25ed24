package helm

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// addDependencies does the work of `helm dependency build`, in memory, for the
// dependencies that are not in the folder's charts/.
func (r *Renderer) addDependencies(ctx context.Context, space *workspace.Space, folder *bundle, dependents []string) error {
	declaredIn, lockFile := "Chart.yaml", "Chart.lock"
	if findFile(folder.files, "requirements.yaml") != nil {
		declaredIn, lockFile = "requirements.yaml", "requirements.lock"
	}
	// Only the files that describe the chart are parsed now.
	described, err := loadFiles(folder.place, slices.DeleteFunc(slices.Clone(folder.files), func(file *loader.BufferedFile) bool {
		return file.Name != "Chart.yaml" && file.Name != declaredIn && file.Name != lockFile
	}))
	if err != nil {
		return err
	}
	folder.name = described.Name()
	if len(described.Metadata.Dependencies) == 0 {
		return nil
	}
	present, err := vendoredNames(folder)
	if err != nil {
		return err
	}
	var faults []error
	seen := map[Ref]bool{}
	for i, dependency := range described.Metadata.Dependencies {
		ref := Ref{Repo: dependency.Repository, Name: dependency.Name, Version: lockedVersion(described.Lock, dependency)}
		if slices.Contains(present, dependency.Name) || seen[ref] {
			continue
		}
		seen[ref] = true
		line, _ := manifest.Document{Text: findFile(folder.files, declaredIn), Line: 1}.Locate(model.Path{"dependencies", strconv.Itoa(i)})
		at := folder.position(declaredIn, line)
		added, err := r.readDependency(ctx, space, ref, append(slices.Clip(dependents), folder.label))
		if err != nil {
			faults = append(faults, diag.Place(err, at))
			continue
		}
		folder.added = append(folder.added, added)
		folder.sources = append(folder.sources, added.sources...)
		if !strings.HasPrefix(ref.Repo, "file://") {
			folder.sources = append(folder.sources, model.Source{URL: ref.Repo, Chart: ref.Name, Version: dependency.Version, At: at})
		}
	}
	return errors.Join(faults...)
}

func (r *Renderer) readDependency(ctx context.Context, space *workspace.Space, ref Ref, dependents []string) (*bundle, error) {
	dir, isFolder := strings.CutPrefix(ref.Repo, "file://")
	switch {
	case ref.Repo == "":
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the dependency %s is not in charts/ and has no repository", ref.Name),
			Hint:    "set its repository to an https://, oci:// or file:// address",
		}
	case strings.HasPrefix(ref.Repo, "@"), strings.HasPrefix(ref.Repo, "alias:"):
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the dependency %s names its repository by an alias, which differs from machine to machine", ref.Name),
			Hint:    "write the URL that `helm repo list` shows for it",
		}
	case !isFolder:
		return r.read(ctx, ref, nil)
	}
	if !path.IsAbs(dir) {
		dir = path.Join(dependents[len(dependents)-1], dir)
	}
	if slices.Contains(dependents, dir) || len(dependents) > MaxSubchartDepth {
		return nil, &diag.Finding{Message: "charts depend on each other in a circle: " + strings.Join(append(dependents, dir), " -> ")}
	}
	added, err := r.read(ctx, Ref{Space: space, Path: dir}, dependents)
	if err == nil && added.name != "" && added.name != ref.Name {
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the dependency is named %s, but the chart in %s is named %s", ref.Name, dir, added.name),
			Hint:    fmt.Sprintf("write name: %s and alias: %s", added.name, ref.Name),
		}
	}
	return added, err
}

// lockedVersion returns the version in Chart.lock, unless Chart.yaml has moved on from it.
func lockedVersion(lock *chart.Lock, wanted *chart.Dependency) string {
	if lock != nil {
		for _, locked := range lock.Dependencies {
			if locked != nil && locked.Name == wanted.Name && locked.Repository == wanted.Repository &&
				(wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, locked.Version)) {
				return locked.Version
			}
		}
	}
	return wanted.Version
}

// vendoredNames returns the names of the charts in a folder's charts/.
func vendoredNames(folder *bundle) ([]string, error) {
	var names []string
	var unpacker unpacker
	_, subcharts := partition(folder.place, folder.files)
	for _, subchart := range subcharts {
		files, err := unpacker.files(subchart)
		if err != nil {
			return nil, err
		}
		var metadata chart.Metadata
		if yaml.Unmarshal(findFile(files, "Chart.yaml"), &metadata) != nil {
			_, err := loadFiles(subchart.place, files)
			return nil, err
		}
		names = append(names, metadata.Name)
	}
	return names, nil
}
