package fleet

import (
	"fmt"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"github.com/garboard/garboard/internal/memo"
)

// shape is one node of the embedded schema. Plain data is checked against
// shapes, not unified with the schema, because CUE stops at a struct's first
// fault and describes it in terms of definitions that the user never saw.
type shape struct {
	value cue.Value
	kinds cue.Kind
	// want says in plain words what a scalar must be.
	want, doc string
	fields    map[string]*shape
	required  []string
	// rest is the shape of any other field; nil when the struct is closed.
	rest *shape
	item *shape

	verdicts memo.Map[any, bool]
}

type schemaShapes struct {
	root, name, fleet, project, cluster, addon, policy *shape
}

var shapes = sync.OnceValue(func() schemaShapes {
	context := cuecontext.New()
	definitions := context.CompileString(Schema())
	if err := definitions.Err(); err != nil {
		panic(fmt.Sprintf("the embedded schema does not compile: %v", err))
	}
	deriver := deriver{anyStruct: context.CompileString("{...}"), anyList: context.CompileString("[...]")}
	root := deriver.shape(definitions.LookupPath(cue.ParsePath("#Root")), "")
	fleet := root.fields["fleet"]
	return schemaShapes{
		root: root, fleet: fleet, name: fleet.fields["name"],
		project: root.fields["projects"].rest, cluster: root.fields["clusters"].rest,
		addon: root.fields["addons"].rest, policy: root.fields["policies"].rest,
	}
})

type deriver struct{ anyStruct, anyList cue.Value }

func (d deriver) shape(value cue.Value, want string) *shape {
	if attribute := value.Attribute("want"); attribute.Err() == nil {
		want, _ = attribute.String(0)
	}
	form := &shape{value: value, kinds: value.IncompleteKind(), want: want}
	if form.kinds == cue.TopKind {
		return form
	}
	// Unifying picks the one alternative of that kind.
	only := func(kind cue.Kind, all cue.Value) cue.Value {
		if form.kinds == kind {
			return value
		}
		return value.Unify(all)
	}
	if form.kinds&cue.ListKind != 0 {
		form.item = d.shape(only(cue.ListKind, d.anyList).LookupPath(cue.MakePath(cue.AnyIndex)), want)
	}
	if form.kinds&cue.StructKind != 0 {
		d.addFields(form, only(cue.StructKind, d.anyStruct))
	}
	return form
}

func (d deriver) addFields(form *shape, value cue.Value) {
	form.fields = map[string]*shape{}
	for fields, _ := value.Fields(cue.Optional(true)); fields.Next(); {
		name := fields.Selector().Unquoted()
		field := d.shape(fields.Value(), "")
		for _, comment := range fields.Value().Doc() {
			field.doc = strings.TrimSpace(comment.Text())
		}
		form.fields[name] = field
		if fields.Selector().ConstraintType() == cue.RequiredConstraint {
			form.required = append(form.required, name)
		}
	}
	if len(form.fields) == 0 {
		form.rest = d.shape(value.LookupPath(cue.MakePath(cue.AnyString)), "")
	}
}

// admits reports whether a scalar satisfies the shape's constraint.
func (s *shape) admits(scalar any) bool {
	return s.verdicts.Get(scalar, func() bool {
		return s.value.FillPath(cue.Path{}, expression(scalar)).Validate(cue.Concrete(true)) == nil
	})
}
