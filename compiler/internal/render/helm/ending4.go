package helm

import (
	"bytes"
	"slices"
	"unicode"

	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Helm 4 keeps the space at the end of a template's output, which a final block scalar may take in.
// It trims only the last manifest of the whole release.

// decodeUntrimmed decodes an output's last document with the space after it. It returns nil if that changes nothing.
func (p *program) decodeUntrimmed(text manifest.Document, output *engine.Output, trimmed document) *document {
	body := bytes.TrimSuffix(text.Text, []byte("\n"))
	content := bytes.TrimRightFunc(output.Text, unicode.IsSpace)
	space := output.Text[len(content):]
	onlyNewlines := len(bytes.Trim(space, "\n")) == 0
	if !bytes.HasSuffix(content, body) || onlyNewlines && !mayKeepNewlines(body) {
		return nil
	}

	text.Text = slices.Concat(body, space, []byte("\n"))
	untrimmed := p.decode(text, output)
	isSame := func(a, b *model.Object) bool { return a.Digest == b.Digest }
	if slices.EqualFunc(untrimmed.objects, trimmed.objects, isSame) {
		return nil
	}
	return &untrimmed
}

// mayKeepNewlines looks for the header of a block scalar such as |+ or >2+.
func mayKeepNewlines(text []byte) bool {
	for before := range bytes.SplitSeq(text, []byte("+")) {
		before = bytes.TrimRight(before, "123456789")
		if bytes.HasSuffix(before, []byte("|")) || bytes.HasSuffix(before, []byte(">")) {
			return true
		}
	}
	return false
}

// endsManifests reports whether the end of a template's output is also that of the release's manifests.
func (e *execution) endsManifests(name string) bool {
	if e.lastManifest == nil {
		e.lastManifest = e.findLastManifest()
	}
	last := e.lastManifest
	return last.Name == name && bytes.HasSuffix(bytes.TrimSpace(e.outputs[name].Text), []byte(last.Content))
}

func (e *execution) findLastManifest() *releaseutil.Manifest {
	outputs := make(map[string]string, len(e.outputs))
	for name := range e.outputs {
		outputs[name] = string(e.outputs[name].Text)
	}
	order := append(slices.Clip(releaseutil.InstallOrder),
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
	// A document that cannot be read is reported when it is decoded.
	_, manifests, _ := releaseutil.SortManifests(outputs, nil, order)
	if len(manifests) == 0 {
		return &releaseutil.Manifest{}
	}
	return &manifests[len(manifests)-1]
}
