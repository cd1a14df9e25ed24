//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// peerTimes is what the peers take for each spoke. The hub's addons are not in it.
type peerTimes struct {
	sample                       int
	helm, helmDistinct, helmfile time.Duration
}

// release is one addon on one cluster, as a peer is told to render it.
type release struct {
	Name        string   `json:"name"`
	Namespace   string   `json:"namespace"`
	Chart       string   `json:"chart"`
	KubeVersion string   `json:"kubeVersion"`
	APIVersions []string `json:"apiVersions"`
	Values      []string `json:"values"`
	KubeContext string   `json:"kubeContext"`

	want []model.Resource
}

func (s settings) timePeers() (peerTimes, error) {
	times := peerTimes{sample: s.sample}
	shared, err := s.releases(sharing)
	if err != nil {
		return times, err
	}
	unshared, err := s.releases(distinct)
	if err != nil {
		return times, err
	}

	for _, peer := range []struct {
		result   *time.Duration
		releases []release
		render   renderer
	}{
		{&times.helm, shared, withHelm},
		{&times.helmDistinct, unshared, withHelm},
		{&times.helmfile, shared, s.withHelmfile},
	} {
		*peer.result, err = s.timePeer(peer.render, peer.releases)
		if err != nil {
			return times, err
		}
	}
	return times, nil
}

// renderer runs a peer, and returns the time that it took and what it printed.
type renderer func([]release) (time.Duration, []byte, error)

// timePeer returns a peer's median time for one cluster, having checked its output.
func (s settings) timePeer(render renderer, releases []release) (time.Duration, error) {
	var walls []time.Duration
	for range min(s.runs, 3) {
		wall, output, err := render(releases)
		if err != nil {
			return 0, err
		}
		if err := confirm(releases, output); err != nil {
			return 0, err
		}
		walls = append(walls, wall)
	}
	slices.Sort(walls)
	log.Println("a peer renders the same objects for", s.sample, "clusters in", walls)
	return walls[len(walls)/2] / time.Duration(s.sample), nil
}

// releases compiles a sample fleet, and returns what its spokes were rendered from and to.
func (s settings) releases(shape shape) ([]release, error) {
	f, err := s.generate(s.sample, shape)
	if err != nil {
		return nil, err
	}
	mirror := filepath.Join(s.shared, "mirror")
	result, err := compiler.Compile(context.Background(), compiler.Options{Dir: f.dir, Mirror: mirror})
	if err != nil || result.Failed() {
		return nil, errors.Join(err, errors.New("the sample fleet does not compile"))
	}
	var releases []release
	for _, cluster := range result.Clusters {
		for _, application := range result.Applications {
			if application.Cluster != cluster.Name || cluster.Hub == cluster.Name {
				continue
			}
			chart := application.Sources[0]
			var values map[string]any
			for _, layer := range chart.Values {
				values = manifest.Merge(values, layer.Values)
			}
			file := f.dir + "-" + application.Name + ".yaml"
			err = errors.Join(err, os.WriteFile(file, manifest.Encode(manifest.Merge(values)), 0o644))
			_, repo, _ := strings.Cut(chart.URL, "://")
			releases = append(releases, release{
				Name:        chart.Release,
				Namespace:   application.Destination.Namespace,
				KubeVersion: cluster.Kubernetes,
				KubeContext: cluster.Name,
				Chart:       filepath.Join(mirror, repo, chart.Chart+"-"+chart.Version+".tgz"),
				Values:      []string{file},
				// The one kind that these charts ask about and Helm's defaults lack.
				APIVersions: []string{"policy/v1/PodDisruptionBudget"},
				want:        application.Resources,
			})
		}
	}
	return releases, err
}

// withHelm runs `helm template` for each release, one process for each core.
func withHelm(releases []release) (time.Duration, []byte, error) {
	outputs := make([][]byte, len(releases))
	failures := make([]error, len(releases))
	slots := make(chan struct{}, runtime.NumCPU())
	var running sync.WaitGroup
	started := time.Now()
	for i, r := range releases {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			command := exec.Command("helm", "template", r.Name, r.Chart,
				"--namespace", r.Namespace,
				"--values", r.Values[0],
				"--kube-version", r.KubeVersion,
				"--api-versions", strings.Join(r.APIVersions, ","),
				"--include-crds", "--skip-tests")
			outputs[i], failures[i] = command.Output()
		})
	}
	running.Wait()
	return time.Since(started), bytes.Join(outputs, []byte("\n---\n")), errors.Join(failures...)
}

func (s settings) withHelmfile(releases []release) (time.Duration, []byte, error) {
	state, err := manifest.Plain(struct {
		Releases []release `json:"releases"`
	}{releases})
	if err != nil {
		return 0, nil, err
	}
	file := filepath.Join(s.work, "helmfile.yaml")
	if err := os.WriteFile(file, manifest.Encode(state), 0o644); err != nil {
		return 0, nil, err
	}

	var output bytes.Buffer
	command := exec.Command("helmfile", "--file", file, "template",
		"--concurrency", strconv.Itoa(runtime.NumCPU()), "--include-crds", "--skip-tests", "--skip-deps")
	command.Stdout = &output
	command.Env = append(os.Environ(), "HELMFILE_UPGRADE_NOTICE_DISABLED=true")
	timed, err := measure(command)
	return timed.wall, output.Bytes(), err
}

// confirm fails unless a peer printed the objects that garboard renders, as often
// as it does. Helm leaves some namespaces to the client, so namespaces are ignored.
func confirm(releases []release, output []byte) error {
	balance := map[model.Digest]int{}
	names := map[model.Digest]string{}
	// keys maps an object's digest to that of the object without its namespace.
	keys := map[model.Digest]model.Digest{}
	count := func(object *model.Object, n int) {
		if _, known := keys[object.Digest]; !known {
			bare, _ := manifest.WithNamespace(object, "")
			keys[object.Digest] = bare.Digest
			names[bare.Digest] = bare.String()
		}
		balance[keys[object.Digest]] += n
	}
	for _, r := range releases {
		for _, resource := range r.want {
			count(resource.Object, 1)
		}
	}
	decoded := map[string][]*model.Object{}
	for _, document := range manifest.Split(output) {
		objects, known := decoded[string(document.Text)]
		if !known {
			var err error
			objects, err = manifest.Objects(document)
			if err != nil {
				return err
			}
			decoded[string(document.Text)] = objects
		}
		for _, object := range objects {
			count(object, -1)
		}
	}
	maps.DeleteFunc(balance, func(_ model.Digest, n int) bool { return n == 0 })
	for key := range balance {
		return fmt.Errorf("the peer and garboard differ in %d objects, such as %s", len(balance), names[key])
	}
	return nil
}
