//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// clusterText is a cluster like prd of the EKS fleet, with its own account, VPC, endpoint and domain.
const clusterText = `package fleet

clusters: %[1]s: {
	hub:        "mgmt"
	server:     "https://%[1]s.eks.example.com"
	kubernetes: %[2]q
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

// fleet is a generated fleet on disk.
type fleet struct {
	dir string
	// distinct is set when no two clusters can share a render.
	distinct bool
}

// generate writes the EKS fleet's addons and hub, with clusters like its prd.
func (s settings) generate(size int, distinct bool) (fleet, error) {
	f := fleet{filepath.Join(s.work, fmt.Sprintf("fleet-%d-%t", size, distinct)), distinct}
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

func (f fleet) writeCluster(i int, domain string) error {
	name := fmt.Sprintf("c%04d", i)
	var values string
	if f.distinct {
		values = fmt.Sprintf(distinctValues, name)
	}
	text := fmt.Sprintf(clusterText, name, []string{"1.32.8", "1.33.4"}[i%2], i, domain, values)
	return os.WriteFile(filepath.Join(f.dir, "clusters", name+".cue"), []byte(text), 0o644)
}
