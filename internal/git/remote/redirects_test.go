package remote_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/git/gittest"
)

// renamed redirects old.git to a repository's URL or path.
func renamed(to string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if rest, ok := strings.CutPrefix(r.RequestURI, "/old.git"); ok {
			http.Redirect(w, r, to+rest, http.StatusMovedPermanently)
			return
		}
		next.ServeHTTP(w, r)
	}
}

func TestHeaderFollowsARedirectOnlyWithinItsScope(t *testing.T) {
	m := newMachine(t)
	public := gittest.Handler(t, m.bare, "")
	elsewhere := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.want("", r.Header.Get("Authorization")+r.Header.Get("Private-Token"))
		public.ServeHTTP(w, r)
	}))
	for _, to := range []string{"/fleet.git", elsewhere} {
		origin := strings.TrimSuffix(gittest.Serve(t, renamed(to, m.backend)), "fleet.git")
		m.config("http."+origin+".extraheader", header(token))
		m.config("http."+origin+".extraheader", "Private-Token: "+token)
		m.want("", m.publish(origin+"old.git"))
	}
}

func TestRedirectToASignInPageIsARefusal(t *testing.T) {
	m := newMachine(t)
	const expired = "expired-token"
	url := m.serve(func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		if password == expired {
			http.Redirect(w, r, "/_signin", http.StatusFound)
		}
		return password == expired
	})
	m.credentials.Token = expired
	m.config("http.extraheader", header(token))
	m.want("", m.publish(url))
}

func TestLoopOfRedirectsEnds(t *testing.T) {
	m := newMachine(t)
	m.credentials.Token = token
	url := strings.Replace(gittest.Serve(t, renamed("/old.git", m.backend)), "fleet", "old", 1)
	m.want("cannot read URL: the server answered 301 Moved Permanently", m.publish(url))
}

func TestRedirectToPlainHTTPIsRefused(t *testing.T) {
	m := newMachine(t)
	m.config("http.sslVerify", "false")
	plain := gittest.Serve(t, gittest.Handler(t, m.bare, "")) + "/info/refs?service=git-upload-pack"
	server := gittest.ServeTLS(t, http.RedirectHandler(plain, http.StatusFound))
	for _, m.credentials.Token = range []string{"", token} {
		m.want("cannot read URL: the server redirects from HTTPS to plain HTTP", m.publish(server.URL+"/fleet.git"))
	}
}
