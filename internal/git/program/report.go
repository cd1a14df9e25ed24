package program

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Report is what git said while it ran. It may repeat credentials.
type Report struct {
	// Status, RetryAfter and Location are those of the last HTTP response.
	Status               int
	RetryAfter, Location string
	// ConnectError is the system's reason for the last connection that failed over HTTP.
	ConnectError string
	// Server has the last lines from the server and its hooks, and Local those from git, ssh and credential helpers.
	Server, Local []string
	// Logins has the value of each Authorization header that git sent, to a server or a proxy.
	Logins []string
}

const (
	mostLines = 40
	// longestLine leaves room for the longest token, since a part of one would not be recognised.
	longestLine = 64 << 10
)

var (
	progressLine = regexp.MustCompile(`^(remote: )?([A-Z][a-z]+ (objects|deltas): +\d|Total \d|Delta compression)`)
	// traceLine matches the traces of curl and of git's protocol. They hold request headers, and are never shown.
	traceLine    = regexp.MustCompile(`(== Info:|=> Send |<= Recv |packet: )`)
	statusLine   = regexp.MustCompile(`^<= Recv header: HTTP/[\d.]+ (\d+)`)
	loginLine    = regexp.MustCompile(`(?i)^=> Send header: (?:Proxy-)?Authorization: (.+)`)
	connectError = regexp.MustCompile(`^== Info: +(?:connect to .* failed|Immediate connect fail .*): (.+)`)
)

// watcher reads git's stderr into a Report, and ends a silence.
type watcher struct {
	Report
	limits Limits
	timer  *time.Timer
	line   []byte
	// answered is set once the server has spoken git's protocol.
	answered bool
	// flowing is set once an HTTP body has begun. git says nothing while one arrives, but curl ends a stall.
	flowing bool
}

func newWatcher(limits Limits, onSilence func()) *watcher {
	return &watcher{limits: limits, timer: time.AfterFunc(limits.Answer, onSilence)}
}

func (w *watcher) Write(data []byte) (int, error) {
	for _, c := range data {
		if c == '\n' || c == '\r' {
			w.endLine()
		} else if len(w.line) < longestLine {
			w.line = append(w.line, c)
		}
	}
	return len(data), nil
}

func (w *watcher) endLine() {
	line := strings.TrimSpace(string(w.line))
	w.line = w.line[:0]
	trace := traceLine.FindStringIndex(line)
	fromServer, isFromServer := strings.CutPrefix(line, "remote:")
	switch {
	case line == "" || line == "remote:" || trace == nil && progressLine.MatchString(line):
	case trace != nil:
		w.readTrace(line[trace[0]:])
	case isFromServer:
		w.Server = appendLine(w.Server, strings.TrimSpace(fromServer))
	default:
		w.Local = appendLine(w.Local, line)
	}

	switch {
	case w.flowing:
		w.timer.Stop()
	case w.answered:
		w.timer.Reset(w.limits.Stall)
	case strings.HasPrefix(line, "== Info:") && strings.Contains(line, " Trying "):
		w.timer.Reset(w.limits.Connect)
	default:
		w.timer.Reset(w.limits.Answer)
	}
}

func (w *watcher) readTrace(line string) {
	if strings.HasPrefix(line, "packet:") {
		w.answered = w.answered || strings.Contains(line, "< ")
		return
	}
	if match := statusLine.FindStringSubmatch(line); match != nil {
		w.Status, _ = strconv.Atoi(match[1])
		w.RetryAfter = ""
		w.Location = ""
	}
	if match := loginLine.FindStringSubmatch(line); match != nil && !slices.Contains(w.Logins, match[1]) {
		w.Logins = append(w.Logins, match[1])
	}
	if match := connectError.FindStringSubmatch(line); match != nil {
		w.ConnectError = match[1]
	}
	name, value, _ := strings.Cut(strings.TrimPrefix(line, "<= Recv header: "), ":")
	switch strings.ToLower(name) {
	case "retry-after":
		w.RetryAfter = strings.TrimSpace(value)
	case "location":
		w.Location = strings.TrimSpace(value)
	case "content-type":
		w.flowing = w.flowing || w.Status/100 == 2
	}
}

func appendLine(lines []string, line string) []string {
	return append(lines[max(0, len(lines)+1-mostLines):], line)
}
