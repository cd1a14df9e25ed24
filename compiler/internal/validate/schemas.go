package validate

import (
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/spec"
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/model"
)

// schemaKey names one version of a CRD. Argo CD's own schemas have no digest.
type schemaKey struct {
	crd              model.Digest
	apiVersion, kind string
}

// customSchema is one version of a custom kind, ready for use.
type customSchema struct {
	structure *structural.Structural
	plain     *plainSchema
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
	if crd != nil {
		own := key
		own.crd = crd.Digest
		version := strings.TrimPrefix(o.APIVersion, o.Group()+"/")
		// A CRD of v1beta1 gives none.
		if schema := v.schemas.Get(own, func() *customSchema { return compileVersion(crd, version) }); schema != nil {
			return schema
		}
	}
	return v.schemas.Get(key, func() *customSchema { return compileSchema(argoSchema(o.APIVersion, o.Kind)) })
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
		if version.Name != name {
			continue
		}
		schema := compileSchema(decodeSchema(version.Schema.Raw))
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
	var openAPI spec.Schema
	if validation.ConvertJSONSchemaPropsWithPostProcess(props, &openAPI, keepUniversalFormats) != nil {
		return nil
	}
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structure, true, celconfig.PerCallLimit) })
	return &customSchema{
		structure: structure,
		plain:     plainRoot(structure),
		values:    validation.NewSchemaValidatorFromOpenAPI(&openAPI),
		rules:     rules,
	}
}

// keepUniversalFormats clears the formats that only recent servers enforce, those of numbers among them.
func keepUniversalFormats(node *spec.Schema) error {
	if node.Type.Contains("integer") || node.Type.Contains("number") {
		node.Format = ""
	}
	return validation.StripUnsupportedFormatsPostProcessorForVersion(utilversion.MajorMinor(1, 16))(node)
}

// decodeSchema reads the "schema" field of a CRD's version. It gives nil if that is malformed.
func decodeSchema(data []byte) *apiextensions.JSONSchemaProps {
	var published apiextensionsv1.CustomResourceValidation
	if kjson.UnmarshalCaseSensitivePreserveInts(data, &published) != nil {
		return nil
	}
	var internal apiextensions.CustomResourceValidation
	convert := apiextensionsv1.Convert_v1_CustomResourceValidation_To_apiextensions_CustomResourceValidation
	if convert(&published, &internal, nil) != nil {
		return nil
	}
	return internal.OpenAPIV3Schema
}
