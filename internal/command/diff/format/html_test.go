package format_test

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/format"
	"github.com/garboard/garboard/internal/testenv"
)

// browse loads the page in Chromium and returns what a script, which may await click(selector), logs.
func browse(t *testing.T, report diff.Report, script string) string {
	t.Helper()
	chromium := testenv.Program(t, "chromium")
	var page strings.Builder
	if err := format.HTML(&page, report, nil, false); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintf(&page, `<script>(async () => {
		const lines = [], log = text => lines.push(text.replace(/\s+/g, " ").trim());
		const click = selector => new Promise(done => {
			addEventListener("hashchange", done);
			document.querySelector(selector).click();
		});
		const shown = selector => [...document.querySelectorAll(selector)]
			.filter(e => e.checkVisibility()).map(e => e.textContent).join(" | ");
		%s
		document.body.appendChild(document.createElement("output")).textContent = lines.join("\n");
	})()</script>`, script)
	var others atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			others.Add(1)
		}
		fmt.Fprint(w, page.String())
	}))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
		"--disable-background-networking", "--disable-component-update",
		"--user-data-dir=" + t.TempDir(), "--virtual-time-budget=5000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, server.URL)...).Output()
	logged := regexp.MustCompile(`(?s)<output>(.*)</output>`).FindSubmatch(dom)
	if err != nil || logged == nil {
		t.Fatalf("chromium: %v\n%s", err, dom)
	}
	if others.Load() > 0 {
		t.Error("the page loads something")
	}
	return html.UnescapeString(string(logged[1]))
}

func TestGridOpensIntoChanges(t *testing.T) {
	got := browse(t, upgrade(t).Report, `
		for (const row of document.querySelectorAll("tr")) {
			log([...row.cells].map(cell => cell.textContent).join("|"));
		}
		log("at first: " + shown("h3"));
		await click('a[href="#web/dev"]');
		log(shown("#changes b") + ": " + shown("[data-sign='+']"));
		await click('a[href="#web/prd"]');
		log(shown("#changes b") + ": " + shown("[data-sign='+']"));
		await click('a[href="#cache/dev"]');
		log(shown("h3"));
		log(shown(".effect"));
		await click('#filter a');
		log(shown("summary"));`)
	want := `|cache|web|Argo CD|dns
dev|! −2|~3|·|·
hub|||·|
prd||~3|·|·
stg||~3|·|·
at first:
dev: + spec.template.spec.containers[name=web].image: web:1.1.0 | + stringData.login: (hidden)
prd: + spec.template.spec.containers[name=web].image: web:1.1.0 | + spec.replicas: 3 | + stringData.login: (hidden)
- Application/dev-cache in argocd dev | - Service/cache dev
→ deleted: its Application prunes it | → deleted: it goes with its Application
cache dev | web dev, prd, stg`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUsersTextStaysTextInThePage(t *testing.T) {
	got := browse(t, markup(t), `log(document.images.length + " " + shown("dd.Images"));`)
	if want := "0 web: old → <img src=x> @team \\x1b[2J ``` (dev)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
