package importer

import (
	"encoding/base64"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

const credentialAdvice = "; move it to an existing Secret, and import again"

// findCredential says which credential converting an Application would copy, or returns "". Dropping the
// credential instead would change what runs. A chart's spare files are left behind if they seem to hold one.
func (c *conversion) findCredential(p *placement) string {
	if path := credentialIn(p.values); path != nil {
		return "the Helm value " + path.String() + " holds a credential" + credentialAdvice
	}
	if path := credentialIn(p.Body()); path != nil {
		return path.String() + " holds a credential" + credentialAdvice
	}
	if path := credentialIn(p.edits); path != nil {
		return "the kustomize edit " + path.String() + " holds a credential" + credentialAdvice
	}
	for _, resource := range p.Resources {
		if resource.Kind == "Secret" && resource.Origin.Via == "" && holdsCredential(resource.Object) {
			return resource.String() + " holds its data in the clear" + credentialAdvice
		}
	}
	var kept []string
	for _, name := range p.files {
		switch what := c.credentialAt(name); {
		case what == "":
			kept = append(kept, name)
		case p.chart != nil && p.chart.URL == "" && isSpare(p.chart.Path, name):
			p.withheld = name + " holds " + what
		default:
			return name + " holds " + what + credentialAdvice
		}
	}
	p.files = kept
	return ""
}

// credentialAt is credentialInFile for one of the original's files, which many Applications may use.
func (c *conversion) credentialAt(name string) string {
	return c.credentials.Get(name, func() string {
		return credentialInFile(name, c.textOf(name))
	})
}

// isSpare reports whether Helm renders a chart without a file, such as a test or a script, unless a template reads it.
func isSpare(chart, name string) bool {
	inside := dirs.Trim(name, chart)
	steps := strings.Split(inside, "/")
	isNeeded := func(step string) bool {
		return slices.Contains([]string{"templates", "crds", "Chart.yaml", "values.yaml"}, step)
	}
	isTest := slices.Contains([]string{"tests", "test", "ci"}, steps[0])
	return isTest || !slices.ContainsFunc(steps, isNeeded)
}

// credentialInFile describes the first credential in a file, or returns "".
func credentialInFile(name string, text []byte) string {
	if what := tokenIn(text); what != "" {
		return what
	}

	// YAML and JSON are decoded below. In prose and templates, what looks like a setting is seldom one.
	skipSettings := slices.Contains([]string{".yaml", ".yml", ".json", ".md", ".tpl"}, filepath.Ext(name)) ||
		filepath.Base(name) == "NOTES.txt"
	if !skipSettings {
		for _, match := range secret.InText(string(text)) {
			if match.Name != "" && match.Confidence >= secret.Likely && !isDummy(match.Value) {
				return "a credential in " + match.Name
			}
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

// tokenIn names the first private key or well-known token in a file, comments included.
// It passes over a key's id that stands beside a reference to its secret half.
func tokenIn(text []byte) string {
	rest := string(text)
	if secret.Find(rest) == "" {
		return ""
	}
	for _, document := range manifest.Split(text) {
		value, _ := manifest.Decode(document)
		for _, match := range secret.Scan(value) {
			if secret.IsKeyID(match) && match.Confidence < secret.Likely {
				rest = strings.Replace(rest, match.Value, "", 1)
			}
		}
	}
	return secret.Find(rest)
}

// credentialIn looks at every match, since one that is harmless may be a part of another in the same text.
func credentialIn(value any) model.Path {
	for _, match := range secret.Scan(value) {
		isReported := match.Confidence >= secret.Likely
		if isReported && !isDummy(match.Value) && !isStock(value, match) && !match.IsPlainSetting() {
			return match.Path
		}
	}
	return nil
}

// credentialsInComments returns the credentials that YAML has commented out, as opposed to examples.
func credentialsInComments(text []byte) (found []secret.Match) {
	for line := range strings.Lines(string(text)) {
		_, comment, hasComment := strings.Cut(line, "#")
		if !hasComment {
			continue
		}
		for _, match := range secret.InText(comment) {
			if match.Confidence >= secret.Likely && !isDummy(match.Value) {
				found = append(found, match)
			}
		}
	}
	return found
}

// copiesWithCommentedCredentials returns the fleet's YAML files whose comments hold what looks like a generated one.
// They are copied all the same, since a chart's comments often have such examples.
func (c *conversion) copiesWithCommentedCredentials() (copies []string) {
	for copied, name := range c.copied {
		if extension := filepath.Ext(name); extension != ".yaml" && extension != ".yml" {
			continue
		}
		if slices.ContainsFunc(credentialsInComments(c.textOf(name)), secret.Match.LooksGenerated) {
			copies = append(copies, copied)
		}
	}
	return copies
}

var (
	dummyWord = regexp.MustCompile(
		`(?i)(^|[^a-z])(dummy|fake|placeholder|example|sample|not[-_ ]?(an?[-_ ]?)?real)($|[^a-z])`)
	// An address or a file may have such a word beside a real credential.
	oneValue = regexp.MustCompile(`^[\w +/=<>-]+$`)
)

// isDummy reports whether a value says of itself that it is no credential. It takes
// more on trust than lint, since a false alarm here costs the whole Application.
func isDummy(value string) bool {
	value = strings.TrimSpace(value)
	hasDummyWord := oneValue.MatchString(value) && dummyWord.MatchString(value)
	// A generated password may have such a word by chance, or as the name of its service.
	isGenerated := secret.Match{Value: dummyWord.ReplaceAllString(value, "$1$4")}.LooksGenerated()
	return secret.IsDummy(value) || hasDummyWord && secret.Find(value) == "" && !isGenerated
}

// isStock reports whether a password only repeats the user or host that stands beside it, as in postgres:postgres.
// Leaving it out would hide nothing.
func isStock(data any, match secret.Match) bool {
	password := match.Value[strings.LastIndex(match.Value, ":")+1:]
	text := manifest.String(data, match.Path...)
	if len(match.Path) > 0 && strings.EqualFold(match.Path[len(match.Path)-1], "password") {
		return repeatsUser(manifest.Map(data, match.Path[:len(match.Path)-1]...), match)
	}
	if strings.EqualFold(match.Name, "password") && match.Line != "" {
		return isStockInFile(text, match)
	}
	for _, login := range urlLogin.FindAllStringSubmatch(text, -1) {
		if login[2] == password && (password == login[1] || password == login[3]) {
			return true
		}
	}
	return false
}

func repeatsUser(fields map[string]any, match secret.Match) bool {
	return !match.LooksGenerated() && slices.ContainsFunc(manifest.Keys(fields), func(key string) bool {
		return (strings.EqualFold(key, "username") || strings.EqualFold(key, "user")) && fields[key] == match.Value
	})
}

// isStockInFile is isStock for YAML or JSON that a field holds as text, as a ConfigMap does.
func isStockInFile(text string, match secret.Match) bool {
	file, _ := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
	uses := lists.Filter(secret.Credentials(file), func(each secret.Match) bool { return each.Value == match.Value })
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(each secret.Match) bool {
		return each.Name != "" || !isStock(file, each)
	})
}

// urlLogin has groups for the user, a password of one plain word, and the first word of the host.
var urlLogin = regexp.MustCompile(`://(\w*):([a-z]+)@([a-z]*)`)

// argoSettings are the keys of Argo CD's cluster and repository Secrets that need not be secret.
var argoSettings = []string{
	"name", "server", "url", "type", "project", "namespaces", "clusterResources", "enableOCI", "config",
}

// holdsCredential reports whether writing an object down would give a credential away.
func holdsCredential(object *model.Object) bool {
	if !argo.IsSecret(object) {
		return credentialIn(object.Body()) != nil
	}
	if object.Labels[argo.SecretTypeLabel] == "" {
		return len(secretValues(object)) > 0 || credentialIn(object.Body()["metadata"]) != nil
	}
	for key, entry := range argo.SecretData(object) {
		decoded, _ := manifest.Decode(manifest.Document{Text: []byte(entry.Value)})
		isSetting := slices.Contains(argoSettings, key) && credentialIn([]any{entry.Value, decoded}) == nil
		if !isSetting && !secret.IsPlaceholder(entry.Value) && !isDummy(entry.Value) {
			return true
		}
	}
	return credentialIn(object.Body()["metadata"]) != nil
}

// isHarmless reports whether what a fleet takes for a credential in an object is none of the user's.
// Without an object the finding is about Helm values, in which findCredential has seen only dummies.
func isHarmless(p *placement, object *model.Object) bool {
	return object == nil || !holdsCredential(object) || isChartsOwn(p, object)
}

// secretValues returns a Secret's data, decoded, without the placeholders, dummies and plain settings.
func secretValues(object *model.Object) (values []string) {
	for _, field := range []string{"data", "stringData"} {
		for key, value := range manifest.StringMap(object.Body(), field) {
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && field == "data" {
				value = string(decoded)
			}
			if !secret.IsPlaceholder(value) && !isDummy(value) && !secret.IsPlainSetting(key, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

// isChartsOwn reports whether a Secret is as a remote chart or base makes it, with none of the user's values in it.
func isChartsOwn(p *placement, object *model.Object) bool {
	if object.Kind != "Secret" {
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
