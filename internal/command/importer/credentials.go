package importer

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// findCredential says which credential converting an Application would copy, or
// returns "". Dropping the credential instead would change what runs.
func (c *conversion) findCredential(p *placement) string {
	const advice = "; move it to an existing Secret, and import again"
	if path := credentialIn(p.values); path != nil {
		return "the Helm value " + path.String() + " holds a credential" + advice
	}
	if path := credentialIn(p.Body()); path != nil {
		return path.String() + " holds a credential" + advice
	}
	for _, resource := range p.Resources {
		if resource.Kind == "Secret" && resource.Origin.Via == "" && len(secretValues(resource.Object)) > 0 {
			return resource.String() + " holds its data in the clear" + advice
		}
	}
	for _, name := range p.files {
		data, _ := os.ReadFile(c.onDisk(name)) // a failure shows when it is copied
		if what := credentialInFile(name, manifest.Text(data)); what != "" {
			return name + " holds " + what + advice
		}
	}
	return ""
}

// credentialInFile describes the first credential in a file, or returns "".
func credentialInFile(name string, text []byte) string {
	if what := secret.Find(string(text)); what != "" {
		return what
	}

	// YAML and JSON are decoded below. In prose and templates, what looks like a setting is seldom one.
	skipSettings := slices.Contains([]string{".yaml", ".yml", ".json", ".md", ".tpl"}, filepath.Ext(name)) ||
		filepath.Base(name) == "NOTES.txt"
	if !skipSettings {
		if setting := secret.AssignedIn(string(text)); setting != "" {
			return "a credential in " + setting
		}
	}

	for _, document := range manifest.Split(text) {
		value, _ := manifest.Decode(document)
		if path := credentialIn(value); path != nil {
			return "a credential in " + path.String()
		}
	}
	return ""
}

func credentialIn(value any) model.Path {
	if found := secret.Credentials(value); len(found) > 0 {
		return found[0].Path
	}
	return nil
}

// secretValues returns a Secret's data, decoded, without the placeholders.
func secretValues(object *model.Object) (values []string) {
	for _, field := range []string{"data", "stringData"} {
		for _, value := range manifest.StringMap(object.Body(), field) {
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && field == "data" {
				value = string(decoded)
			}
			if !secret.IsPlaceholder(value) {
				values = append(values, value)
			}
		}
	}
	return values
}

// isChartsOwn reports whether a Secret is as a remote chart or base makes it, with none of the user's values in it.
func isChartsOwn(p *placement, object *model.Object) bool {
	if object == nil || object.Kind != "Secret" {
		return false
	}
	data := strings.Join(secretValues(object), "\n")
	own := true
	manifest.EachLeaf(p.values, nil, func(_ model.Path, leaf any) {
		const shortest = 4 // anything shorter is there by chance
		text := manifest.String(leaf)
		own = own && (len(text) < shortest || !strings.Contains(data, text))
	})
	return own
}
