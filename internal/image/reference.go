// Package image reads references to container images, finds them in objects, and moves them between registries.
package image

import (
	"regexp"
	"strings"
)

const dockerHub = "docker.io"

// Reference is an image as a container runtime reads it: nginx is docker.io/library/nginx.
type Reference struct {
	Registry, Repository string
	// Tag and Digest are empty if they are not written.
	Tag, Digest string
}

var (
	hostPattern   = regexp.MustCompile(`^(?:[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?|\[[0-9a-fA-F:]+\])(?::[0-9]+)?$`)
	pathPattern   = regexp.MustCompile(`^[a-z0-9]+(?:(?:[./]|__?|-+)[a-z0-9]+)*$`)
	tagPattern    = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	digestPattern = regexp.MustCompile(`^[a-z0-9]+:[0-9a-f]{32,}$`)
)

// Parse reads [registry/]repository[:tag][@digest].
func Parse(text string) (Reference, bool) {
	rest, digest, hasDigest := strings.Cut(text, "@")
	if hasDigest && !digestPattern.MatchString(digest) {
		return Reference{}, false
	}
	reference := Reference{Registry: dockerHub, Digest: digest}
	if hasRegistry(rest) {
		reference.Registry, rest, _ = strings.Cut(rest, "/")
	}
	repository, tag, hasTag := strings.Cut(rest, ":")
	if hasTag && !tagPattern.MatchString(tag) {
		return Reference{}, false
	}
	if !hostPattern.MatchString(reference.Registry) || !pathPattern.MatchString(repository) {
		return Reference{}, false
	}

	reference.Registry = canonicalHost(reference.Registry)
	reference.Repository = repository
	reference.Tag = tag
	if reference.Registry == dockerHub && !strings.Contains(repository, "/") {
		reference.Repository = "library/" + repository
	}
	return reference, true
}

// Name returns the registry and the repository.
func (r Reference) Name() string { return r.Registry + "/" + r.Repository }

// version returns what follows the name, such as ":1.2".
func (r Reference) version() string {
	version := ""
	if r.Tag != "" {
		version = ":" + r.Tag
	}
	if r.Digest != "" {
		version += "@" + r.Digest
	}
	return version
}

// hasRegistry reports whether a reference names its registry.
func hasRegistry(text string) bool {
	first, _, hasPath := strings.Cut(text, "/")
	return hasPath && isHost(first)
}

// isHost is Docker's test of whether the first part of a name is a registry.
func isHost(first string) bool { return strings.ContainsAny(first, ".:") || first == "localhost" }

func canonicalHost(host string) string {
	host = strings.ToLower(host)
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		return dockerHub
	}
	return host
}

// parsePrefix reads a registry, or a path in one, and returns it with the registry spelt out.
func parsePrefix(text string) (string, bool) {
	text = strings.TrimSuffix(text, "/")
	host, path, hasPath := strings.Cut(text, "/")
	if !isHost(host) {
		reference, _ := Parse(text)
		return reference.Name(), pathPattern.MatchString(text)
	}
	if !hasPath {
		return canonicalHost(host), hostPattern.MatchString(host)
	}
	return canonicalHost(host) + "/" + path, hostPattern.MatchString(host) && pathPattern.MatchString(path)
}
