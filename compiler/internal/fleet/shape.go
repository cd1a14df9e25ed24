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

	admitted memo.Map[any, bool]
}

type schemaShapes struct {
	root, name, fleet, project, cluster, addon, policy, transform *shape
}

var shapes = sync.OnceValue(func() schemaShapes {
	context := cuecontext.New()
	definitions := context.CompileString(Schema())
	if err := definitions.Err(); err != nil {
		panic(fmt.Sprintf("the embedded schema does not compile: %v", err))
	}
	builder := shapeBuilder{anyStruct: context.CompileString("{...}"), anyList: context.CompileString("[...]")}
	root := builder.shape(definitions.LookupPath(cue.ParsePath("#Root")), "")
	fleet := root.fields["fleet"]
	return schemaShapes{
		root:      root,
		fleet:     fleet,
		name:      fleet.fields["name"],
		project:   root.fields["projects"].rest,
		cluster:   root.fields["clusters"].rest,
		addon:     root.fields["addons"].rest,
		policy:    root.fields["policies"].rest,
		transform: root.fields["transforms"].rest,
	}
})

type shapeBuilder struct{ anyStruct, anyList cue.Value }

func (b shapeBuilder) shape(value cue.Value, want string) *shape {
	if attribute := value.Attribute("want"); attribute.Err() == nil {
		want, _ = attribute.String(0)
	}
	result := &shape{value: value, kinds: value.IncompleteKind(), want: want}
	if result.kinds == cue.TopKind {
		return result
	}
	// Unifying picks the one alternative of that kind.
	only := func(kind cue.Kind, all cue.Value) cue.Value {
		if result.kinds == kind {
			return value
		}
		return value.Unify(all)
	}
	if result.kinds&cue.ListKind != 0 {
		result.item = b.shape(only(cue.ListKind, b.anyList).LookupPath(cue.MakePath(cue.AnyIndex)), want)
	}
	if result.kinds&cue.StructKind != 0 {
		b.addFields(result, only(cue.StructKind, b.anyStruct))
	}
	return result
}

func (b shapeBuilder) addFields(result *shape, value cue.Value) {
	result.fields = map[string]*shape{}
	for fields, _ := value.Fields(cue.Optional(true)); fields.Next(); {
		name := fields.Selector().Unquoted()
		field := b.shape(fields.Value(), "")
		for _, comment := range fields.Value().Doc() {
			field.doc = strings.TrimSpace(comment.Text())
		}
		result.fields[name] = field
		if fields.Selector().ConstraintType() == cue.RequiredConstraint {
			result.required = append(result.required, name)
		}
	}
	if len(result.fields) == 0 {
		result.rest = b.shape(value.LookupPath(cue.MakePath(cue.AnyString)), "")
	}
}

// admits reports whether a scalar satisfies the shape's constraint.
func (s *shape) admits(scalar any) bool {
	return s.admitted.Get(scalar, func() bool {
		return s.value.FillPath(cue.Path{}, expression(scalar)).Validate(cue.Concrete(true)) == nil
	})
}
