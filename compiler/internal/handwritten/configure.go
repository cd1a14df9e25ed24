package handwritten

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/secret"
)

// Configure completes a request from the .garboard.yaml that is nearest above its paths.
// What the request already has wins. The error holds the file's faults.
func (r *Request) Configure() error {
	files := r.configFiles()
	if len(files) == 0 {
		return nil
	}
	if len(files) > 1 {
		return &diag.Finding{
			Rule:    ruleid.Schema,
			At:      model.Position{File: files[1], Line: 1},
			Message: fmt.Sprintf("both %s and %s apply, and a run has one configuration", files[0], files[1]),
			Hint:    "keep one of them, or give only the paths that one is for",
		}
	}
	settings, err := config.Read(r.Space, files[0])
	if err != nil {
		return err
	}
	if err := checkRepos(settings); err != nil {
		return err
	}
	r.Config = settings
	r.HelmVersion = cmp.Or(r.HelmVersion, settings.HelmVersion)
	if r.Kubernetes == (kube.Version{}) {
		r.Kubernetes = settings.Kubernetes
	}
	r.addURLs(settings.Repos)
	if len(r.Clusters) > 0 || settings.Clusters == "" {
		return nil
	}
	data, err := r.Space.ReadFile(settings.Clusters)
	if err == nil {
		r.Clusters, err = ReadClusters(settings.Clusters, data)
	}
	if err != nil {
		return &diag.Finding{Rule: ruleid.Schema, At: settings.Origin.At("clusters"), Message: err.Error()}
	}
	return nil
}

// checkRepos refuses the entries that are no git URL. They would make every source seem another repository's.
func checkRepos(settings config.Config) error {
	var faults []error
	for i, url := range settings.Repos {
		// A repoURL may be a placeholder that an installer fills in, and the entry may repeat it.
		isPlaceholder := strings.TrimSpace(url) != "" && secret.IsPlaceholder(url)
		isOnDisk := path.IsAbs(url) || strings.HasPrefix(url, "file://")
		if isFolderURL(url) && !isOnDisk && !isPlaceholder {
			field := model.Path{"repos", strconv.Itoa(i)}
			faults = append(faults, &diag.Finding{
				Rule:    ruleid.Schema,
				At:      settings.Origin.At(field...),
				Message: field.String() + " is not a git URL",
				Hint:    "write it as in an Application's repoURL: https://HOST/PATH or git@HOST:PATH",
			})
		}
	}
	return errors.Join(faults...)
}

// configFiles returns the nearest configuration of each path, within its repository.
func (c *Checkouts) configFiles() []string {
	var files []string
	for _, each := range c.all {
		for _, folder := range each.folders {
			if found := config.FilesIn(c.Space, folder); len(found) > 0 {
				files = append(files, found...)
				break
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
