package inspect

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// ImageListing is the container images that a fleet's objects name.
type ImageListing struct {
	Images []ListedImage `json:"images"`
}

// ListedImage is an image with the places that run it.
type ListedImage struct {
	Image    string   `json:"image"`
	Addons   []string `json:"addons"`
	Clusters []string `json:"clusters"`
}

// ListImages returns the images of the selected addons.
func ListImages(result *compiler.Result) ImageListing {
	addons := addonsOf(result)
	// Clusters share objects, so each is searched only once.
	imagesOf := map[*model.Object][]string{}
	byName := map[string]ListedImage{}
	for _, cluster := range List(result).Clusters {
		for _, application := range addons[cluster.Name] {
			for _, resource := range application.Resources {
				if _, known := imagesOf[resource.Object]; !known {
					imagesOf[resource.Object] = manifest.Images(resource.Object)
				}
				for _, image := range imagesOf[resource.Object] {
					listed := byName[image]
					listed.Addons = append(listed.Addons, application.Addon)
					listed.Clusters = append(listed.Clusters, cluster.Name)
					byName[image] = listed
				}
			}
		}
	}

	listing := ImageListing{Images: []ListedImage{}}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		image := byName[name]
		slices.Sort(image.Addons)
		listing.Images = append(listing.Images, ListedImage{
			Image:    name,
			Addons:   slices.Compact(image.Addons),
			Clusters: slices.Compact(image.Clusters),
		})
	}
	return listing
}

func (l ImageListing) String() string {
	rows := [][]string{{"IMAGE", "ADDONS", "CLUSTERS"}}
	for _, image := range l.Images {
		rows = append(rows, []string{image.Image, words.List(image.Addons), words.List(image.Clusters)})
	}
	return table(rows)
}
