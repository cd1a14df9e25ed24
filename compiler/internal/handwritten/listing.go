package handwritten

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
)

// listing is a repository as generators see it.
type listing struct {
	*reader
	root location
}

// generatorInputs returns the clusters and repositories that ApplicationSet generators read.
func (r *reader) generatorInputs(ctx context.Context) appset.Inputs {
	inputs := appset.Inputs{Clusters: r.clusters, Lines: r.Collector.Lines}
	inputs.Repositories = func(url, revision string) ([]appset.Repository, error) {
		found, err := r.repository(ctx, url, revision)
		var candidates []appset.Repository
		for _, root := range found.roots {
			candidates = append(candidates, listing{r, root})
		}
		return candidates, err
	}
	return inputs
}

func (l listing) Files() ([]string, error) {
	return l.listings.Do(l.root, func() ([]string, error) {
		var files []string
		err := l.root.space.Walk(l.root.name, func(name string, isDir bool) error {
			if !isDir {
				files = append(files, l.root.below(name))
			}
			return nil
		})
		slices.Sort(files)
		return files, err
	})
}

func (l listing) Read(name string) ([]byte, string, error) {
	file := l.root.join(name)
	data, err := file.space.ReadFile(file.name)
	return data, file.space.Position(file.name, 0, 0).File, err
}
