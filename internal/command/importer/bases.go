package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

var kustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// basesOf returns a kustomization's folder, then its nearest base, that one's nearest, and so on.
// Another repository's files are not at hand, so there the folder that holds "overlays" stands for the base.
func (c *conversion) basesOf(source model.Source) []string {
	if source.URL != "" {
		folder := argo.NormalizeURL(source.URL) + "/" + path.Clean(source.Path)
		if above, _, isOverlay := strings.Cut(folder, "/overlays/"); isOverlay {
			return []string{folder, above + "/base"}
		}
		return []string{folder}
	}
	var chain []string
	for folder := path.Clean(source.Path); folder != "" && !slices.Contains(chain, folder); {
		chain = append(chain, folder)
		folder = c.nearestBase(folder)
	}
	return chain
}

// nearestBase returns the base of a kustomization that lies closest to it, outside its own folder. It may be "".
func (c *conversion) nearestBase(folder string) (nearest string) {
	body := c.decode(c.kustomizationIn(folder))
	fewest := 0
	for _, entry := range slices.Concat(manifest.Strings(body, "resources"), manifest.Strings(body, "bases")) {
		stepsUp := strings.Count(path.Clean(entry)+"/", "../")
		base := path.Join(folder, entry)
		if stepsUp > 0 && (nearest == "" || stepsUp < fewest) && c.kustomizationIn(base) != "" {
			nearest = base
			fewest = stepsUp
		}
	}
	return nearest
}

// kustomizationIn returns the kustomization file of a folder, or "".
func (c *conversion) kustomizationIn(folder string) string {
	for _, name := range kustomizationFiles {
		if file := path.Join(folder, name); c.wasRead(file) {
			return file
		}
	}
	return ""
}
