package argo

import (
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"

	"sigs.k8s.io/yaml"
)

func TestSyncWindows(t *testing.T) {
	const (
		noon    = `schedule: "0 12 * * *", duration: 1h`
		evening = `schedule: "0 18 * * *", duration: 1h`
		all     = `applications: ["*"]`
		closed  = `deny "0 12 * * *" for 1h until 13:00`
	)
	now := time.Date(2026, time.January, 5, 12, 30, 0, 0, time.UTC)
	application := map[string]any{
		"metadata": map[string]any{"name": "dev-web"},
		"spec":     map[string]any{"destination": map[string]any{"name": "dev", "namespace": "shop"}},
	}
	window := func(kind, when, whom string) string { return fmt.Sprintf("{kind: %s, %s, %s},", kind, when, whom) }

	for _, test := range []struct{ windows, want string }{
		{"", "open"},
		{window("deny", noon, all), closed},
		{window("deny", evening, all), "open"},
		{window("allow", noon, all) + window("allow", evening, all), "open"},
		{window("allow", evening, all), `allow "0 18 * * *" for 1h until 18:00`},
		{window("allow", noon, all) + window("deny", noon, all), `deny "0 12 * * *" for 1h until never`},
		{window("deny", noon, all) + window("allow", evening, all), `deny "0 12 * * *" for 1h until 18:00`},
		{window("deny", noon, all+", timeZone: Europe/Berlin"), "open"},
		{window("deny", evening, all+", timeZone: Asia/Dhaka"), `deny "0 18 * * *" for 1h until 13:00`},
		{window("deny", noon, `applications: [prd-*]`), "open"},
		{window("deny", noon, `applications: [prd-*], clusters: [dev]`), closed},
		{window("deny", noon, `applications: [prd-*], clusters: [dev], andOperator: true`), "open"},
		{window("deny", noon, `namespaces: [sh*], clusters: [dev], andOperator: true`), closed},
		{window("deny", noon, `manualSync: true`), "open"},
		{window("allow", `schedule: daily, duration: 1h`, all), "invalid"},
	} {
		var project map[string]any
		if err := yaml.Unmarshal([]byte("spec: {syncWindows: ["+test.windows+"]}"), &project); err != nil {
			t.Fatal(err)
		}
		closure, err := WindowsOf(project, application).ClosedAt(now)
		got := "open"
		switch {
		case err != nil:
			got = "invalid"
		case closure != nil && closure.Until.IsZero():
			got = closure.Window.String() + " until never"
		case closure != nil:
			got = closure.Window.String() + " until " + closure.Until.UTC().Format("15:04")
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.windows, got, test.want)
		}
	}
}
