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
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// addDependencies does the work of `helm dependency build`, in memory, for the
// dependencies that are not in the folder's charts/.
func (r *Renderer) addDependencies(ctx context.Context, parent Ref, folder *bundle, dependents []string) error {
	described, declaredIn, err := loadMetadata(folder)
	if err != nil {
		return err
	}
	folder.name = described.Name()
	if len(described.Metadata.Dependencies) == 0 {
		return nil
	}
	vendored, err := vendoredNames(folder)
	if err != nil {
		return err
	}

	declarations := manifest.Document{Text: findFile(folder.files, declaredIn), Line: 1}
	dependents = append(slices.Clip(dependents), folder.label)
	var faults []error
	done := map[Ref]bool{}
	for i, dependency := range described.Metadata.Dependencies {
		version := lockedVersion(described.Lock, dependency)
		ref := Ref{Repo: dependency.Repository, Name: dependency.Name, Version: version}
		if slices.Contains(vendored, dependency.Name) || done[ref] {
			continue
		}
		done[ref] = true

		line, _ := declarations.Locate(model.Path{"dependencies", strconv.Itoa(i)})
		at := folder.position(declaredIn, line)
		subchart, err := r.readDependency(ctx, parent, ref, dependents)
		if err != nil && parent.Partial && diag.All(err)[0].Unavailable() {
			missing := Missing{Keys: keysOf(ref.Name, described.Metadata.Dependencies), Fault: diag.Place(err, at)}
			folder.missing = append(folder.missing, missing)
			subchart = emptyChart(ref)
		} else if err != nil {
			faults = append(faults, diag.Place(err, at))
			continue
		}

		folder.fetched = append(folder.fetched, subchart)
		folder.sources = append(folder.sources, subchart.sources...)
		folder.missing = append(folder.missing, subchart.missing...)
		if !strings.HasPrefix(ref.Repo, "file://") {
			source := model.Source{URL: ref.Repo, Chart: ref.Name, Version: dependency.Version, At: at}
			folder.sources = append(folder.sources, source)
		}
	}
	return errors.Join(faults...)
}

// loadMetadata parses only the files that describe a chart. declaredIn is the one that lists its dependencies.
func loadMetadata(folder *bundle) (described *chart.Chart, declaredIn string, err error) {
	declaredIn = "Chart.yaml"
	lockFile := "Chart.lock"
	if findFile(folder.files, "requirements.yaml") != nil {
		declaredIn = "requirements.yaml"
		lockFile = "requirements.lock"
	}
	files := slices.DeleteFunc(slices.Clone(folder.files), func(file *loader.BufferedFile) bool {
		return file.Name != "Chart.yaml" && file.Name != declaredIn && file.Name != lockFile
	})
	described, err = loadFiles(folder.location, files)
	return described, declaredIn, err
}

func (r *Renderer) readDependency(ctx context.Context, parent, ref Ref, dependents []string) (*bundle, error) {
	dir, isFolder := strings.CutPrefix(ref.Repo, "file://")
	switch {
	case ref.Repo == "":
		return nil, &diag.Finding{
			Message: fmt.Sprintf("the dependency %s is not in charts/ and has no repository", ref.Name),
			Hint:    "set its repository to an https://, oci:// or file:// address",
		}
	case strings.HasPrefix(ref.Repo, "@"), strings.HasPrefix(ref.Repo, "alias:"):
		const format = "the dependency %s names its repository by an alias, which differs from machine to machine"
		return nil, &diag.Finding{
			Message: fmt.Sprintf(format, ref.Name),
			Hint:    "write the URL that `helm repo list` shows for it",
		}
	case !isFolder:
		return r.read(ctx, ref, nil)
	}

	if !path.IsAbs(dir) {
		dir = path.Join(dependents[len(dependents)-1], dir)
	}
	if slices.Contains(dependents, dir) || len(dependents) > MaxSubchartDepth {
		circle := strings.Join(dependents, " -> ") + " -> " + dir
		return nil, &diag.Finding{Message: "charts depend on each other in a circle: " + circle}
	}
	subchart, err := r.read(ctx, Ref{Space: parent.Space, Path: dir, Partial: parent.Partial}, dependents)
	if err == nil && subchart.name != "" && subchart.name != ref.Name {
		const format = "the dependency is named %s, but the chart in %s is named %s"
		return nil, &diag.Finding{
			Message: fmt.Sprintf(format, ref.Name, dir, subchart.name),
			Hint:    fmt.Sprintf("write name: %s and alias: %s", subchart.name, ref.Name),
		}
	}
	return subchart, err
}

// lockedVersion returns the version in Chart.lock, unless Chart.yaml no longer admits it.
func lockedVersion(lock *chart.Lock, wanted *chart.Dependency) string {
	if lock == nil {
		return wanted.Version
	}
	for _, locked := range lock.Dependencies {
		if locked == nil || locked.Name != wanted.Name || locked.Repository != wanted.Repository {
			continue
		}
		if wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
			return locked.Version
		}
	}
	return wanted.Version
}

// vendoredNames returns the names of the charts in a folder's charts/.
func vendoredNames(folder *bundle) ([]string, error) {
	var names []string
	var unpacker unpacker
	_, subcharts := partition(folder.location, folder.files)
	for _, subchart := range subcharts {
		files, err := unpacker.files(subchart)
		if err != nil {
			return nil, err
		}
		var metadata chart.Metadata
		if yaml.Unmarshal(findFile(files, "Chart.yaml"), &metadata) != nil {
			_, err := loadFiles(subchart.location, files)
			return nil, err
		}
		names = append(names, metadata.Name)
	}
	return names, nil
}
