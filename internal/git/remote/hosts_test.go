package remote_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/program"
	"github.com/garboard/garboard/internal/git/remote"
)

// serve puts a host's peculiarity in front of the repository. It reports whether it has answered.
func (m *machine) serve(peculiarity func(http.ResponseWriter, *http.Request) bool) string {
	m.credentials.Token = token
	return gittest.Serve(m, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !peculiarity(w, r) {
			m.backend.ServeHTTP(w, r)
		}
	}))
}

func TestAzureDevOpsDemandsMultiAck(t *testing.T) {
	withAndWithoutGit(t, func(m *machine) {
		m.want("", m.publish(m.serve(func(w http.ResponseWriter, r *http.Request) bool {
			r.Header.Del("Git-Protocol")
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			refused := bytes.Contains(body, []byte("want ")) && !bytes.Contains(body, []byte("multi_ack"))
			if refused {
				http.Error(w, "TF401041: Clients must support multi-ack.", http.StatusBadRequest)
			}
			return refused
		})))
	})
}

func TestGitLabTakesAJobTokenUnderOneLogin(t *testing.T) {
	t.Setenv("CI_JOB_TOKEN", token)
	withAndWithoutGit(t, func(m *machine) {
		m.want("", m.publish(m.serve(func(w http.ResponseWriter, r *http.Request) bool {
			user, _, _ := r.BasicAuth()
			if user != "gitlab-ci-token" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return user != "gitlab-ci-token"
		})))
	})
}

func TestEachKindOfRequestIsRetried(t *testing.T) {
	withAndWithoutGit(t, func(m *machine) {
		var seen sync.Map
		start := time.Now()
		m.want("", m.publish(m.serve(func(w http.ResponseWriter, r *http.Request) bool {
			_, again := seen.LoadOrStore(r.RequestURI, true)
			switch {
			case again:
			case strings.HasSuffix(r.RequestURI, "=git-receive-pack"):
				w.Header().Set("Retry-After", "2")
				w.WriteHeader(http.StatusTooManyRequests)
			case strings.HasSuffix(r.RequestURI, "/git-upload-pack"):
				panic(http.ErrAbortHandler)
			default:
				w.WriteHeader(http.StatusBadGateway)
			}
			return !again
		})))
		if took := time.Since(start); took < 2*time.Second {
			m.Errorf("Retry-After was not awaited: %v", took)
		}
	})
}

func TestTextOfA403IsShown(t *testing.T) {
	withAndWithoutGit(t, func(m *machine) {
		url := m.serve(func(w http.ResponseWriter, _ *http.Request) bool {
			http.Error(w, "The organization enforces SAML SSO for "+token, http.StatusForbidden)
			return true
		})
		m.want("cannot read URL: permission denied: the token lacks the right to do so\n"+
			"remote: The organization enforces SAML SSO for (hidden)", m.publish(url))
	})
}

func TestLoginFromInsteadOfIsHidden(t *testing.T) {
	m := newMachine(t)
	url := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, ok := r.BasicAuth(); ok {
			http.Error(w, password+" may not read this", http.StatusForbidden)
			return
		}
		m.backend.ServeHTTP(w, r)
	}))
	m.config("url."+withLogin(url, "u:"+token)+".insteadOf", url)
	_, said, _ := strings.Cut(m.publish(url), "\n")
	m.want("remote: (hidden) may not read this", said)
}

func TestLoginThatOnlyGitKnowsIsHidden(t *testing.T) {
	helper := func(user, password string) func(*machine) {
		return func(m *machine) {
			m.config("credential.helper", "!echo username="+user+"; echo password="+password+"; :")
		}
	}
	const hidden = "remote: u:(hidden) may not read this with Basic (hidden)"
	for name, test := range map[string]struct {
		setUp func(*machine)
		want  string
	}{
		"a credential helper": {helper("u", token), hidden},
		"a short password":    {helper("u", "pw1"), hidden},
		"a long token":        {helper("u", strings.Repeat("0123456789", 250)), hidden},
		".netrc": {
			func(m *machine) { m.write(".netrc", "machine 127.0.0.1 login u password "+token+"\n") },
			hidden,
		},
		"a token as the user": {
			helper(token, "x-oauth-basic"),
			"remote: (hidden):x-oauth-basic may not read this with Basic (hidden)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			url := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if user, password, ok := r.BasicAuth(); ok {
					text := user + ":" + password + " may not read this with " + r.Header.Get("Authorization")
					http.Error(w, text, http.StatusForbidden)
					return
				}
				m.backend.ServeHTTP(w, r)
			}))
			test.setUp(m)
			_, said, _ := strings.Cut(m.publish(url), "\n")
			m.want(test.want, said)
		})
	}
}

func TestPushFailsUnlessTheBranchIsWhereItWas(t *testing.T) {
	withAndWithoutGit(t, func(m *machine) {
		m.credentials.Token = token
		url := gittest.Serve(m, m.backend)
		m.want("", m.publish(url))
		server, _ := m.open(url)
		old, _ := m.fetch(server)
		for _, change := range [][]string{{"refs/heads/main", "main~"}, {"-d", "refs/heads/main"}} {
			gittest.Git(m, m.bare, append([]string{"update-ref"}, change...)...)
			_, err := m.push(server, old)
			m.want("cannot push to "+url+": the branch has moved", fmt.Sprint(err))
		}
	})
}

func TestServerOfPlainFiles(t *testing.T) {
	m := newMachine(t)
	gittest.Git(t, m.bare, "update-server-info")
	server, _ := m.open(gittest.Serve(t, http.FileServer(http.Dir(filepath.Dir(m.bare)))))
	tip, err := m.fetch(server)
	if err == nil {
		_, err = server.Fetched.Read(tip)
	}
	m.want("<nil>", fmt.Sprint(err))
}

func (m *machine) list(url string, silence time.Duration) error {
	limits := program.Limits{Connect: silence, Answer: silence, Stall: silence}
	client, _ := remote.NewClient(url, remote.Options{Credentials: m.credentials, Dir: m.clone, Limits: limits})
	_, err := client.Fetch(m.Context(), func(remote.Offer) remote.Request { return remote.Request{} }, nil)
	return err
}

func TestSlowListOfRefsIsNoTimeOut(t *testing.T) {
	withAndWithoutGit(t, func(m *machine) {
		const silence = 1500 * time.Millisecond
		url := m.serve(func(w http.ResponseWriter, r *http.Request) bool {
			r.Header.Del("Git-Protocol")
			whole := httptest.NewRecorder()
			m.backend.ServeHTTP(whole, r)
			w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
			for size := whole.Body.Len()/12 + 1; whole.Body.Len() > 0; time.Sleep(silence / 10) {
				_, _ = w.Write(whole.Body.Next(size))
				w.(http.Flusher).Flush()
			}
			return true
		})
		m.want("<nil>", fmt.Sprint(m.list(url, silence)))
	})
}

func TestHelperThatHangsIsStopped(t *testing.T) {
	m := newMachine(t)
	m.config("credential.helper", "!sleep 60; :")
	m.want("it did not answer in time", fmt.Sprint(m.list(gittest.Serve(t, m.backend), 300*time.Millisecond)))
}

func TestEndlessPackIsCut(t *testing.T) {
	m := newMachine(t)
	url := m.serve(func(w http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Git-Protocol")
		if r.Method == http.MethodGet {
			return false
		}
		// A blob of 256 MiB, in deflate's stored blocks.
		const start = "\x01PACK\x00\x00\x00\x02\x00\x00\x00\x01\xb0\x80\x80\x80\x08\x78\x01"
		block := "\x01\x00\x00\x40\xff\xbf" + strings.Repeat("x", 1<<14)
		_, err := fmt.Fprintf(w, "0008NAK\n%04x%s", len(start)+4, start)
		for ; err == nil; time.Sleep(time.Millisecond) {
			_, err = fmt.Fprintf(w, "%04x%s", len(block)+4, block)
		}
		return true
	})
	limits := program.Limits{Connect: time.Minute, Answer: time.Minute, Stall: time.Minute, Bytes: 1 << 20}
	client, _ := remote.NewClient(url, remote.Options{Credentials: m.credentials, Dir: m.clone, Limits: limits})
	tip := plumbing.NewHash(gittest.Git(t, m.bare, "rev-parse", "main"))
	err := client.Download(t.Context(), remote.Request{Wants: []objects.Hash{tip}}, nil)
	if !errors.Is(err, &remote.Error{Kind: remote.TooLarge}) {
		t.Error(err)
	}
}
