package validate

import (
	"regexp/syntax"
	"slices"

	"github.com/garboard/garboard/internal/manifest"
)

// checkOpenAPI checks that a CRD's schema is structural. It reads the decoded
// maps in one pass, because a fleet holds megabytes of these.
func checkOpenAPI(p place) {
	root := manifest.Map(p.value())
	defaultOr(p.at("type"), manifest.String(root, "type"), "object")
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
		p.at("items").require(node["items"] != nil)
	default:
		if nodeType != "" || !untyped {
			oneOf(p.at("type"), nodeType, "object", "array", "string", "integer", "number", "boolean")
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
			p.at(keyword).forbid(true, "together with properties")
		}
	case "pattern":
		if _, err := syntax.Parse(manifest.String(value), syntax.Perl); err != nil {
			p.at(keyword).fail("is not a regular expression in Go's syntax")
		}
	case "default":
		if want, got := schemaTypeWords(manifest.String(node, "type")), describe(value); want != "" && want != got && want != aNumber {
			p.at(keyword).wrongType(want)
		}
	case "uniqueItems":
		p.at(keyword).forbid(value == true, "to true; use x-kubernetes-list-type: set")
	case "$ref":
		p.at(keyword).forbid(true, "in a CRD")
	case "x-kubernetes-list-type":
		oneOf(p.at(keyword), manifest.String(value), "atomic", "set", "map")
		p.at("x-kubernetes-list-map-keys").require(value != "map" || len(manifest.List(node, "x-kubernetes-list-map-keys")) > 0)
	case "x-kubernetes-map-type":
		oneOf(p.at(keyword), manifest.String(value), "atomic", "granular")
	case "x-kubernetes-list-map-keys":
		for i, key := range manifest.Strings(value) {
			if manifest.Get(node, "items", "properties", key) == nil {
				p.item(keyword, i).fail("the items have no property %s", quote(key))
			}
		}
	}
}
