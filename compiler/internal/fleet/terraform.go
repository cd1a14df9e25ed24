package fleet

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/manifest"
)

// isTerraformState recognises a state file, and what `terraform show -json` prints of a state or a plan.
func isTerraformState(values map[string]any) bool {
	hasAny := func(fields ...string) bool {
		return slices.ContainsFunc(fields, func(field string) bool { return values[field] != nil })
	}
	return hasAny("terraform_version") && hasAny("format_version", "version") &&
		hasAny("outputs", "resources", "values", "planned_values")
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
