package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/e2e/rig"
)

const (
	serverSideApply = `application: spec: syncPolicy: syncOptions: ["ServerSideApply=true"]`
	serverSideDiff  = `application: metadata: annotations: "argocd.argoproj.io/compare-options": "ServerSideDiff=true"`
)

// diffStrategies gives the CUE that makes Argo CD compare an addon in each of its ways.
var diffStrategies = map[string][]string{
	"three-way":   nil,
	"structured":  {serverSideApply},
	"server-side": {serverSideApply, serverSideDiff},
}

// driftVerdicts deploys every cause under every strategy. Argo CD must show just the objects that lint names.
func driftVerdicts(s *scenario) {
	s.rig.Clusters["dev"].StandIn(s, "/apis/autoscaling/v2", "horizontalpodautoscalers", func(rig.Pending) string {
		return `{"desiredReplicas": 1, "conditions": [{"type": "AbleToScale", "status": "True"}]}`
	})
	objects, err := os.ReadFile("testdata/verdicts/drift.yaml")
	check(s.T, err)
	var fleet []string
	for name, options := range diffStrategies {
		s.repo.Write(s, name+"/objects.yaml", strings.ReplaceAll(string(objects), "STRATEGY", name))
		fleet = append(fleet, driftingAddon(name, options))
	}

	findings := s.lint("perpetual-drift", fleet...)
	s.bootstrap(fleet...)
	for name := range diffStrategies {
		s.rig.Await(s, "dev-"+name, "to sync", hasSeenItsSync)
		actAsControllers(s, name)
	}
	fleet = nil
	for name, options := range diffStrategies {
		if diff := cmp.Diff(objectsOf(findings[name]), s.outOfSync("dev-"+name)); diff != "" {
			s.Errorf("%s (-reported +OutOfSync):\n%s", name, diff)
		}
		for _, finding := range findings[name] {
			options = slices.Concat(options, snippets(finding.Hint))
		}
		fleet = append(fleet, driftingAddon(name, options))
		// The Job's hint is an edit of the Job.
		s.repo.Run(s, "sed -i /ttlSecondsAfterFinished/d "+name+"/objects.yaml")
	}

	if left := s.lint("perpetual-drift", fleet...); len(left) > 0 {
		s.Errorf("the hints leave findings: %v", left)
	}
	s.publish(fleet...)
	s.rig.Lead(s, rig.Parents)
	s.awaitGreen()
	for name := range diffStrategies {
		scaled := "deployment/scaled --namespace " + name
		replicas := s.rig.Kubectl(s, "dev", "get --output jsonpath={.spec.replicas} "+scaled)
		if replicas != "3" {
			s.Errorf("%s: the sync has put replicas back to %s", name, replicas)
		}
		s.rig.Kubectl(s, "dev", "scale --replicas 4 "+scaled)
	}
	requireStaysSynced(s.T, s.rig, s.synced)
}

// hasSeenItsSync reports whether a sync has succeeded, and Argo CD's cache, which CRDs slow, has all that it made.
func hasSeenItsSync(a rig.Application) bool {
	isMissing := func(resource rig.Resource) bool { return resource.Health.Status == "Missing" }
	return a.Status.OperationState.Phase == "Succeeded" && !slices.ContainsFunc(a.Status.Resources, isMissing)
}

// actAsControllers does what the autoscaler, cert-manager's injector and the controller for finished Jobs would.
func actAsControllers(s *scenario, addon string) {
	s.rig.Kubectl(s, "dev", "--namespace "+addon+" scale deployment/scaled --replicas 3")
	s.rig.Kubectl(s, "dev", "--namespace "+addon+" delete job/expiring")
	const inject = `patch validatingwebhookconfiguration %[1]s-placeholder %[1]s-empty \
		--patch '{"webhooks": [{"name": "guard.example.com", "clientConfig": {"caBundle": %[2]q}}]}'`
	s.rig.Kubectl(s, "dev", fmt.Sprintf(inject, addon, s.rig.Clusters["dev"].CAData(s)))
}

// outOfSync compares an Application until two comparisons agree, and returns the objects that differ, sorted.
func (s *scenario) outOfSync(application string) []string {
	var previous []string
	for {
		s.rig.Refresh(s, rig.Named(application))
		var objects []string
		for _, resource := range s.rig.Application(s, application).Status.Resources {
			if resource.Status == "OutOfSync" {
				objects = append(objects, resource.Kind+"/"+resource.Name)
			}
		}
		slices.Sort(objects)
		if slices.Equal(objects, previous) {
			return objects
		}
		previous = objects
	}
}

// driftingAddon returns an addon with some fields of its Application. As a person would, it joins lists of one name.
func driftingAddon(name string, fields []string) string {
	lines := []string{
		fmt.Sprintf("namespace: %[1]q, manifests: [%[1]q]", name),
		// Without self-heal, a difference stays to be seen.
		"application: spec: syncPolicy: automated: selfHeal: false",
	}
	lists := map[string][]string{}
	for _, field := range fields {
		list, item, isList := strings.Cut(strings.TrimSuffix(field, "]"), ": [")
		switch {
		case !strings.HasPrefix(field, "application:"):
		case !isList:
			lines = append(lines, field)
		case !slices.Contains(lists[list], item):
			lists[list] = append(lists[list], item)
		}
	}
	for list, items := range lists {
		lines = append(lines, list+": ["+strings.Join(items, ", ")+"]")
	}
	return onDev(name, strings.Join(lines, "\n"))
}
