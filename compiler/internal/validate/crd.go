package validate

import (
	"cmp"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// definition is a CRD without its schemas, which are slow to decode into their Go type.
// Kubernetes' own validation of it is not used: it would link gRPC, and compile every CEL rule.
type definition struct {
	// thorough asks for the slow checks of the schemas as well.
	thorough bool

	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Group                 string                                        `json:"group"`
		Scope                 string                                        `json:"scope"`
		Names                 apiextensionsv1.CustomResourceDefinitionNames `json:"names"`
		PreserveUnknownFields bool                                          `json:"preserveUnknownFields"`
		Versions              []definitionVersion                           `json:"versions"`
		Conversion            *struct {
			Strategy string `json:"strategy"`
			Webhook  *struct {
				ClientConfig admissionv1.WebhookClientConfig `json:"clientConfig"`
				Versions     []string                        `json:"conversionReviewVersions"`
			} `json:"webhook"`
		} `json:"conversion"`
	} `json:"spec"`
}

type definitionVersion struct {
	Name               string                                           `json:"name"`
	Storage            bool                                             `json:"storage"`
	Deprecated         bool                                             `json:"deprecated"`
	DeprecationWarning *string                                          `json:"deprecationWarning"`
	Subresources       apiextensionsv1.CustomResourceSubresources       `json:"subresources"`
	Columns            []apiextensionsv1.CustomResourceColumnDefinition `json:"additionalPrinterColumns"`
}

func checkDefinition(root place, crd *definition) {
	p, spec := root.at("spec"), &crd.Spec
	if p.at("group").required(dnsName, spec.Group) && !strings.Contains(spec.Group, ".") {
		p.at("group").fail(`must be a domain with a dot, as in "example.com"`)
	}
	if want := spec.Names.Plural + "." + spec.Group; crd.Name != want && spec.Names.Plural != "" && spec.Group != "" {
		root.at("metadata", "name").fail("must be %s, the plural and then the group", quote(want))
	}
	if state, _ := apihelpers.GetAPIApprovalState(crd.Annotations); apihelpers.IsProtectedCommunityGroup(spec.Group) &&
		(state == apihelpers.APIApprovalMissing || state == apihelpers.APIApprovalInvalid) {
		root.at("metadata", "annotations", apiextensionsv1.KubeAPIApprovedAnnotation).
			fail(`must be a URL or start with "unapproved", since the group belongs to Kubernetes`)
	}
	oneOf(p.at("scope"), spec.Scope, "Namespaced", "Cluster")
	p.at("preserveUnknownFields").forbid(spec.PreserveUnknownFields, "to true; use x-kubernetes-preserve-unknown-fields in the schema")
	checkDefinitionNames(p.at("names"), spec.Names)

	names, stored := seen{}, 0
	for i, version := range spec.Versions {
		names.add(p.item("versions", i).at("name"), version.Name)
		checkDefinitionVersion(p.item("versions", i), version)
		if crd.thorough && len(p.problems) == 0 {
			checkSchemaThoroughly(p.item("versions", i).at("schema"))
		}
		if version.Storage {
			stored++
		}
	}
	if p.at("versions").require(len(spec.Versions) > 0) && stored != 1 {
		p.at("versions").fail("exactly one must have storage: true, not %d", stored)
	}
	if conversion, at := spec.Conversion, p.at("conversion"); conversion != nil {
		oneOf(at.at("strategy"), conversion.Strategy, "None", "Webhook")
		if conversion.Strategy == "Webhook" && at.at("webhook").require(conversion.Webhook != nil) {
			checkClientConfig(at.at("webhook", "clientConfig"), conversion.Webhook.ClientConfig)
			checkReviewVersions(at.at("webhook", "conversionReviewVersions"), conversion.Webhook.Versions)
		}
	}
}

func checkDefinitionNames(p place, names apiextensionsv1.CustomResourceDefinitionNames) {
	p.at("plural").required(serviceName, names.Plural)
	p.at("singular").optional(serviceName, names.Singular)
	p.at("kind").required(serviceName, strings.ToLower(names.Kind))
	p.at("listKind").optional(serviceName, strings.ToLower(names.ListKind))
	if names.Kind == cmp.Or(names.ListKind, "List") {
		p.at("listKind").fail("must differ from kind")
	}
	for i, name := range names.ShortNames {
		p.item("shortNames", i).matches(serviceName, name)
	}
	for i, name := range names.Categories {
		p.item("categories", i).matches(serviceName, name)
	}
}

func checkDefinitionVersion(p place, version definitionVersion) {
	p.at("name").required(serviceName, version.Name)
	p.at("deprecationWarning").forbid(version.DeprecationWarning != nil && !version.Deprecated, "unless deprecated is true")
	for i, column := range version.Columns {
		at := p.item("additionalPrinterColumns", i)
		at.at("name").require(column.Name != "")
		oneOf(at.at("type"), column.Type, "string", "integer", "number", "boolean", "date")
		defaultOr(at.at("format"), column.Format, "int32", "int64", "float", "double", "byte", "date", "date-time", "password")
		checkJSONPath(at.at("jsonPath"), column.JSONPath, ".")
	}
	if scale := version.Subresources.Scale; scale != nil {
		checkJSONPath(p.at("subresources", "scale", "specReplicasPath"), scale.SpecReplicasPath, ".spec.")
		checkJSONPath(p.at("subresources", "scale", "statusReplicasPath"), scale.StatusReplicasPath, ".status.")
	}
	if at := p.at("schema", "openAPIV3Schema"); at.require(at.value() != nil) {
		checkOpenAPI(at)
	}
}

func checkJSONPath(p place, path, prefix string) {
	if p.require(path != "") && !strings.HasPrefix(path, prefix) {
		p.fail("must start with %q", prefix)
	}
}
