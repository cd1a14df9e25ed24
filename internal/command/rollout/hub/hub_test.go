package hub_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

const token = "t0ken-of-the-reader"

func list(t *testing.T, variables map[string]string) ([]*hub.Application, error) {
	t.Helper()
	opened, err := hub.Access{Getenv: func(name string) string { return variables[name] }}.Open("eu-hub")
	if err != nil {
		return nil, err
	}
	return opened.List(t.Context(), "argocd")
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// echo answers with one Application, whose name says which server was asked, for what and with which login.
func echo(server string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		signedIn := r.Header.Get("Authorization") == "Bearer "+token
		fmt.Fprintf(w, `{"items": [{"metadata": {"name": "%s %s %t"}}]}`, server, r.URL, signedIn)
	}
}

func kubeconfig(t *testing.T, contexts ...string) string {
	var files []string
	for _, name := range contexts {
		file := filepath.Join(t.TempDir(), name)
		testenv.Write(t, file, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: %[1]s,
  contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s}}],
  clusters: [{name: %[1]s, cluster: {server: %q, insecure-skip-tls-verify: true}}],
  users: [{name: %[1]s, user: {token: %[3]s}}]}`, name, gittest.ServeTLS(t, echo(name)).URL, token))
		files = append(files, file)
	}
	return strings.Join(files, string(filepath.ListSeparator))
}

func TestWhichWayAHubIsRead(t *testing.T) {
	const kubernetes = " /apis/argoproj.io/v1alpha1/namespaces/argocd/applications true"
	const api = "/api/v1/applications?appNamespace=argocd true"
	shared := serve(t, echo("shared"))
	own := serve(t, echo("own"))
	type variables = map[string]string

	for _, test := range []struct {
		variables variables
		want      string
	}{
		{variables{"KUBECONFIG": kubeconfig(t, "other", "eu-hub")}, "eu-hub" + kubernetes},
		{variables{"KUBECONFIG": kubeconfig(t, "kind-eu-hub")}, "kind-eu-hub" + kubernetes},
		{variables{"KUBECONFIG": kubeconfig(t, "eu-hub", "kind-eu-hub")}, "are different clusters"},
		{variables{"KUBECONFIG": kubeconfig(t, "other")}, "no context eu-hub; name one in GARBOARD_CONTEXT_EU_HUB"},
		{
			variables{"KUBECONFIG": kubeconfig(t, "ops"), "GARBOARD_CONTEXT_EU_HUB": "ops", "ARGOCD_SERVER": shared},
			"ops" + kubernetes,
		},
		{variables{"ARGOCD_SERVER": shared + "/argo/", "ARGOCD_AUTH_TOKEN": token + "\n"}, "shared /argo" + api},
		{
			variables{"ARGOCD_SERVER": shared, "ARGOCD_SERVER_EU_HUB": own, "ARGOCD_AUTH_TOKEN_EU_HUB": token},
			"own " + api,
		},
		{variables{"ARGOCD_SERVER_EU_HUB": own, "ARGOCD_AUTH_TOKEN": token}, "but ARGOCD_AUTH_TOKEN_EU_HUB is not"},
		{variables{"ARGOCD_SERVER": "me:" + token + "@127.0.0.1"}, "ARGOCD_SERVER must be a host or a URL"},
	} {
		applications, err := list(t, test.variables)
		got := fmt.Sprint(err)
		if err == nil {
			got = applications[0].Metadata.Name
		}
		if !strings.Contains(got, test.want) || strings.Contains(got, token) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	variables := map[string]string{"ARGOCD_SERVER": "http://argocd.example.com", "ARGOCD_AUTH_TOKEN": token}
	// Open contacts nothing, whatever it decides.
	_, err := hub.Access{Getenv: func(name string) string { return variables[name] }}.Open("hub")
	if err == nil || !strings.Contains(err.Error(), "plain HTTP") {
		t.Errorf("got %v", err)
	}
}

func TestAnswersThatAreNoList(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	answer := func(status int, body string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
	closed := httptest.NewServer(nil)
	defer closed.Close()
	closed.Listener.Close()

	for _, test := range []struct {
		server, want string
		transient    bool
	}{
		{answer(http.StatusUnauthorized, token), "the login is wrong or has expired", false},
		{answer(http.StatusForbidden, ""), "the right to list Applications", false},
		{answer(http.StatusFound, ""), "a redirect is not followed", false},
		{answer(http.StatusOK, "<html>Sign in"), "not a list of Applications", false},
		{answer(http.StatusOK, "{}"), "not a list of Applications", false},
		{answer(http.StatusBadGateway, ""), "502 Bad Gateway", true},
		{answer(http.StatusTooManyRequests, ""), "429", true},
		{gittest.ServeTLS(t, echo("")).URL, "its certificate is not trusted", false},
		{closed.URL, "it is unreachable", true},
	} {
		_, err := list(t, map[string]string{"ARGOCD_SERVER": test.server, "ARGOCD_AUTH_TOKEN": token})
		failure, ok := errors.AsType[*hub.Error](err)
		if !ok || failure.Transient != test.transient {
			t.Fatalf("%s: got %#v", test.want, err)
		}
		if !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), token) {
			t.Errorf("got %q, want %q", err, test.want)
		}
	}
}

func TestATokenThatTheServerRepeatsIsHidden(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"items": [{"status": {"conditions": [{"type": "SyncError", "message": %q}]}}]}`, token)
	})
	applications, err := list(t, map[string]string{"ARGOCD_SERVER": server, "ARGOCD_AUTH_TOKEN": token})
	if err != nil || applications[0].ErrorCondition() != "SyncError: (hidden)" {
		t.Errorf("got %+v and %v", applications, err)
	}
}
