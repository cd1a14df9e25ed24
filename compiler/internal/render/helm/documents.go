package helm

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// splitOutput cuts a template's output as Helm does: at every line that begins
// with "---", with the space around each piece reduced to one final newline.
func splitOutput(text []byte) []manifest.Document {
	var documents []manifest.Document
	line := 1
	for i, piece := range bytes.Split(text, []byte("\n---")) {
		body := bytes.TrimLeftFunc(piece, unicode.IsSpace)
		if i == 0 {
			body = bytes.TrimLeftFunc(bytes.TrimPrefix(body, []byte("---")), unicode.IsSpace)
		}
		first := line + bytes.Count(piece[:len(piece)-len(body)], []byte("\n"))
		trimmed := append(slices.Clip(bytes.TrimSpace(body)), '\n')
		for _, document := range manifest.Split(trimmed) {
			document.Line += first - 1
			documents = append(documents, document)
		}
		line += bytes.Count(piece, []byte("\n")) + 1
	}
	return documents
}

// role is what Helm makes of a document.
type role int

const (
	ordinary role = iota
	hook
	test
	// unknownHook is dropped by Helm.
	unknownHook
)

func roleOf(document manifest.Document) role {
	if !bytes.Contains(document.Text, []byte(argo.HelmHookAnnotation)) {
		return ordinary
	}
	body, _ := manifest.Decode(document)
	annotations := manifest.Map(body, "metadata", "annotations")
	if _, isHook := annotations[argo.HelmHookAnnotation]; !isHook {
		return ordinary
	}
	found := hook
	for event := range strings.SplitSeq(manifest.String(annotations, argo.HelmHookAnnotation), ",") {
		switch strings.ToLower(strings.TrimSpace(event)) {
		case "test", "test-success":
			found = test
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade",
			"pre-delete", "post-delete", "pre-rollback", "post-rollback":
		default:
			return unknownHook
		}
	}
	return found
}

func (r role) keptIn(release Release) bool {
	switch r {
	case ordinary:
		return true
	case hook:
		return !release.SkipHooks
	case test:
		return !release.SkipHooks && release.KeepTests
	}
	return false
}
