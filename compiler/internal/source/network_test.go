package source

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestFiles(t *testing.T) {
	var busy atomic.Int32
	s := serve(t, httptest.NewServer, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/absent":
			w.WriteHeader(http.StatusNotFound)
		case r.URL.Path == "/huge":
			w.Header().Set("Content-Length", strconv.Itoa(maxDownload+1))
		case r.URL.Path == "/down", r.URL.Path == "/busy" && busy.Add(1) < 3:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_, _ = w.Write([]byte("content " + r.URL.RawQuery))
		}
	})
	r := newResolver(Options{})
	equal(t, "content ", fileOf(t, r, s.URL+"/busy"))
	equal(
		t,
		"environment: cannot fetch "+s.URL+"/down: the server answered 503 Service Unavailable",
		fileOf(t, r, s.URL+"/down"),
	)
	equal(
		t,
		"input: "+s.URL+"/absent?token=*** does not exist: the server answered 404 Not Found",
		fileOf(t, r, s.URL+"/absent?token=hunter2"),
	)
	equal(t, "input: "+s.URL+"/huge is larger than the limit of 100 MiB", fileOf(t, r, s.URL+"/huge"))
	equal(t, map[string]int{"/busy": 3, "/down": 6, "/absent": 1, "/huge": 1}, s.take())

	mirror := t.TempDir()
	for _, r := range []*Resolver{r, newResolver(Options{Mirror: mirror})} {
		equal(t, "content v=1", fileOf(t, r, s.URL+"/../../f?v=1"))
		equal(t, "content v=2", fileOf(t, r, s.URL+"/../../f?v=2"))
		must(r.Vendor(t.Context(), mirror))
	}
}

func TestEndlessDownloadIsCut(t *testing.T) {
	_, err := readAtMost(strings.NewReader(strings.Repeat("x", 2<<20)), -1, 1<<20)
	equal(t, "larger than the limit of 1 MiB", err.Error())
}

func TestStalledHostFailsFastAfterwards(t *testing.T) {
	t.Parallel()
	s := serve(t, httptest.NewServer, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte("0"))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	const hint = ": timed out | check the address and the network, or set GARBOARD_MIRROR"
	r := newResolver(Options{})
	git := newResolver(Options{})
	r.network.stall = 200 * time.Millisecond
	git.network.stall = r.network.stall
	equal(t, "environment: cannot fetch "+s.URL+"/a"+hint, fileOf(t, r, s.URL+"/a"))
	equal(t, "environment: cannot fetch "+s.URL+"/b"+hint, fileOf(t, r, s.URL+"/b"))
	equal(t, 0, s.take()["/b"])
	equal(t, "environment: cannot fetch "+s.URL+" at HEAD"+hint, versionAt(t, git, s.URL, ""))
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"https://u:p@ss@host/a@b?ref=v1&sig=x": "https://host/a@b?ref=v1&sig=***",
		"https://token@host:8443/a":            "https://host:8443/a",
		"https://u:p/ss@host/a":                "https://host/a",
		"https://host:8443/npm/a@1":            "https://host:8443/npm/a@1",
		"ssh://git:p@host/a git@host:a/b":      "ssh://git@host/a git@host:a/b",
	} {
		equal(t, want, Redact(text))
	}
}

func TestTextOfA403IsShown(t *testing.T) {
	s := serve(t, httptest.NewServer, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "Use SSO.\nhunter2 is not enough.", http.StatusForbidden)
	})
	url := strings.Replace(s.URL, "//", "//u:hunter2@", 1) + "/a"
	r := newResolver(Options{})
	const reason = ": the server answered 403 Forbidden: Use SSO. (hidden) is not enough."
	equal(t, "environment: cannot fetch "+s.URL+"/a"+reason, fileOf(t, r, url))
	got, _, _ := strings.Cut(versionAt(t, r, url, ""), " | ")
	equal(t, "environment: cannot fetch "+s.URL+"/a at HEAD"+reason, got)
}
