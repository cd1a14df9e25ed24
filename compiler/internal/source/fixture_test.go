package source

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// isolate hides this machine's credentials, and returns the folder that stands in for them.
func isolate(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("HELM_CONFIG_HOME", dir)
	t.Setenv("HELM_REPOSITORY_CONFIG", "")
	t.Setenv("HELM_REGISTRY_CONFIG", "")
	t.Setenv("DOCKER_CONFIG", filepath.Join(dir, "docker"))
	return dir
}

func newResolver(options Options) *Resolver {
	r := must(New(options))
	r.network.retries.FirstPause = time.Millisecond
	return r
}

func lockOf(r *Resolver) []byte {
	data, _ := r.Lock(false)
	return data
}

// archiveOf stands in for a chart: this package looks at its first two bytes only.
func archiveOf(version string) string { return "\x1f\x8b" + version }

func chartOf(t *testing.T, r *Resolver, repo, name, version string) string {
	t.Helper()
	data, resolved, err := r.Chart(t.Context(), repo, name, version)
	if err != nil {
		return describe(err)
	}
	equal(t, archiveOf(resolved), string(data))
	return resolved
}

func fileOf(t *testing.T, r *Resolver, url string) string {
	data, err := r.File(t.Context(), url)
	if err != nil {
		return describe(err)
	}
	return string(data)
}

func describe(err error) string {
	f := diag.All(err)[0]
	class := f.Rule
	if f.Cause == model.CauseEnvironment {
		class = "environment"
	} else if class == "" && f.Unavailable() {
		class = "input"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s | %s", class, f.Message, f.Hint), " | ")
}

// server counts its requests.
type server struct {
	*httptest.Server
	mutex    sync.Mutex
	requests map[string]int
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server, handler http.HandlerFunc) *server {
	s := &server{requests: map[string]int{}}
	s.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests[r.URL.Path]++
		s.mutex.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

// take returns the requests since it was last called.
func (s *server) take() map[string]int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	taken := s.requests
	s.requests = map[string]int{}
	return taken
}

func withPassword(password string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}
