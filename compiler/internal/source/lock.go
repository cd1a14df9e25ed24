package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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
	imageKind kind = "image"
)

// input is a remote input as it was asked for. version is a chart's version
// or range, a git ref, or an image's tag.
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
	case imageKind:
		return "image " + i.url + ":" + i.version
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
