package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/internal/testenv"
)

const header = "# garboard lock, format 1\n"

func fileEntry(name, content string) string {
	return "file https://files.test/" + name + " " + digestOf([]byte(content)) + "\n"
}

func TestDamagedLocks(t *testing.T) {
	for _, test := range []struct{ lock, want string }{
		{header + "<<<<<<< ours\n", "2: garboard.lock has an unresolved merge conflict"},
		{"# garboard lock, format 2\n", "1: garboard.lock has format 2, and this garboard reads format 1"},
		{fileEntry("a", ""), `1: garboard.lock does not begin with "# garboard lock, format 1"`},
		{
			header + "\nfile https://files.test/a sha256:12\n",
			"3: garboard.lock has a line that is not a chart, file, git or image entry",
		},
		{
			header + fileEntry("a", "1") + fileEntry("a", "2"),
			"3: garboard.lock has two different entries for https://files.test/a",
		},
	} {
		_, err := New(Options{Lock: []byte(test.lock)})
		got := diag.All(err)[0]
		equal(t, "lock garboard.lock:"+test.want, fmt.Sprintf("%s %s: %s", got.Rule, got.At, got.Message))
		must(New(Options{Lock: []byte(test.lock), Update: true}))
	}
}

func TestLockChanges(t *testing.T) {
	mirror := testenv.WriteFiles(t, map[string]string{"files.test/kept": "1", "files.test/new": "2"})
	lock := header + fileEntry("kept", "1") + fileEntry("dropped", "3") + fileEntry("failed", "4")
	r := newResolver(Options{Mirror: mirror, Lock: []byte("\ufeff" + strings.ReplaceAll(lock, "\n", "\r\n"))})
	for _, name := range []string{"kept", "new", "failed"} {
		fileOf(t, r, "https://files.test/"+name)
	}
	data, changes := r.Lock(false)
	equal(t, header+fileEntry("failed", "4")+fileEntry("kept", "1")+fileEntry("new", "2"), string(data))
	equal(
		t,
		[]string{
			"https://files.test/dropped is in the lock, and is no longer used",
			"https://files.test/new is not in the lock",
		},
		changes,
	)
	equal(t, nil, lockOf(newResolver(Options{})))
}

func FuzzLockEntry(f *testing.F) {
	f.Add("https://charts.test", "a b", `>=1 "x"`)
	f.Add("", "\\", "\n\u00a0\xff")
	f.Fuzz(func(t *testing.T, url, name, version string) {
		wanted := input{chartKind, url, name, version}
		pinned := pin{"1.0.0", digestOf(nil)}
		if entries, err := parseLock([]byte(header + formatEntry(wanted, pinned))); entries[wanted] != pinned {
			t.Errorf("%q does not survive: %v", formatEntry(wanted, pinned), err)
		}
		_, _ = parseLock([]byte(header + url))
	})
}
