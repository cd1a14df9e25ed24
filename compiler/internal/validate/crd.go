package validate

import (
	"cmp"
	"encoding/json"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/garboard/garboard/internal/manifest"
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

// withoutSchemas returns a CRD as JSON for a definition. Even skipping over its schemas would be slow.
func withoutSchemas(crd map[string]any) []byte {
	var versions []any
	for _, version := range manifest.List(crd, "spec", "versions") {
		versions = append(versions, manifest.With(manifest.Map(version), nil, "schema"))
	}
	text, _ := json.Marshal(manifest.With(crd, versions, "spec", "versions")) // it was decoded from JSON
	return text
}

func checkDefinition(root place, crd *definition) {
	p := root.child("spec")
	spec := &crd.Spec
	checkDefinitionGroup(root, crd)
	oneOf(p.child("scope"), spec.Scope, "Namespaced", "Cluster")
	p.child("preserveUnknownFields").
		forbid(spec.PreserveUnknownFields, "to true; use x-kubernetes-preserve-unknown-fields in the schema")
	checkDefinitionNames(p.child("names"), spec.Names)
	checkDefinitionVersions(p, crd)

	if conversion := spec.Conversion; conversion != nil {
		at := p.child("conversion")
		oneOf(at.child("strategy"), conversion.Strategy, "None", "Webhook")
		if conversion.Strategy == "Webhook" && at.child("webhook").require(conversion.Webhook != nil) {
			checkClientConfig(at.child("webhook", "clientConfig"), conversion.Webhook.ClientConfig)
			checkReviewVersions(at.child("webhook", "conversionReviewVersions"), conversion.Webhook.Versions)
		}
	}
}

func checkDefinitionGroup(root place, crd *definition) {
	group, plural := crd.Spec.Group, crd.Spec.Names.Plural
	if root.child("spec", "group").required(dnsName, group) && !strings.Contains(group, ".") {
		root.child("spec", "group").fail(`must be a domain with a dot, as in "example.com"`)
	}

	wantName := plural + "." + group
	if plural != "" && group != "" && crd.Name != wantName {
		root.child("metadata", "name").fail("must be %s, the plural and then the group", quote(wantName))
	}

	approval, _ := apihelpers.GetAPIApprovalState(crd.Annotations)
	lacksApproval := approval == apihelpers.APIApprovalMissing || approval == apihelpers.APIApprovalInvalid
	if lacksApproval && apihelpers.IsProtectedCommunityGroup(group) {
		root.child("metadata", "annotations", apiextensionsv1.KubeAPIApprovedAnnotation).
			fail(`must be a URL or start with "unapproved", since the group belongs to Kubernetes`)
	}
}

func checkDefinitionVersions(p place, crd *definition) {
	names := nameSet{}
	stored := 0
	for i, version := range crd.Spec.Versions {
		at := p.item("versions", i)
		names.add(at.child("name"), version.Name)
		checkDefinitionVersion(at, version)
		if crd.thorough && len(p.problems) == 0 {
			checkSchemaThoroughly(at.child("schema"))
		}
		if version.Storage {
			stored++
		}
	}
	if p.child("versions").require(len(crd.Spec.Versions) > 0) && stored != 1 {
		p.child("versions").fail("exactly one must have storage: true, not %d", stored)
	}
}

func checkDefinitionNames(p place, names apiextensionsv1.CustomResourceDefinitionNames) {
	p.child("plural").required(serviceName, names.Plural)
	p.child("singular").optional(serviceName, names.Singular)
	p.child("kind").required(serviceName, strings.ToLower(names.Kind))
	p.child("listKind").optional(serviceName, strings.ToLower(names.ListKind))
	if names.Kind == cmp.Or(names.ListKind, "List") {
		p.child("listKind").fail("must differ from kind")
	}
	for i, name := range names.ShortNames {
		p.item("shortNames", i).matches(serviceName, name)
	}
	for i, name := range names.Categories {
		p.item("categories", i).matches(serviceName, name)
	}
}

func checkDefinitionVersion(p place, version definitionVersion) {
	p.child("name").required(serviceName, version.Name)
	hasStrayWarning := version.DeprecationWarning != nil && !version.Deprecated
	p.child("deprecationWarning").forbid(hasStrayWarning, "unless deprecated is true")
	for i, column := range version.Columns {
		at := p.item("additionalPrinterColumns", i)
		at.child("name").require(column.Name != "")
		oneOf(at.child("type"), column.Type, "string", "integer", "number", "boolean", "date")
		defaultOr(at.child("format"), column.Format,
			"int32", "int64", "float", "double", "byte", "date", "date-time", "password")
		checkJSONPath(at.child("jsonPath"), column.JSONPath, ".")
	}
	if scale := version.Subresources.Scale; scale != nil {
		checkJSONPath(p.child("subresources", "scale", "specReplicasPath"), scale.SpecReplicasPath, ".spec.")
		checkJSONPath(p.child("subresources", "scale", "statusReplicasPath"), scale.StatusReplicasPath, ".status.")
	}
	if at := p.child("schema", "openAPIV3Schema"); at.require(at.value() != nil) {
		checkOpenAPI(at)
	}
}

func checkJSONPath(p place, path, prefix string) {
	if p.require(path != "") && !strings.HasPrefix(path, prefix) {
		p.fail("must start with %q", prefix)
	}
}
