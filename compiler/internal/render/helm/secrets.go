package helm

import (
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// withoutSecrets hides what may be secret in a message that a chart composed.
func (j *job) withoutSecrets(message string) string {
	given, _ := userValues(j.release)
	return secret.HideQuoted(message, given, j.values, "(hidden)")
}

// OwnCredentials returns the credentials in the chart's values.yaml, if that is a file of the user's.
func (c *Chart) OwnCredentials() ([]secret.Match, model.Origin) { return c.credentials() }

func (b *bundle) findCredentials() ([]secret.Match, model.Origin) {
	for _, file := range b.files {
		if !b.local || file.Name != "values.yaml" {
			continue
		}
		for _, document := range manifest.Split(manifest.Text(file.Data)) {
			// Rendering reports a file that is not valid.
			if values, _ := manifest.Decode(document); values != nil {
				return secret.Credentials(values), document.Origin(b.position(file.Name, 0).File)
			}
		}
	}
	return nil, model.Origin{}
}
