package fleet

import (
	"bytes"
	"encoding/json"

	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

type addonSpec struct {
	Project   string   `json:"project"`
	Namespace string   `json:"namespace"`
	Needs     []string `json:"needs"`
	After     []string `json:"after"`
	First     bool     `json:"first"`
	Helm      *struct {
		Chart    string `json:"chart"`
		Repo     string `json:"repo"`
		Git      string `json:"git"`
		Release  string `json:"release"`
		SkipCRDs bool   `json:"skipCrds"`
		chartSpec
	} `json:"helm"`
	Kustomize string   `json:"kustomize"`
	APIs      []string `json:"apis"`
	// Overrides holds only those that match.
	Overrides []overrideSpec `json:"overrides"`
	Ignore    []diag.Ignore  `json:"ignore"`
	contentSpec
}

type overrideSpec struct {
	// Params keeps its numbers as they were written, so it is not decoded with the rest.
	Params map[string]any `json:"-"`
	Unset  []string       `json:"unset"`
	chartSpec
	contentSpec
}

// chartSpec and contentSpec are the parts that an addon shares with an override.
type chartSpec struct {
	Version     string            `json:"version"`
	HelmVersion model.HelmVersion `json:"helmVersion"`
	ValuesFiles []fileSpec        `json:"valuesFiles"`
	Values      *valuesSpec       `json:"values"`
}

type contentSpec struct {
	Manifests   []Manifests    `json:"manifests"`
	Resources   map[string]any `json:"resources"`
	Patches     []patchSpec    `json:"patches"`
	Application map[string]any `json:"application"`
	OnRemove    string         `json:"onRemove"`
}

type patchSpec struct {
	Target   *Target         `json:"target"`
	Patch    json.RawMessage `json:"patch"`
	Path     string          `json:"path"`
	Optional bool            `json:"optional"`
}

// UnmarshalJSON accepts a bare path too.
func (m *Manifests) UnmarshalJSON(data []byte) error {
	type fields Manifests
	return unmarshalTextOr(data, &m.Path, (*fields)(m))
}

// unmarshalTextOr decodes a field that is either a string or a struct.
func unmarshalTextOr(data []byte, text *string, fields any) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, text)
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(data, fields)
}
