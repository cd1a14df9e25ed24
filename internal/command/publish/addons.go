package publish

import (
	"context"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
)

// PreviewAddons returns the Application of each published addon, with its objects.
func PreviewAddons(ctx context.Context, options PreviewOptions) ([]*model.Application, error) {
	return withBaseline(ctx, options, func(c *checkout, base baseline) ([]*model.Application, error) {
		published := hydrated.NewReader(c.draft).Tree(base.folder)
		var applications []*model.Application
		for _, cluster := range published.Clusters() {
			for _, addon := range published.Addons(cluster) {
				if application := published.Addon(hydrated.Place{Cluster: cluster, Addon: addon}); application != nil {
					applications = append(applications, application)
				}
			}
		}
		return applications, published.Err()
	})
}
