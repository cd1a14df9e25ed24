package fix

import (
	"testing"

	"github.com/garboard/garboard/compiler/model"
)

func TestWhatMayTakeThePlaceOfAFinding(t *testing.T) {
	finding := func(severity model.Severity, rule string, line int) model.Diagnostic {
		at := model.Position{File: "a.cue", Line: line}
		return model.Diagnostic{Severity: severity, Rule: rule, Position: at, Message: at.String()}
	}
	warning := finding(model.Warning, "unknown-value", 1)
	invalid := finding(model.Error, "invalid-object", 1)
	schema := finding(model.Error, "schema", 1)
	otherWarning := finding(model.Warning, "value-type", 2)
	otherInvalid := finding(model.Error, "invalid-object", 2)
	thirdInvalid := finding(model.Error, "invalid-object", 3)
	for name, c := range map[string]struct {
		mended model.Diagnostic
		after  []model.Diagnostic
		isKept bool
	}{
		"nothing":                      {warning, nil, true},
		"itself":                       {warning, []model.Diagnostic{warning}, false},
		"another warning":              {warning, []model.Diagnostic{otherWarning}, true},
		"two warnings":                 {warning, []model.Diagnostic{otherWarning, otherWarning}, false},
		"an error for a warning":       {warning, []model.Diagnostic{otherInvalid}, false},
		"an error of the same rule":    {invalid, []model.Diagnostic{otherInvalid}, true},
		"two errors":                   {invalid, []model.Diagnostic{otherInvalid, thirdInvalid}, false},
		"an error of another rule":     {invalid, []model.Diagnostic{finding(model.Error, "render", 2)}, false},
		"a source that is not checked": {invalid, []model.Diagnostic{finding(model.Warning, "not-checked", 2)}, false},
		"errors that it hid":           {schema, []model.Diagnostic{otherInvalid, thirdInvalid}, true},
	} {
		before := []model.Diagnostic{c.mended}
		if objection := judge([]remedy{{findings: before}}, before, c.after); (objection == "") != c.isKept {
			t.Errorf("%s: the objection is %q", name, objection)
		}
	}
}
