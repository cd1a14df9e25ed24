package image

import (
	"fmt"
	"strings"
)

// Rewrites maps a registry, or a path in one, to what replaces it. Fill it with Add.
type Rewrites map[string]string

// Add adds a rule as the user wrote it.
func (r Rewrites) Add(from, to string) error {
	for _, text := range []string{from, to} {
		if _, ok := parsePrefix(text); !ok {
			return fmt.Errorf("%q is neither a registry nor a path in one", withoutLogin(text))
		}
	}
	prefix, _ := parsePrefix(from)
	to = strings.TrimSuffix(to, "/")
	if earlier, isSet := r[prefix]; isSet && earlier != to {
		return fmt.Errorf("%q means %s, which another entry rewrites to %s", from, prefix, earlier)
	}
	r[prefix] = to
	return nil
}

func withoutLogin(text string) string {
	if at := strings.LastIndex(text, "@"); at >= 0 && !digestPattern.MatchString(text[at+1:]) {
		return "***" + text[at:]
	}
	return text
}

// Apply returns an image at its new place, with its tag and digest, or as it is written if no rule matches.
func (r Rewrites) Apply(use Use) string {
	name, ok := parsePrefix(use.Text)
	version := ""
	if use.Form != Prefix {
		var reference Reference
		reference, ok = Parse(use.Text)
		name = reference.Name()
		version = reference.version()
	}
	if !ok {
		return use.Text
	}
	// A rule for docker.io/nginx covers the image of that name too, which is docker.io/library/nginx.
	if official, isOfficial := strings.CutPrefix(name, dockerHub+"/library/"); isOfficial && r[name] == "" {
		if to, isSet := r[dockerHub+"/"+official]; isSet {
			return to + version
		}
	}
	for end := len(name); end > 0; end = strings.LastIndex(name[:end], "/") {
		if to, isSet := r[name[:end]]; isSet {
			if hasMoved(name, name[:end], to) {
				break
			}
			return to + name[end:] + version
		}
	}
	return use.Text
}

// hasMoved reports whether a rule leads to a path below its own key, and a name is there already.
func hasMoved(name, from, to string) bool {
	to, _ = parsePrefix(to)
	return strings.HasPrefix(to, from+"/") && strings.HasPrefix(name+"/", to+"/")
}
