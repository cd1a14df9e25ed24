// Package hubtest is a fake hub on loopback. It follows a bare repository as Argo CD does, by one step for each
// request, so that a reader sees every state on the way: stale and green, OutOfSync and Healthy, Progressing.
package hubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/manifest"
)

const (
	// Token is the only one that the hub accepts.
	Token = "t0ken-of-the-reader"
	// BrokenImage makes the Application that holds it Degraded.
	BrokenImage = "registry.example.com/broken:1"
)

// Hub serves Applications both as Kubernetes does and as Argo CD's API does.
type Hub struct {
	// URL is plain HTTP. A kubeconfig has another address, since client-go sends a token only over TLS.
	URL string

	t          testing.TB
	name, bare string
	secure     *httptest.Server

	mu           sync.Mutex
	applications map[string]*application
	failures     int
	distort      func(*hub.Application)
	synced       map[string][]string
}

type application struct {
	hub.Application
	// applied is the folder that was last synced, and children are the Applications in it.
	applied  plumbing.Hash
	children []string
	broken   bool
}

// Start serves the hub of that name, which bootstraps itself once the branch "hydrated" exists.
func Start(t testing.TB, name, bare string) *Hub {
	h := &Hub{t: t, name: name, bare: bare, applications: map[string]*application{}, synced: map[string][]string{}}
	plain := httptest.NewServer(h)
	t.Cleanup(plain.Close)
	h.URL = plain.URL
	h.secure = gittest.ServeTLS(t, h)
	return h
}

// Kubeconfig returns a file's content, with one context.
func (h *Hub) Kubeconfig(context string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Config,
  contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s}}],
  clusters: [{name: %[1]s, cluster: {server: %q, insecure-skip-tls-verify: true}}],
  users: [{name: %[1]s, user: {token: %[3]q}}]}`, context, h.secure.URL, Token)
}

// Fail answers the next requests with 503.
func (h *Hub) Fail(requests int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failures = requests
}

// Distort edits a copy of each Application before it is served. Nil ends that.
func (h *Hub) Distort(edit func(*hub.Application)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.distort = edit
}

// Synced returns the commits that an Application has synced, in order.
func (h *Hub) Synced(name string) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.synced[name])
}

// Settle takes steps until a hub that was empty would have caught up.
func (h *Hub) Settle() {
	h.mu.Lock()
	defer h.mu.Unlock()
	const enough = 8
	for range enough {
		h.step()
	}
}

func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r.Method != http.MethodGet {
		h.t.Errorf("hub %s was sent %s %s", h.name, r.Method, r.URL)
	}
	lists := []string{"/api/v1/applications", "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"}
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		http.Error(w, "bad login: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		return
	case !slices.Contains(lists, r.URL.Path):
		http.NotFound(w, r)
		return
	case h.failures > 0:
		h.failures--
		http.Error(w, "restarting", http.StatusServiceUnavailable)
		return
	}

	h.step()
	items := []hub.Application{}
	for _, each := range h.applications {
		served := each.Application
		if h.distort != nil {
			h.distort(&served)
		}
		items = append(items, served)
	}
	_ = json.NewEncoder(w).Encode(struct{ Items []hub.Application }{items})
}

func (h *Hub) step() {
	repository, err := git.PlainOpen(h.bare)
	if err != nil {
		h.t.Error(err)
		return
	}
	branch, err := repository.Reference("refs/heads/hydrated", true)
	if err != nil {
		return
	}
	tip, err := repository.CommitObject(branch.Hash())
	if err != nil {
		return
	}

	if len(h.applications) == 0 {
		h.apply(&application{}, h.folder(tip, "argocd/"+h.name))
	}
	for _, name := range slices.Sorted(maps.Keys(h.applications)) {
		if each := h.applications[name]; each != nil {
			h.advance(each, tip)
		}
	}
}

// folder returns an empty tree for a path that the commit lacks.
func (h *Hub) folder(commit *object.Commit, path string) *object.Tree {
	root, err := commit.Tree()
	if err != nil {
		return &object.Tree{}
	}
	folder, err := root.Tree(path)
	if err != nil {
		return &object.Tree{}
	}
	return folder
}

func (h *Hub) advance(a *application, tip *object.Commit) {
	status := &a.Status
	folder := h.folder(tip, a.Path())
	switch {
	case status.Sync.Revision != tip.Hash.String():
		status.Sync.Revision = tip.Hash.String()
		status.Sync.Status = hub.Synced
		if folder.Hash != a.applied {
			status.Sync.Status = "OutOfSync"
		}
	case folder.Hash != a.applied && !folder.Hash.IsZero() && a.IsAutomated():
		h.apply(a, folder)
		h.synced[a.Metadata.Name] = append(h.synced[a.Metadata.Name], tip.Hash.String())
		status.Sync.Status = hub.Synced
		status.Health = hub.Health{Status: "Progressing", LastTransitionTime: time.Now()}
		status.Resources = nil
		status.History = append(status.History, struct{ DeployedAt time.Time }{time.Now()})
	case status.Health.Status == "Progressing" && a.broken:
		status.Health = hub.Health{Status: hub.Degraded, LastTransitionTime: time.Now()}
		status.Resources = []hub.Resource{{
			Object: hub.Object{Group: "apps", Kind: "Deployment", Name: "server"},
			Status: hub.Synced,
			Health: hub.Health{Status: hub.Degraded, Message: "it exceeded its progress deadline"},
		}}
	case status.Health.Status == "Progressing":
		status.Health = hub.Health{Status: hub.Healthy, LastTransitionTime: time.Now()}
	}
}

// apply creates, updates and prunes the Applications of a folder.
func (h *Hub) apply(a *application, folder *object.Tree) {
	var children []string
	a.broken = false
	err := folder.Files().ForEach(func(file *object.File) error {
		text, err := file.Contents()
		if err != nil {
			return err
		}
		a.broken = a.broken || strings.Contains(text, BrokenImage)
		if !strings.Contains(text, "\nkind: Application\n") {
			return nil
		}

		var published hub.Application
		if err := yaml.Unmarshal([]byte(text), &published); err != nil {
			return err
		}
		name := published.Metadata.Name
		if h.applications[name] == nil {
			h.applications[name] = &application{}
			h.applications[name].Status.Health.Status = hub.Healthy
		}
		child := h.applications[name]
		child.Metadata, child.Spec = published.Metadata, published.Spec
		child.Status.Sync.ComparedTo.Source = manifest.Map(child.Spec, "source")
		child.Status.Sync.ComparedTo.Destination = manifest.Map(child.Spec, "destination")
		children = append(children, name)
		return nil
	})
	if err != nil {
		h.t.Error(err)
	}

	for _, name := range a.children {
		if !slices.Contains(children, name) {
			h.remove(name)
		}
	}
	a.applied, a.children = folder.Hash, children
}

func (h *Hub) remove(name string) {
	removed := h.applications[name]
	delete(h.applications, name)
	if removed != nil && removed.Cascades() {
		for _, child := range removed.children {
			h.remove(child)
		}
	}
}
