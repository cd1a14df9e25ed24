package diff_test

import (
	"maps"
	"testing"

	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

// Anyone who can push to the branch can damage it, and the next publish has to repair it.
func TestADamagedBaselineIsRepaired(t *testing.T) {
	namespace := Object("v1", "Namespace", "web")
	fleet := web(settings, claim(), crd).Addon("dev", "base", namespace).Project(namespaces("web", "base"))
	changes := []Tree{
		fleet,
		fleet.OnHub("dev", "other"),
		fleet.Replace("", "dev-web", "site"),
		web(edited).Addon("dev", "base", claim()).Project(namespaces("base")),
		New(),
	}

	for path := range fleet {
		for _, damage := range []string{"", "\t", "[1]", "{kind: Application, apiVersion: argoproj.io/v1alpha1}"} {
			damaged := maps.Clone(fleet)
			damaged[path] = damage
			if damage == "" {
				delete(damaged, path)
			}
			for _, after := range changes {
				Prepare(t, damaged, after.Compiled())
				_, published := Publish(t, damaged, after.Compiled())
				equal(t, path+" as "+damage, after, published)
			}
		}
	}
}
