package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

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
		if !strings.HasPrefix(field, `"`) {
			continue
		}
		unquoted, err := strconv.Unquote(field)
		if err != nil {
			return input{}, pin{}, false
		}
		fields[i] = unquoted
	}
	count := len(fields)
	if count < 3 {
		return input{}, pin{}, false
	}

	wanted := input{kind: kind(fields[0]), url: fields[1]}
	pinned := pin{digest: fields[count-1]}
	switch {
	case wanted.kind == fileKind && count == 3:
		return wanted, pinned, isDigest(pinned.digest)
	case wanted.kind == gitKind && count == 4:
		wanted.version = fields[2]
		return wanted, pinned, isCommit(pinned.digest)
	case wanted.kind == imageKind && count == 4:
		wanted.version = fields[2]
		return wanted, pinned, isDigest(pinned.digest)
	case wanted.kind == chartKind && (count == 5 || count == 6):
		wanted.name = fields[2]
		wanted.version = fields[3]
		// The resolved version has a field of its own only if it differs from the wanted one.
		pinned.version = fields[count-2]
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
			format, _ = strconv.Atoi(number)
			if format > lockFormat {
				problem := fmt.Sprintf("has format %d, and this garboard reads format %d", format, lockFormat)
				return nil, damagedLock(i+1, problem, "upgrade garboard")
			}
		case line == "" || strings.HasPrefix(line, "#"):
		case slices.Contains([]string{"<<<<<<<", "=======", ">>>>>>>", "|||||||"}, strings.Fields(line)[0]):
			const hint = "keep the lines of both sides, delete the markers and run: garboard compile"
			return nil, damagedLock(i+1, "has an unresolved merge conflict", hint)
		case format < 1:
			return nil, damagedLock(i+1, fmt.Sprintf("does not begin with %q", lockHeader+strconv.Itoa(lockFormat)), "")
		case !ok:
			return nil, damagedLock(i+1, "has a line that is not a chart, file, git or image entry", "")
		case cmp.Or(entries[wanted], pinned) != pinned:
			problem := fmt.Sprintf("has two different entries for %s", wanted)
			return nil, damagedLock(i+1, problem, "delete the wrong one")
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
