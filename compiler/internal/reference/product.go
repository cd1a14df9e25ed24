package reference

import (
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/substring"
)

// product is one line of the products table.
type product struct {
	kind kube.GroupKind
	// names are globs. In them, {a|b} stands for each string at the pattern a or, with none, at b.
	// {name} is the object's own name.
	names []string
	// conditions, if there are any, are patterns of which one must find a string.
	conditions   []string
	anyNamespace bool
	// parts returns all the keys of the product, or nil.
	parts func(body map[string]any) []string
}

func makes(kind kube.GroupKind, names ...string) product { return product{kind: kind, names: names} }

func (p product) everywhere() product {
	p.anyNamespace = true
	return p
}

func (p product) when(patterns ...string) product {
	p.conditions = patterns
	return p
}

func (p product) with(parts func(map[string]any) []string) product {
	p.parts = parts
	return p
}

func productsOf(object *model.Object) []Product {
	var all []Product
	if _, canBeNamed := targets[kube.KindOf(object)]; canBeNamed && object.Name != "" {
		all = append(all, Product{ID{GroupKind: kube.KindOf(object), Name: object.Name}, partsOf(object)})
	}
	if object.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
		all = append(all, Product{ID: ID{GroupKind: storageClass, Name: defaultName}})
	}
	for _, each := range products[kube.KindOf(object)] {
		all = append(all, each.read(object)...)
	}
	if len(all) > 0 && isCopied(object) {
		copies := all[0].ID
		copies.Namespace = "*"
		all = append(all, Product{ID: copies})
	}
	return all
}

func (p product) read(object *model.Object) []Product {
	body := object.Body()
	if p.conditions != nil && allStringsAt(body, p.conditions...) == nil {
		return nil
	}
	made := Product{ID: ID{GroupKind: p.kind}}
	if p.anyNamespace {
		made.Namespace = "*"
	}
	if p.parts != nil && !hasMark(object, fillers) {
		made.Parts = p.parts(body)
	}
	var all []Product
	for _, template := range p.names {
		for _, name := range expand(template, object) {
			made.Name = name
			all = append(all, made)
		}
	}
	return all
}

// expand returns the names that a template of the products table gives.
func expand(template string, object *model.Object) []string {
	before, rest, hasField := strings.Cut(template, "{")
	if !hasField {
		return []string{template}
	}
	alternatives, after, _ := strings.Cut(rest, "}")
	var values []string
	for pattern := range strings.SplitSeq(alternatives, "|") {
		if pattern == "name" {
			pattern = "metadata.name"
		}
		if values == nil {
			values = allStringsAt(object.Body(), pattern)
		}
	}
	var names []string
	for _, ending := range expand(after, object) {
		for _, value := range values {
			names = append(names, before+value+ending)
		}
	}
	return names
}

// hasMark reports whether the key of one of an object's labels or annotations contains one of some texts.
func hasMark(object *model.Object, marks []string) bool {
	for _, metadata := range []map[string]string{object.Labels, object.Annotations} {
		for key := range metadata {
			if substring.ContainsAny(key, marks...) {
				return true
			}
		}
	}
	return false
}

// isCopied reports whether a controller copies an object, or the Secret that it stands for, to other namespaces.
func isCopied(object *model.Object) bool {
	if products[kube.KindOf(object)] == nil {
		return hasMark(object, copiers)
	}
	// The mark is in a template, whose place differs by kind.
	return substring.ContainsAny(string(object.JSON), copiers...)
}
