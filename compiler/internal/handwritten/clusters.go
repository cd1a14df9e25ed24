package handwritten

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// ClustersIn returns the clusters that the Secrets among some objects register.
// An ExternalSecret or SealedSecret counts if its template shows the name and the server.
func ClustersIn(resources []model.Resource) []argo.ClusterSecret {
	var clusters []argo.ClusterSecret
	for _, resource := range resources {
		labels, annotations := resource.Labels, resource.Annotations
		data := map[string]string{}
		switch {
		case argo.IsSecret(resource.Object):
			if labels[argo.SecretTypeLabel] == "cluster" {
				for key, entry := range argo.SecretData(resource.Object) {
					data[key] = entry.Value
				}
			}
		case resource.Kind == "ExternalSecret" || resource.Kind == "SealedSecret":
			template := manifest.Map(resource.Body(), "spec")
			if target := manifest.Map(template, "target"); target != nil {
				template = target
			}
			labels = manifest.StringMap(template, "template", "metadata", "labels")
			annotations = manifest.StringMap(template, "template", "metadata", "annotations")
			data = manifest.StringMap(template, "template", "data")
			if labels[argo.SecretTypeLabel] != "cluster" || strings.Contains(data["name"]+data["server"], "{{") {
				continue
			}
		}
		if data["server"] != "" {
			clusters = append(clusters, argo.ClusterSecret{
				Name:        data["name"],
				Server:      strings.TrimRight(data["server"], "/"),
				Project:     data["project"],
				Namespaces:  argo.SplitList(data["namespaces"]),
				Labels:      labels,
				Annotations: annotations,
				Origin:      resource.Origin,
			})
		}
	}
	return clusters
}

// ReadClusters reads cluster Secrets, or what `argocd cluster list -o yaml` prints.
func ReadClusters(name string, data []byte) ([]argo.ClusterSecret, error) {
	var clusters []argo.ClusterSecret
	for _, document := range manifest.Split(manifest.Text(data)) {
		value, err := manifest.Decode(document)
		if invalid, ok := errors.AsType[*manifest.Error](err); ok {
			return nil, fmt.Errorf("%s:%d: %s", name, invalid.Line, invalid.Message)
		}
		items := manifest.List(value)
		if items == nil {
			items = []any{value}
		}
		for _, item := range items {
			objects, _ := manifest.Flatten(item)
			for _, object := range objects {
				clusters = append(clusters, ClustersIn([]model.Resource{{Object: object}})...)
			}
			if server := manifest.String(item, "server"); server != "" {
				labels := map[string]string{argo.SecretTypeLabel: "cluster"}
				maps.Copy(labels, manifest.StringMap(item, "labels"))
				clusters = append(clusters, argo.ClusterSecret{
					Name:        manifest.String(item, "name"),
					Server:      strings.TrimRight(server, "/"),
					Project:     manifest.String(item, "project"),
					Namespaces:  manifest.Strings(item, "namespaces"),
					Labels:      labels,
					Annotations: manifest.StringMap(item, "annotations"),
				})
			}
		}
	}
	if len(clusters) == 0 {
		const hint = "give it Secrets with the label " + argo.SecretTypeLabel + ": cluster, " +
			"or a list of {name, server, labels}"
		return nil, fmt.Errorf("%s holds no cluster; %s", name, hint)
	}
	return clusters, nil
}

// registry holds clusters, sorted by name. Of two with one name, the first that was added counts.
type registry []argo.ClusterSecret

func (r *registry) add(clusters []argo.ClusterSecret) (changed bool) {
	byName := func(a, b argo.ClusterSecret) int {
		return cmp.Compare(cmp.Or(a.Name, a.Server), cmp.Or(b.Name, b.Server))
	}
	for _, cluster := range clusters {
		if i, known := slices.BinarySearchFunc(*r, cluster, byName); !known {
			*r = slices.Insert(*r, i, cluster)
			changed = true
		}
	}
	return changed
}

func (r registry) find(to model.Destination) (argo.ClusterSecret, bool) {
	i := slices.IndexFunc(r, func(each argo.ClusterSecret) bool {
		if to.Server != "" {
			return each.Server == to.Server
		}
		return to.Name != "" && each.Name == to.Name
	})
	if i < 0 {
		return argo.ClusterSecret{}, false
	}
	return r[i], true
}

// resolve returns a destination's cluster by both server and name, as far as they are known.
func (r registry) resolve(to model.Destination) model.Destination {
	if cluster, ok := r.find(to); ok {
		return model.Destination{Server: cluster.Server, Name: cluster.Name}
	}
	if to.Server == argo.InClusterServer || to.Server == "" && to.Name == argo.InClusterName {
		if cluster, ok := r.find(model.Destination{Server: argo.InClusterServer}); ok {
			return model.Destination{Server: cluster.Server, Name: cluster.Name}
		}
		return model.Destination{Server: argo.InClusterServer, Name: argo.InClusterName}
	}
	return model.Destination{Server: to.Server, Name: to.Name}
}
