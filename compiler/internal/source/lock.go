package source

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// LockName is the lock's file name, in the fleet's root.
const LockName = "garboard.lock"

const (
	lockHeader = "# garboard lock, format "
	lockFormat = 1
)

type kind string

const (
	chartKind kind = "chart"
	fileKind  kind = "file"
	gitKind   kind = "git"
)

// input is a remote input as it was asked for. version is a chart's version
// or range, or a git ref.
type input struct {
	kind               kind
	url, name, version string
}

func (i input) String() string {
	switch i.kind {
	case chartKind:
		return strings.TrimSpace("chart "+i.name+" "+i.version) + " from " + Redact(i.url)
	case gitKind:
		return Redact(i.url) + " at " + i.version
	}
	return Redact(i.url)
}

// pin is what an input resolved to: a SHA-256 or a commit, and a chart's version.
type pin struct{ version, digest string }

func (p pin) String() string {
	const shown = 12
	short := strings.TrimPrefix(p.digest, digestPrefix)[:shown]
	if p.version == "" {
		return short
	}
	return p.version + " (" + short + ")"
}

// Lock returns the lock for what this run has used, or nil if that is nothing,
// and a sentence for each way in which it differs from the lock that was given.
// After a run of part of the fleet, keepUnused keeps the entries that were not asked for.
func (r *Resolver) Lock(keepUnused bool) (data []byte, changes []string) {
	used := r.usedSoFar()
	var lines []string
	for wanted, found := range used {
		lines = append(lines, formatEntry(wanted, found.pin))
		switch before, ok := r.locked[wanted]; {
		case !ok:
			changes = append(changes, fmt.Sprintf("%s is not in the lock", wanted))
		case before != found.pin:
			changes = append(changes, fmt.Sprintf("%s is locked to %s, and is now %s", wanted, before, found.pin))
		}
	}
	for wanted, pinned := range r.locked {
		switch _, isUsed := used[wanted]; {
		case isUsed:
		case keepUnused:
			lines = append(lines, formatEntry(wanted, pinned))
		default:
			changes = append(changes, fmt.Sprintf("%s is in the lock, and is no longer used", wanted))
		}
	}
	slices.Sort(changes)
	if len(lines) == 0 {
		return nil, changes
	}
	slices.Sort(lines)
	return fmt.Appendf(nil, "%s%d\n%s\n", lockHeader, lockFormat, strings.Join(lines, "\n")), changes
}

func (r *Resolver) usedSoFar() map[input]content {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return maps.Clone(r.used)
}

func formatEntry(wanted input, pinned pin) string {
	fields := []string{string(wanted.kind), wanted.url}
	if wanted.kind == chartKind {
		fields = append(fields, wanted.name)
	}
	if wanted.kind != fileKind {
		fields = append(fields, wanted.version)
	}
	if wanted.kind == chartKind && pinned.version != wanted.version {
		fields = append(fields, pinned.version)
	}
	for i, field := range fields {
		if quoted := strconv.Quote(field); field == "" || strings.Contains(field, " ") || quoted != `"`+field+`"` {
			fields[i] = quoted
		}
	}
	return strings.Join(append(fields, pinned.digest), " ")
}

var lockField = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)

func parseEntry(line string) (input, pin, bool) {
	fields := lockField.FindAllString(line, -1)
	for i, field := range fields {
		if strings.HasPrefix(field, `"`) {
			var err error
			if fields[i], err = strconv.Unquote(field); err != nil {
				return input{}, pin{}, false
			}
		}
	}
	count := len(fields)
	if count < 3 {
		return input{}, pin{}, false
	}
	wanted, pinned := input{kind: kind(fields[0]), url: fields[1]}, pin{digest: fields[count-1]}
	switch {
	case wanted.kind == fileKind && count == 3:
		return wanted, pinned, isDigest(pinned.digest)
	case wanted.kind == gitKind && count == 4:
		wanted.version = fields[2]
		return wanted, pinned, isCommit(pinned.digest)
	case wanted.kind == chartKind && (count == 5 || count == 6):
		wanted.name, wanted.version, pinned.version = fields[2], fields[3], fields[count-2]
		return wanted, pinned, isDigest(pinned.digest) && pinned.version != ""
	}
	return input{}, pin{}, false
}

func parseLock(data []byte) (map[input]pin, error) {
	entries := map[input]pin{}
	format := 0
	for i, line := range strings.Split(string(manifest.Text(data)), "\n") {
		line = strings.TrimSpace(line)
		number, isHeader := strings.CutPrefix(line, lockHeader)
		wanted, pinned, ok := parseEntry(line)
		switch {
		case isHeader:
			if format, _ = strconv.Atoi(number); format > lockFormat {
				return nil, damagedLock(i+1, fmt.Sprintf("has format %d, and this garboard reads format %d", format, lockFormat), "upgrade garboard")
			}
		case line == "" || strings.HasPrefix(line, "#"):
		case slices.Contains([]string{"<<<<<<<", "=======", ">>>>>>>", "|||||||"}, strings.Fields(line)[0]):
			return nil, damagedLock(i+1, "has an unresolved merge conflict", "keep the lines of both sides, delete the markers and run: garboard compile")
		case format < 1:
			return nil, damagedLock(i+1, fmt.Sprintf("does not begin with %q", lockHeader+strconv.Itoa(lockFormat)), "")
		case !ok:
			return nil, damagedLock(i+1, "has a line that is not a chart, file or git entry", "")
		case cmp.Or(entries[wanted], pinned) != pinned:
			return nil, damagedLock(i+1, fmt.Sprintf("has two different entries for %s", wanted), "delete the wrong one")
		default:
			entries[wanted] = pinned
		}
	}
	return entries, nil
}

func damagedLock(line int, problem, hint string) error {
	return &diag.Finding{
		Rule:    ruleid.Lock,
		Message: LockName + " " + problem,
		Hint:    cmp.Or(hint, "restore it from git, or write it afresh with: garboard compile --update"),
		At:      model.Position{File: LockName, Line: line},
	}
}
