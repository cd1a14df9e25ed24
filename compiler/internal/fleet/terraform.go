package fleet

import (
	"maps"

	"github.com/garboard/garboard/internal/manifest"
)

// isTerraformState recognises a state file, and what `terraform show -json` prints of a state or a plan.
func isTerraformState(values map[string]any) bool {
	return values["terraform_version"] != nil && (values["format_version"] != nil || values["version"] != nil) &&
		(values["outputs"] != nil || values["resources"] != nil || values["values"] != nil || values["planned_values"] != nil)
}

// keepPublicOutputs reduces a state to the outputs that are not sensitive, where they are.
// Its resources are left unread, since their attributes hold every secret in the clear.
func (v *varLayer) keepPublicOutputs() {
	state := v.Values
	v.Values = map[string]any{}
	for _, place := range [][]string{{"outputs"}, {"values", "outputs"}, {"planned_values", "outputs"}} {
		outputs := maps.Clone(manifest.Map(state, place...))
		for _, name := range manifest.Keys(outputs) {
			if manifest.Get(outputs, name, "sensitive") == true {
				v.sensitive = append(v.sensitive, name)
				delete(outputs, name)
			}
		}
		if outputs != nil {
			v.Values = manifest.With(v.Values, outputs, place...)
		}
	}
}
