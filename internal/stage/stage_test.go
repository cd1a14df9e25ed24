package stage_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/stage"
)

func env(name string) map[string]string { return map[string]string{"env": name} }

func TestAssign(t *testing.T) {
	var stages []model.Stage
	for _, name := range []string{"dev", "stg", "prd"} {
		selects := func(labels map[string]string) bool { return labels["env"] == name }
		stages = append(stages, model.Stage{Name: name, Selects: selects})
	}
	hubAndSpokes := []model.Cluster{
		{Name: "hub", Hub: "hub", Labels: env("prd")},
		{Name: "a", Hub: "hub", Labels: env("stg")},
		{Name: "b", Hub: "hub", Labels: env("dev")},
	}

	for _, test := range []struct {
		name      string
		desired   []model.Cluster
		published []model.PublishedCluster
		want      map[string]string
	}{
		{
			name:      "the later of published and desired",
			desired:   []model.Cluster{{Name: "down", Labels: env("dev")}, {Name: "up", Labels: env("prd")}},
			published: []model.PublishedCluster{{Name: "down", Stage: "prd"}, {Name: "up", Stage: "dev"}},
			want:      map[string]string{"down": "prd", "up": "prd"},
		},
		{
			name:      "published labels stand in for a stage that was renamed",
			desired:   []model.Cluster{{Name: "a", Labels: env("dev")}},
			published: []model.PublishedCluster{{Name: "a", Stage: "staging", Labels: env("stg")}},
			want:      map[string]string{"a": "stg"},
		},
		{
			name:      "a removed cluster without a record is last",
			published: []model.PublishedCluster{{Name: "a"}, {Name: "b", Stage: "dev"}},
			want:      map[string]string{"a": "prd", "b": "dev"},
		},
		{
			name:    "a new hub goes with its first spoke",
			desired: hubAndSpokes,
			want:    map[string]string{"hub": "dev", "a": "stg", "b": "dev"},
		},
		{
			name:      "a published hub keeps its stage",
			desired:   hubAndSpokes,
			published: []model.PublishedCluster{{Name: "hub", Hub: "hub"}},
			want:      map[string]string{"hub": "prd", "a": "stg", "b": "dev"},
		},
		{
			name:      "spokes wait for a running cluster that becomes their hub",
			desired:   hubAndSpokes,
			published: []model.PublishedCluster{{Name: "hub", Hub: "old"}},
			want:      map[string]string{"hub": "prd", "a": "prd", "b": "prd"},
		},
		{
			name: "a removed hub outlasts its spokes",
			published: []model.PublishedCluster{
				{Name: "hub", Hub: "hub", Stage: "dev"},
				{Name: "a", Hub: "hub", Stage: "stg"},
			},
			want: map[string]string{"hub": "stg", "a": "stg"},
		},
	} {
		if diff := cmp.Diff(test.want, stage.Assign(stages, test.desired, test.published)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}
