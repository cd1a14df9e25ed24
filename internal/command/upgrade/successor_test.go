package upgrade

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// chartReading returns a chart that reads the keys of its defaults.
func chartReading(t *testing.T, defaults string) *model.Chart {
	t.Helper()
	chart := &model.Chart{Unread: func([]model.Layer) []model.Path { return nil }}
	if err := yaml.Unmarshal([]byte(defaults), &chart.Defaults); err != nil {
		t.Fatal(err)
	}
	manifest.EachLeaf(chart.Defaults, nil, func(leaf model.Path, _ any) {
		for n := range leaf {
			chart.Keys = append(chart.Keys, slices.Clone(leaf[:n+1]))
		}
	})
	slices.SortFunc(chart.Keys, slices.Compare)
	chart.Keys = slices.CompactFunc(chart.Keys, slices.Equal)
	return chart
}

func TestLikelyNames(t *testing.T) {
	for _, test := range []struct{ before, after, dropped, want string }{
		{`{logConfig: {outputPaths: a}}`, `{logOutputPaths: b, logErrorOutputPaths: b}`, "logConfig.outputPaths",
			"logOutputPaths"},
		{`{logConfig: {logLevel: {global: a}}, logLevel: a}`, `{logLevel: a}`, "logConfig.logLevel", "logLevel"},
		{`{aws: {clusterName: a}}`, `{settings: {clusterName: b}}`, "aws.clusterName", "settings.clusterName"},
		{`{greeting: hello}`, `{message: hello, other: x}`, "greeting", "message"},
		{`{db: {host: a, user: b}}`, `{storage: {host: c, user: d}}`, "db", "storage"},
		{`{gates: {drift: true}}`, `{gates: {reservedCapacity: true}}`, "gates.drift", ""},
		{`{webhook: {enabled: true}}`, `{metrics: {enabled: true}}`, "webhook.enabled", ""},
		{`{webhook: {port: 1}, port: 2}`, `{port: 2}`, "webhook.port", ""},
		{`{replicas: 1}`, `{api: {replicas: 1}, web: {replicas: 1}}`, "replicas", ""},
	} {
		c := charts{chartReading(t, test.before), chartReading(t, test.after)}
		dropped := strings.Split(test.dropped, ".")
		changes := c.follow(dropped, manifest.Get(c.before.Defaults, dropped...))
		if got := changes[0].likelyName.String(); len(changes) != 1 || got != test.want {
			t.Errorf("%s: got %q among %d changes, want %q", test.dropped, got, len(changes), test.want)
		}
	}
}
