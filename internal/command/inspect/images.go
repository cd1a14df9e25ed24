package inspect

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/image"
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
					imagesOf[resource.Object] = imagesIn(resource.Object)
				}
				for _, name := range imagesOf[resource.Object] {
					listed := byName[name]
					listed.Addons = append(listed.Addons, application.Addon)
					listed.Clusters = append(listed.Clusters, cluster.Name)
					byName[name] = listed
				}
			}
		}
	}

	listing := ImageListing{Images: []ListedImage{}}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		listed := byName[name]
		slices.Sort(listed.Addons)
		listing.Images = append(listing.Images, ListedImage{
			Image:    name,
			Addons:   slices.Compact(listed.Addons),
			Clusters: slices.Compact(listed.Clusters),
		})
	}
	return listing
}

// imagesIn returns what can be pulled, which a bare registry cannot.
func imagesIn(object *model.Object) []string {
	var names []string
	for _, use := range image.Uses(object) {
		if use.Form != image.Prefix {
			names = append(names, use.Text)
		}
	}
	return names
}

func (l ImageListing) String() string {
	rows := [][]string{{"IMAGE", "ADDONS", "CLUSTERS"}}
	for _, listed := range l.Images {
		rows = append(rows, []string{listed.Image, words.List(listed.Addons), words.List(listed.Clusters)})
	}
	return table(rows)
}
