package earlier

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
)

func TestNewFindings(t *testing.T) {
	finding := func(file string, line int, object, message string, notes ...string) model.Diagnostic {
		d := model.Diagnostic{Rule: "rule", Object: object, Message: message, Excerpt: "  key: value"}
		d.Position = model.Position{File: file, Line: line}
		for _, note := range notes {
			d.Notes = append(d.Notes, model.Note{Message: note})
		}
		return d
	}
	type list = []model.Diagnostic
	web := finding("a.yaml", 3, "Application/web", "web is wrong")
	again := finding("a.yaml", 1, "Application/web", "web is wrong")
	api := finding("a.yaml", 3, "Application/api", "api is wrong")
	other := finding("a.yaml", 3, "Application/web", "web is late")
	with := func(severity model.Severity, extent model.Extent, clusters ...string) list {
		d := web
		d.Severity = severity
		d.Extent = extent
		d.Clusters = clusters
		return list{d}
	}
	alone := model.Extent{}
	shared := model.Extent{OtherSubjects: 1}
	twice := model.Extent{OtherLines: 1, OtherSubjects: 1}
	const failure, warning = model.Error, model.Warning
	inBoth := with(failure, alone, "dev", "prd")
	for name, test := range map[string]struct{ old, current, want list }{
		"moved":          {list{web}, list{again}, list{}},
		"renamed":        {list{web}, list{finding("b.yaml", 9, "Application/web", "web is wrong")}, list{}},
		"repeated":       {list{web}, list{again, web}, list{again}},
		"another fault":  {list{web}, list{other}, list{other}},
		"another object": {list{web}, list{api}, list{api}},

		"an error reaches another Application":  {with(failure, alone), with(failure, shared), with(failure, shared)},
		"an error reaches another cluster":      {with(failure, alone, "dev"), inBoth, inBoth},
		"an error reaches less":                 {with(failure, shared), with(failure, alone), list{}},
		"an error's one cluster gets a name":    {with(failure, alone), with(failure, alone, "dev"), list{}},
		"a warning reaches another Application": {with(warning, alone), with(warning, shared), list{}},
		"a warning stands for another line":     {with(warning, alone), with(warning, twice), with(warning, twice)},

		"counts and lists": {
			list{finding("a.yaml", 3, "", "2 files clash: a, b; see b.yaml:4")},
			list{finding("a.yaml", 5, "", "3 files clash: a, b, c; see c.yaml:9")},
			list{},
		},
		"another member of its group comes first": {
			list{web},
			list{finding("a.yaml", 3, "Application/api", "api is wrong", "the same for web (2 Applications in all)")},
			list{},
		},
	} {
		if diff := cmp.Diff(test.want, newFindings(test.old, test.current)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
