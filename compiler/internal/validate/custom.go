package validate

import (
	"context"
	"maps"
	"reflect"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// checkCustom takes the steps that the server takes to create a custom resource.
func (v *Validator) checkCustom(root place, o *model.Object, schema *customSchema) {
	if schema.replicas == nil && schema.plain.passes(root.body) {
		return
	}

	object := runtime.DeepCopyJSON(root.body)
	pruning.Prune(object, schema.structure, true)
	v.reportPruned(root, root.body, object, schema.structure)
	if o.Name == "" {
		manifest.Map(object, "metadata")["name"] = o.GenerateName + "xxxxx"
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, schema.structure)
	defaulting.Default(object, schema.structure)
	if schema.dropsStatus {
		delete(object, "status")
	}
	if replicas, ok := manifest.Get(object, schema.replicas...).(int64); ok {
		between(root.child(schema.replicas...), &replicas, 0, 1<<31-1)
	}

	errs := validation.ValidateCustomResource(nil, object, schema.values)
	if !root.malformed {
		errs = append(errs, objectmeta.Validate(context.Background(), nil, object, schema.structure, false)...)
	}
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, schema.structure, object)...)
	wellFormed := !root.malformed && len(root.misspelt) == 0 && !slices.ContainsFunc(errs, blocksRules)
	if wellFormed && !root.version.Before(25) && schema.rules() != nil {
		const budget = celconfig.RuntimeCELCostBudget
		broken, _ := schema.rules().Validate(context.Background(), nil, schema.structure, object, nil, budget)
		errs = append(errs, broken...)
	}
	root.serverErrors(errs)
}

// blocksRules reports whether CEL would meet a value that its types rule out.
func blocksRules(err *field.Error) bool {
	switch err.Type {
	case field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong,
		field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid:
		return true
	}
	return false
}

// reportPruned reports each field that pruning took from a value.
func (v *Validator) reportPruned(p place, written, kept any, schema *structural.Structural) {
	if schema == nil {
		return
	}
	switch written := written.(type) {
	case []any:
		for i, item := range written {
			v.reportPruned(p.index(i), item, kept.([]any)[i], schema.Items)
		}
	case map[string]any:
		for key, child := range written {
			keptChild, wasKept := kept.(map[string]any)[key]
			switch {
			case !wasKept && schema.Type != "object" && schema.Type != "":
				// The map itself is the fault, and is reported as a wrong type.
			case !wasKept:
				p.unknownField(key, knownFields(schema))
			case key == "metadata" && schema.XEmbeddedResource:
				v.goTypes.check(p.child(key), child, reflect.TypeFor[metav1.ObjectMeta]())
			case typeOf(child) == aMap || typeOf(child) == aList:
				v.reportPruned(p.child(key), child, keptChild, childSchema(schema, key))
			}
		}
	}
}

func childSchema(schema *structural.Structural, key string) *structural.Structural {
	if child, ok := schema.Properties[key]; ok {
		return &child
	}
	if schema.AdditionalProperties != nil {
		return schema.AdditionalProperties.Structural
	}
	return nil
}

func knownFields(schema *structural.Structural) fields {
	known := fields{}
	for name, child := range schema.Properties {
		if child.Items != nil {
			child = *child.Items
		}
		if name != "status" {
			known[name] = slices.Collect(maps.Keys(child.Properties))
		}
	}
	return known
}
