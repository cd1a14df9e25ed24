package validate

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// schemaKey names one version of a CRD. Argo CD's own schemas have no digest.
type schemaKey struct {
	crd              model.Digest
	apiVersion, kind string
}

// customSchema is one version of a custom kind, ready for use.
type customSchema struct {
	structure *structural.Structural
	values    validation.SchemaValidator
	// rules gives nil if the schema has no CEL.
	rules func() *cel.Validator
	// dropsStatus is set when status is a subresource, which a create ignores.
	dropsStatus bool
	// replicas is the field that the scale subresource sets, if there is one.
	replicas model.Path
}

// schemaFor returns nil if there is no usable schema. A CRD's own faults are reported on the CRD.
func (v *Validator) schemaFor(o, crd *model.Object) *customSchema {
	key := schemaKey{apiVersion: o.APIVersion, kind: o.Kind}
	if crd == nil {
		return v.schemas.Get(key, func() *customSchema { return compileSchema(argoSchema(o.APIVersion, o.Kind)) })
	}
	key.crd = crd.Digest
	return v.schemas.Get(key, func() *customSchema { return compileVersion(crd, strings.TrimPrefix(o.APIVersion, o.Group()+"/")) })
}

func compileVersion(crd *model.Object, name string) *customSchema {
	var definition struct {
		Spec struct {
			Versions []struct {
				Name         string                                     `json:"name"`
				Schema       runtime.RawExtension                       `json:"schema"`
				Subresources apiextensionsv1.CustomResourceSubresources `json:"subresources"`
			} `json:"versions"`
		} `json:"spec"`
	}
	if kjson.UnmarshalCaseSensitivePreserveInts(crd.JSON, &definition) != nil {
		return nil
	}
	for _, version := range definition.Spec.Versions {
		var published apiextensionsv1.CustomResourceValidation
		var internal apiextensions.CustomResourceValidation
		if version.Name != name || kjson.UnmarshalCaseSensitivePreserveInts(version.Schema.Raw, &published) != nil ||
			apiextensionsv1.Convert_v1_CustomResourceValidation_To_apiextensions_CustomResourceValidation(&published, &internal, nil) != nil {
			continue
		}
		schema := compileSchema(internal.OpenAPIV3Schema)
		if schema == nil {
			return nil
		}
		schema.dropsStatus = version.Subresources.Status != nil
		if scale := version.Subresources.Scale; scale != nil {
			schema.replicas = strings.Split(strings.TrimPrefix(scale.SpecReplicasPath, "."), ".")
		}
		return schema
	}
	return nil
}

func compileSchema(props *apiextensions.JSONSchemaProps) *customSchema {
	if props == nil {
		return nil
	}
	structure, err := structural.NewStructural(props)
	// The server's algorithms may panic on a schema that is not structural.
	if err != nil || len(structural.ValidateStructural(nil, structure)) > 0 {
		return nil
	}
	values, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return nil
	}
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structure, true, celconfig.PerCallLimit) })
	return &customSchema{structure: structure, values: values, rules: rules}
}

// checkCustom takes the steps that the server takes to create a custom resource.
func (v *Validator) checkCustom(root place, o *model.Object, schema *customSchema) {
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
		between(root.at(schema.replicas...), &replicas, 0, 1<<31-1)
	}

	errs := validation.ValidateCustomResource(nil, object, schema.values)
	errs = append(errs, objectmeta.Validate(context.Background(), nil, object, schema.structure, false)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, schema.structure, object)...)
	if !root.malformed && !slices.ContainsFunc(errs, blocksRules) && len(root.misspelt) == 0 && !root.version.Before(25) && schema.rules() != nil {
		broken, _ := schema.rules().Validate(context.Background(), nil, schema.structure, object, nil, celconfig.RuntimeCELCostBudget)
		errs = append(errs, broken...)
	}
	root.serverErrors(withoutEchoes(errs))
}

// blocksRules reports whether CEL would meet a value that its types rule out.
func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}

// withoutEchoes drops the errors that have no field of their own and only repeat another.
func withoutEchoes(errs field.ErrorList) field.ErrorList {
	located := slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool {
		return err.Field == "<nil>" && (strings.Contains(err.Detail, "must validate") || strings.Contains(err.Detail, "Checked value must be"))
	})
	if len(located) == 0 {
		return errs
	}
	return located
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
				p.unknownField(key, outline(schema))
			case key == "metadata" && schema.XEmbeddedResource:
				v.goTypes.check(p.at(key), child, reflect.TypeFor[metav1.ObjectMeta]())
			case describe(child) == aMap || describe(child) == aList:
				v.reportPruned(p.at(key), child, keptChild, childSchema(schema, key))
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

func outline(schema *structural.Structural) fields {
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
