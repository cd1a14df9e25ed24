package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/garboard/garboard/e2e/rig"
	"github.com/garboard/garboard/internal/testenv/process"
)

// waitingJob is left alone by the rig's kubelet, so that startJobs decides whether it runs.
var waitingJob = fmt.Sprintf(`_job: {
	apiVersion: "batch/v1"
	kind:       "Job"
	spec: template: spec: {restartPolicy: "Never", containers: [{name: "main", image: %q}]}
}
_mountsSettings: spec: template: spec: volumes: [{name: "settings", configMap: name: "settings"}]
`, rig.BrokenImage)

// deadlock is a Job, and an object that it needs and that comes after it.
type deadlock struct {
	// annotations are the Job's, as CUE. A hint replaces them.
	annotations string
	job, needed string
}

var deadlocks = map[string]deadlock{
	"hook": {
		`"helm.sh/hook": "pre-upgrade"`,
		`_job & {spec: template: spec: serviceAccountName: "runner"}`,
		`runner: {apiVersion: "v1", kind: "ServiceAccount"}`,
	},
	"wave": {`"argocd.argoproj.io/sync-wave": "-1"`, `_job & _mountsSettings`, `settings: _config`},
}

func (d deadlock) addon(cluster, name string) string {
	return fmt.Sprintf(`clusters: %[1]s: addons: %[2]q: enabled: true
		addons: %[2]q: {namespace: %[2]q, resources: {job: %[3]s & {metadata: annotations: {%[4]s}}, %[5]s}}`,
		cluster, name, d.job, d.annotations, d.needed)
}

// twoAddons has a Job that needs a ConfigMap of another addon. Each is named after its cluster.
func twoAddons(cluster, order string) string {
	return fmt.Sprintf(`clusters: %[1]s: addons: {"%[1]s-job": enabled: true, "%[1]s-settings": enabled: true}
		addons: "%[1]s-job": resources: job: _job & _mountsSettings
		addons: "%[1]s-settings": {resources: settings: _config, %[2]s}`, cluster, order)
}

// waitingHub tells lint that the hub waits for each wave, as the rig's does.
const waitingHub = `clusters: mgmt: addons: argocd: enabled: true
addons: argocd: {
	namespace: "argocd"
	resources: "argocd-cm": _config & {data: "resource.customizations.health.argoproj.io_Application": "return {}"}
}`

// deadlockVerdicts deploys each fault to dev, and its mended copy to mgmt. A sync that waits takes no later commit.
func deadlockVerdicts(s *scenario) {
	faulty := []string{waitingJob, twoAddons("dev", `after: ["dev-job"]`)}
	for name, each := range deadlocks {
		faulty = append(faulty, each.addon("dev", name))
	}
	findings := s.lint("sync-deadlock", append(faulty, waitingHub)...)

	// The hint about the addons is to undo their order.
	fleet := append(slices.Clip(faulty), twoAddons("mgmt", ""))
	if len(findings["dev-job"]) != 1 {
		s.Fatalf("want one finding about dev-job, got %v", findings)
	}
	for name, each := range deadlocks {
		if len(findings[name]) != 1 {
			s.Fatalf("want one finding about %s, got %v", name, findings)
		}
		each.annotations = ""
		for _, snippet := range snippets(findings[name][0].Hint) {
			key, value, _ := strings.Cut(snippet, ": ")
			each.annotations += fmt.Sprintf("%q: %q, ", key, strings.Trim(value, `"`))
		}
		fleet = append(fleet, each.addon("mgmt", name+"-mended"))
	}
	if all := s.lint("sync-deadlock", append(fleet, waitingHub)...); len(all) != len(findings) {
		s.Errorf("the mended copies have findings: %v", all)
	}

	startJobs(s, s.rig.Clusters["dev"])
	startJobs(s, s.rig.Clusters["mgmt"])
	commit := s.bootstrap(fleet...)
	for _, name := range []string{"hook-mended", "wave-mended", "mgmt-job", "mgmt-settings"} {
		s.rig.Await(s, "mgmt-"+name, "to be green", greenAt(commit))
	}
	for _, namespace := range []string{"hook", "wave", "shop"} {
		job := "job/job --namespace " + namespace
		process.Await(s, job, func() bool { return s.exists("dev", job) })
	}

	// The mended copies took less than this for a wave.
	time.Sleep(15 * time.Second)
	s.rig.Refresh(s, rig.All)
	for _, object := range []string{
		"--namespace hook serviceaccount/runner",
		"--namespace wave configmap/settings",
		"--namespace shop configmap/settings",
	} {
		if s.exists("dev", object) {
			s.Errorf("Argo CD has got as far as %s", object)
		}
	}
	for _, name := range []string{"dev-hook", "dev-wave", "garboard.dev"} {
		if stuck := s.rig.Application(s, name); stuck.Status.OperationState.Phase != "Running" {
			s.Errorf("does not wait: %s", stuck)
		}
	}
}

// startJobs completes a Job once its account and its ConfigMaps exist, as its pod needs them to start.
func startJobs(s *scenario, cluster *rig.Cluster) {
	cluster.StandIn(s, "/apis/batch/v1", "jobs", func(job rig.Pending) string {
		pod := job.Spec.Template.Spec
		needs := []string{"serviceaccounts/" + cmp.Or(pod.ServiceAccountName, "default")}
		for _, volume := range pod.Volumes {
			needs = append(needs, "configmaps/"+volume.ConfigMap.Name)
		}
		for _, object := range needs {
			if cluster.Do(http.MethodGet, "/api/v1/namespaces/"+job.Metadata.Namespace+"/"+object, nil, nil) != nil {
				// Each new time makes an event, and so another try.
				time.Sleep(time.Second)
				return fmt.Sprintf(`{"conditions": [{"type": "Waiting", "status": "True", "message": %q}]}`, time.Now())
			}
		}
		job.Spec.Template.Spec.Containers = nil
		return rig.JobComplete(job)
	})
}
