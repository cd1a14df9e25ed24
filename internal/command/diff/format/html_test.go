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
	. "github.com/garboard/garboard/internal/command/diff/difftest"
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
prd||~3|·|·
stg||~3|·|·
hub|||·|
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

// hundredClusters changes web and dns alike on every tenth cluster, and removes cache from the last.
func hundredClusters(t *testing.T) diff.Report {
	before := New()
	after := New()
	for i := range 100 {
		cluster := fmt.Sprintf("c%02d", i)
		labels := ""
		if i%10 == 5 {
			labels = "  labels: {team: edge}"
		}
		for _, addon := range []string{"web", "dns"} {
			before.Addon(cluster, addon, Object("v1", "Service", addon), Object("v1", "ConfigMap", addon))
			after.Addon(cluster, addon,
				Object("v1", "Service", addon, labels), Object("v1", "ConfigMap", addon, labels))
		}
		before.Addon(cluster, "audit", Object("v1", "Service", "audit"))
		after.Addon(cluster, "audit", Object("v1", "Service", "audit"))
	}
	before.Addon("c99", "cache", Object("v1", "Service", "cache"))
	return Compare(t, before, after).Report
}

func TestGridOfAHundredClusters(t *testing.T) {
	got := browse(t, hundredClusters(t), `
		const type = (selector, text) => {
			document.querySelector(selector).value = text;
			document.querySelector(selector).dispatchEvent(new Event("input", {bubbles: true}));
		};
		const grid = () => log(shown("#count") + ": " + shown("thead th") + "; " + shown("tbody th").slice(0, 33));
		grid();
		type("#clusters", "C1 c2");
		grid();
		log(shown("summary"));
		type("#clusters", "");
		type("#addons", "cache");
		grid();
		log(shown("summary"));
		type("#addons", "");
		document.querySelector("#unchanged").click();
		grid();
		await click('a[href="#dns/c35"]');
		log(shown("h3").slice(0, 24) + "; " + shown(".member") + "; " + shown("[data-sign='+']"));`)
	want := `11 of 101 clusters, 3 of 4 addons: cache | dns | web; c99 | c05 | c15 | c25 | c35 | c45
2 of 101 clusters, 2 of 4 addons: dns | web; c15 | c25
Several addons c05, c15, c25, c35, c45, c55 and 4 more
1 of 101 clusters, 1 of 4 addons: cache; c99
cache c99
101 of 101 clusters, 4 of 4 addons: cache | dns | web | Argo CD | audit; c99 | c05 | c15 | c25 | c35 | c45
~ 4 objects of 2 addons ; ConfigMap/dns | Service/dns; + metadata.labels.team: edge`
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
