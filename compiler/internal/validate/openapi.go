package validate

import (
	"context"
	"encoding/json"
	"regexp/syntax"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celmodel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/garboard/garboard/internal/manifest"
)

// fullCheckLimit is the size, as JSON, of the largest CRD whose defaults and CEL rules
// are checked. Larger ones are generated, and would take most of a compile's time.
const fullCheckLimit = 16 << 10

// checkSchemaThoroughly has the server's own code check the "schema" field of a CRD's version.
func checkSchemaThoroughly(p place) {
	data, _ := json.Marshal(p.value())
	props := decodeSchema(data)
	if props == nil {
		return
	}
	p = p.child("openAPIV3Schema")
	structure, err := structural.NewStructural(props)
	if err != nil {
		p.fail("%s", oneLine(err.Error()))
		return
	}
	path := field.NewPath(p.path[0], p.path[1:]...)
	errs := structural.ValidateStructural(path, structure)
	if len(errs) == 0 {
		checkCELRules(p, structure, true)
	}
	if len(errs) == 0 && len(p.problems) == 0 {
		errs, _ = defaulting.ValidateDefaults(context.Background(), path, structure, true, true)
	}
	p.serverErrors(errs)
}

func checkCELRules(p place, node *structural.Structural, isRoot bool) {
	if len(node.XValidations) > 0 && !p.version.Before(25) {
		selfType := celmodel.SchemaDeclType(node, isRoot || node.XEmbeddedResource)
		baseEnv := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
		results, _ := cel.Compile(node, selfType, celconfig.PerCallLimit, baseEnv, cel.StoredExpressionsEnvLoader())
		for i, result := range results {
			at := p.item("x-kubernetes-validations", i).child("rule")
			if at.require(strings.TrimSpace(node.XValidations[i].Rule) != "") && result.Error != nil {
				firstLine, _, _ := strings.Cut(result.Error.Detail, "\n")
				at.fail("%s", oneLine(strings.Replace(firstLine, "ERROR: <input>:", "at ", 1)))
			}
		}
	}
	for name, child := range node.Properties {
		checkCELRules(p.child("properties", name), &child, false)
	}
	if node.Items != nil {
		checkCELRules(p.child("items"), node.Items, false)
	}
	if values := node.AdditionalProperties; values != nil && values.Structural != nil {
		checkCELRules(p.child("additionalProperties"), values.Structural, false)
	}
}

// checkOpenAPI checks that a CRD's schema is structural. It reads the decoded
// maps in one pass, because a fleet holds megabytes of these.
func checkOpenAPI(p place) {
	root := manifest.Map(p.value())
	defaultOr(p.child("type"), manifest.String(root, "type"), "object")
	p.path = slices.Grow(p.path, 64)
	checkSchemaNode(p, root)
}

// checkSchemaNode reuses the memory of p.path, so it reports only at fields below it.
func checkSchemaNode(p place, node map[string]any) {
	nodeType := manifest.String(node, "type")
	untyped := node["x-kubernetes-int-or-string"] == true || node["x-kubernetes-preserve-unknown-fields"] == true
	switch nodeType {
	case "string", "integer", "number", "boolean", "object":
	case "array":
		p.child("items").require(node["items"] != nil)
	default:
		if nodeType != "" || !untyped {
			oneOf(p.child("type"), nodeType, "object", "array", "string", "integer", "number", "boolean")
		}
	}
	for keyword, value := range node {
		if value != nil {
			checkKeyword(p, node, keyword)
		}
	}
}

func checkKeyword(p place, node map[string]any, keyword string) {
	value := node[keyword]
	switch keyword {
	case "properties":
		for name, child := range manifest.Map(value) {
			checkSchemaNode(place{p.report, append(p.path, keyword, name)}, manifest.Map(child))
		}
	case "items", "additionalProperties":
		if child, isMap := value.(map[string]any); isMap {
			checkSchemaNode(place{p.report, append(p.path, keyword)}, child)
		}
		if keyword == "additionalProperties" && value != true && len(manifest.Map(node, "properties")) > 0 {
			p.child(keyword).forbid(true, "together with properties")
		}
	case "pattern":
		if _, err := syntax.Parse(manifest.String(value), syntax.Perl); err != nil {
			p.child(keyword).fail("is not a regular expression in Go's syntax")
		}
	case "default":
		want := schemaTypeWords(manifest.String(node, "type"))
		if want != "" && want != aNumber && want != typeOf(value) {
			p.child(keyword).wrongType(want)
		}
	case "uniqueItems":
		p.child(keyword).forbid(value == true, "to true; use x-kubernetes-list-type: set")
	case "$ref":
		p.child(keyword).forbid(true, "in a CRD")
	case "x-kubernetes-list-type":
		oneOf(p.child(keyword), manifest.String(value), "atomic", "set", "map")
		const mapKeys = "x-kubernetes-list-map-keys"
		p.child(mapKeys).require(value != "map" || len(manifest.List(node, mapKeys)) > 0)
	case "x-kubernetes-map-type":
		oneOf(p.child(keyword), manifest.String(value), "atomic", "granular")
	case "x-kubernetes-list-map-keys":
		for i, key := range manifest.Strings(value) {
			if manifest.Get(node, "items", "properties", key) == nil {
				p.item(keyword, i).fail("the items have no property %s", quote(key))
			}
		}
	}
}
