//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// clusterText is a cluster like prd of the EKS fleet, with its own account, VPC, endpoint and domain.
const clusterText = `package fleet

clusters: %[1]s: {
%[6]s	kubernetes: %[2]q
	labels: {provider: "aws", env: "prd", mesh: "istio"}
	vars: {
		accountId: "4%011[3]d"
		region:    "ap-northeast-2"
		vpcId:     "vpc-%017[3]x"
		endpoint:  "https://%[1]s.eks.example.com"
		domain:    "%[1]s.%[4]s"
	}
	addons: "metrics-server": values: replicas: 3
	addons: karpenter: application: spec: syncPolicy: automated: null
%[5]s}
`

// A cluster has one of these: the EKS fleet's hub, or an Argo CD of its own, as that fleet's solo has.
const (
	spokeFields  = "\thub:        \"mgmt\"\n\tserver:     \"https://%s.eks.example.com\"\n"
	ownHubFields = "\taddons: \"argocd-standalone\": enabled: true\n\taddons: \"external-secrets\": enabled: true\n"
)

// distinctValues gives every addon a value of the cluster's own, which reaches its objects.
const distinctValues = `	for name in [
		"argo-rollouts", "aws-load-balancer-controller", "aws-node-termination-handler", "cert-manager",
		"external-dns", "istio-control", "karpenter", "metrics-server",
	] {
		addons: (name): values: podLabels: site: %[1]q
	}
	addons: "istio-base": values: global: imagePullSecrets: [%[1]q]
	addons: "istio-egressgateway": values: podAnnotations: site:  %[1]q
	addons: "istio-ingressgateway": values: podAnnotations: site: %[1]q
`

// shape says how the clusters of a fleet differ.
type shape string

const (
	// sharing clusters differ only in their vars and versions, so they share most renders.
	sharing shape = "shared"
	// No two distinct clusters can share a render.
	distinct shape = "distinct"
	ownHubs  shape = "hubs"
)

// fleet is a generated fleet on disk.
type fleet struct {
	dir   string
	shape shape
	// edits counts the changes to its first cluster.
	edits int
}

// generate writes the EKS fleet's addons and hub, with clusters like its prd.
func (s settings) generate(size int, shape shape) (*fleet, error) {
	f := &fleet{dir: filepath.Join(s.work, fmt.Sprintf("fleet-%d-%s", size, shape)), shape: shape}
	eks := os.DirFS(filepath.Join(s.shared, "fleets", "eks"))
	if err := errors.Join(os.RemoveAll(f.dir), os.CopyFS(f.dir, eks)); err != nil {
		return f, err
	}
	var err error
	for _, name := range []string{"dev.yaml", "prd.cue", "solo.cue"} {
		err = errors.Join(err, os.Remove(filepath.Join(f.dir, "clusters", name)))
	}
	for i := range size {
		err = errors.Join(err, f.writeCluster(i, "example.com"))
	}
	return f, err
}

func (f *fleet) writeCluster(i int, domain string) error {
	name := fmt.Sprintf("c%04d", i)
	var values string
	if f.shape == distinct {
		values = fmt.Sprintf(distinctValues, name)
	}
	hub := fmt.Sprintf(spokeFields, name)
	if f.shape == ownHubs {
		hub = ownHubFields
	}
	text := fmt.Sprintf(clusterText, name, []string{"1.32.8", "1.33.4"}[i%2], i, domain, values, hub)
	return os.WriteFile(filepath.Join(f.dir, "clusters", name+".cue"), []byte(text), 0o644)
}

// edit gives the first cluster a domain that it has not had before.
func (f *fleet) edit() error {
	f.edits++
	return f.writeCluster(0, fmt.Sprintf("edit%d.example.com", f.edits))
}

func (f *fleet) output() string { return filepath.Join(f.dir, "rendered") }

func (f *fleet) emptyCache() error { return os.RemoveAll(f.dir + "-cache") }

func (f *fleet) empty() error { return errors.Join(f.emptyCache(), os.RemoveAll(f.output())) }

// commit edits the fleet, and commits all but its output.
func (f *fleet) commit() error {
	git := func(args ...string) error { return f.command("git", args...).Run() }
	return errors.Join(f.edit(), git("init", "-q"), git("add", "--", ".", ":!rendered"), git("commit", "-qm", "Edit"))
}

func (f *fleet) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = f.dir
	command.Env = append(os.Environ(),
		"GARBOARD_CACHE="+f.dir+"-cache",
		"GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@example.com",
		"GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@example.com",
	)
	return command
}
