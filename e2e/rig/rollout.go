package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/garboard/garboard/internal/testenv/process"
)

// KeepPolling stands in for Argo CD's poll until the test ends, for a command that waits by itself.
// Each second, it refreshes the Applications that have not seen the tip.
func (repo *Repository) KeepPolling(t testing.TB) {
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: "normal"}}}`, refreshAnnotation)
	keepRunning(t, func(context.Context) {
		tip, _ := os.ReadFile(filepath.Join(repo.bare, "refs/heads/hydrated"))
		for _, hub := range repo.rig.hubs {
			var list struct{ Items []Application }
			if hub.Do(http.MethodGet, applicationsPath, nil, &list) != nil {
				continue
			}
			for _, each := range list.Items {
				isBehind := each.Status.Sync.Revision != strings.TrimSpace(string(tip))
				if (isBehind || each.hasError()) && !each.isRefreshing() {
					// The Application may have gone since it was listed.
					_ = hub.Do(http.MethodPatch, applicationsPath+"/"+each.Name, patch, nil)
				}
			}
		}
	})
}

// StartAPI runs the API server of a hub's Argo CD, and returns its URL and a token for one of its accounts.
func (r *Rig) StartAPI(t testing.TB, name, account string) (url, token string) {
	t.Helper()
	hub := r.Clusters[name]
	ports := process.FreePorts(t, 2)
	r.runOnHub(t, hub, "argocd-server", nil,
		"--insecure",
		"--address=127.0.0.1",
		"--port="+ports[0],
		"--metrics-port="+ports[1],
		"--repo-server="+r.repoServer,
		"--repo-server-plaintext",
		"--redis="+r.redis,
		"--redisdb=1")
	r.awaitListener(t, "127.0.0.1:"+ports[0])
	url = "http://127.0.0.1:" + ports[0]

	var admin corev1.Secret
	check(t, hub.Do(http.MethodGet, "/api/v1/namespaces/argocd/secrets/argocd-initial-admin-secret", nil, &admin))
	login := fmt.Sprintf(`{"username": "admin", "password": %q}`, admin.Data["password"])
	session := postForToken(t, url+"/api/v1/session", "", login)
	return url, postForToken(t, url+"/api/v1/account/"+account+"/token", session, "{}")
}

func postForToken(t testing.TB, url, session, body string) string {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Content-Type", "application/json")
	if session != "" {
		request.Header.Set("Authorization", "Bearer "+session)
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	check(t, err)
	defer response.Body.Close()

	var answer struct{ Token, Message string }
	check(t, json.NewDecoder(response.Body).Decode(&answer))
	if answer.Token == "" {
		t.Fatalf("%s answered %s: %s", url, response.Status, answer.Message)
	}
	return answer.Token
}
