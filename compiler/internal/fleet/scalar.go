package fleet

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// scalarMode says how to read YAML's ambiguous scalars, such as `no` and `0644`.
type scalarMode int

const (
	// rejectAmbiguous reports them as errors.
	rejectAmbiguous scalarMode = iota
	// asString is for a field that takes only strings.
	asString
	// asKubernetes reads them as Helm and kubectl do.
	asKubernetes
)

// scalarModes gives the mode for each field of a file.
type scalarModes func(model.Path) scalarMode

func clusterScalarMode(path model.Path) scalarMode {
	switch {
	case len(path) > 0 && path[0] == "labels":
		return asString
	case len(path) > 2 && path[0] == "addons" && path[2] != "params", len(path) > 0 && path[0] == "application":
		return asKubernetes
	}
	return rejectAmbiguous
}

func varsScalarMode(model.Path) scalarMode { return rejectAmbiguous }

func valuesScalarMode(model.Path) scalarMode { return asKubernetes }

var (
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)
	// A short commit hash such as 4471e02 has the form of a number.
	hashLike = regexp.MustCompile(`^[0-9]{2,}e[0-9]+$`)
)

// maxFileModeLength is the length of a file mode such as 02755. A longer number with a leading zero is an id.
const maxFileModeLength = 5

func (r *dataReader) scalar(node *yaml.Node, path model.Path) any {
	text := node.Value
	isQuotedOrBlock := node.Style != 0 && node.Style != yaml.TaggedStyle
	if isQuotedOrBlock || node.Style == yaml.TaggedStyle && node.Tag == "!!str" {
		return text
	}

	mode := r.modeOf(path)
	list, _ := manifest.Decode(manifest.Document{Text: []byte("- " + text)})
	switch value := manifest.Get(list, "0").(type) {
	case nil:
		return nil
	case bool:
		switch {
		case strings.EqualFold(text, "true") || strings.EqualFold(text, "false") || mode == asKubernetes:
			return value
		case mode == rejectAmbiguous:
			hint := fmt.Sprintf(`write %t, or "%s" in quotes`, value, text)
			r.fail(node, hint, "%s is %s, which YAML reads as either %t or text", path, text, value)
		}
	case int64, float64:
		switch {
		case leadingZero.MatchString(text) && (mode != asKubernetes || len(text) > maxFileModeLength):
			r.failNumber(node, path, "without its leading zero")
		case hashLike.MatchString(text) && mode != asKubernetes:
			r.failNumber(node, path, "with an exponent")
		case json.Valid([]byte(text)):
			return json.Number(text)
		default:
			return json.Number(fmt.Sprint(value))
		}
	}
	return text
}

// failNumber reports text that YAML would read as a number, and so change.
func (r *dataReader) failNumber(node *yaml.Node, path model.Path, how string) {
	shown := node.Value
	if isSensitive(path) {
		shown = "..."
	}
	hint := fmt.Sprintf(`put it in quotes: "%s"`, shown)
	finding := r.finding(node, hint, fmt.Sprintf("%s is %s, which YAML reads as a number %s", path, shown, how))
	finding.Rewrites = diag.Quote.Rewrites()
	r.faults = append(r.faults, finding)
}
