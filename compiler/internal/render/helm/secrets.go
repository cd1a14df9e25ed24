package helm

import (
	"regexp"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// withoutSecrets hides what may be secret in a message that a chart composed.
func (j *job) withoutSecrets(message string) string {
	given, _ := userValues(j.release)
	return secret.HideQuoted(message, given, j.values, "(hidden)")
}

// Defaults are the credentials in one values.yaml.
type Defaults struct {
	Credentials []secret.Match
	Origin      model.Origin
}

// OwnCredentials returns the credentials in the values.yaml of the chart and its subcharts, where those are the user's.
func (c *Chart) OwnCredentials() []Defaults { return c.credentials() }

var defaultsFile = regexp.MustCompile(`^(?:charts/[^/]+/)*values\.yaml$`)

func (b *bundle) findCredentials() []Defaults {
	var found []Defaults
	for _, file := range b.files {
		if !b.local || !defaultsFile.MatchString(file.Name) {
			continue
		}
		for _, document := range manifest.Split(manifest.Text(file.Data)) {
			// Rendering reports a file that is not valid.
			if values, _ := manifest.Decode(document); values != nil {
				origin := document.Origin(b.position(file.Name, 0).File)
				found = append(found, Defaults{secret.Credentials(values), origin})
			}
		}
	}
	for _, dependency := range b.fetched {
		found = append(found, dependency.findCredentials()...)
	}
	return found
}
