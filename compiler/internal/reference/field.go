package reference

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// field is one line of the fields table.
type field struct {
	// name is a pattern for stringsAt, which leads to the name of an object of the kind to.
	name   string
	to     kube.GroupKind
	effect Effect
	// hasKind is set when a kind and a group beside the name may replace to.
	hasKind bool
	// hasNamespace is set when a namespace may stand beside the name.
	hasNamespace bool
	// parts is a pattern that starts beside the name.
	parts string
	// exception is a pattern that starts at the top. Where it finds a string, the field means something else.
	exception string
	// locate reads a field that is not simply a name.
	locate  func(text string) (namespace, name string)
	implied bool
}

// awaits, names and mayName make the fields whose effects are Blocked, Broken and Tolerated.
func awaits(to kube.GroupKind, name string) field { return field{name: name, to: to, effect: Blocked} }
func names(to kube.GroupKind, name string) field  { return field{name: name, to: to, effect: Broken} }
func mayName(to kube.GroupKind, name string) field {
	return field{name: name, to: to, effect: Tolerated}
}

// calls makes the field of a URL, which may be that of a Service.
func calls(pattern string) field {
	return field{name: pattern, to: service, effect: Blocked, locate: splitServiceURL, implied: true}
}

func splitServiceURL(address string) (namespace, name string) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	name, domain, _ := strings.Cut(parsed.Hostname(), ".")
	namespace, _, _ = strings.Cut(domain, ".")
	return namespace, name
}

// splitHost reads a Service's short or full name. Any other host gives no name.
func splitHost(host string) (namespace, name string) {
	qualified, isFull := strings.CutSuffix(host, ".svc.cluster.local")
	name, namespace, _ = strings.Cut(qualified, ".")
	if namespace != "" && !isFull {
		return "", ""
	}
	return namespace, name
}

// splitQualified reads "namespace/name".
func splitQualified(text string) (namespace, name string) {
	namespace, name, _ = strings.Cut(text, "/")
	return namespace, name
}

func inNamespace(namespace string) func(string) (string, string) {
	return func(name string) (string, string) { return namespace, name }
}

func (f field) typed() field {
	f.hasKind = true
	return f
}

func (f field) namespaced() field {
	f.hasNamespace = true
	return f
}

func (f field) located(locate func(string) (namespace, name string)) field {
	f.locate = locate
	return f
}

func (f field) part(pattern string) field {
	f.parts = pattern
	return f
}

func (f field) unless(pattern string) field {
	f.exception = pattern
	return f
}

func referencesOf(object *model.Object) []Reference {
	var references []Reference
	for _, each := range fields[kube.KindOf(object)] {
		references = append(references, each.read(object.Body(), nil)...)
	}
	switch kube.KindOf(object) {
	case ingress:
		// The AWS load balancer controller takes such a backend for the name of an annotation.
		references = slices.DeleteFunc(references, func(each Reference) bool { return each.Part == "use-annotation" })
	case storageClass:
		// The class is healthy without its driver, but its claims are not.
		references = append(references, Reference{To: driverOf(object), Effect: Blocked, Implied: true})
	case autoscaler:
		if readsResourceMetrics(object) {
			metrics := ID{GroupKind: apiService, Name: metricsAPI}
			path := model.Path{"spec", "metrics"}
			references = append(references, Reference{To: metrics, Path: path, Effect: Blocked})
		}
	}
	return append(references, classesOfClaims(object)...)
}

// readsResourceMetrics reports whether an autoscaler goes by CPU or memory, as one without metrics does.
func readsResourceMetrics(object *model.Object) bool {
	types := allStringsAt(object.Body(), "spec.metrics.*.type")
	return types == nil || slices.Contains(types, "Resource")
}

func driverOf(class *model.Object) ID {
	return ID{GroupKind: csiDriver, Name: manifest.String(class.Body(), "provisioner")}
}

// read returns the references that a field makes in a body, which is at a path in its object.
func (f field) read(body any, at model.Path) []Reference {
	if f.exception != "" && allStringsAt(body, f.exception) != nil {
		return nil
	}
	var references []Reference
	for path, name := range stringsAt(body, f.name) {
		parent := path[:len(path)-1]
		beside := manifest.Map(body, parent...)
		reference := Reference{To: f.idOf(name, beside), Path: slices.Concat(at, path), Effect: f.effect}
		if _, isKnown := targets[reference.To.GroupKind]; !isKnown {
			continue
		}
		reference.Implied = f.implied
		reference.CanNameNamespace = f.hasNamespace || f.locate != nil
		if beside["optional"] == true {
			reference.Effect = Optional
		}
		references = append(references, f.withParts(reference, beside)...)
	}
	return references
}

func (f field) idOf(name string, beside map[string]any) ID {
	id := ID{GroupKind: f.to, Name: name}
	if f.hasNamespace {
		id.Namespace = manifest.String(beside, "namespace")
	}
	if f.locate != nil {
		id.Namespace, id.Name = f.locate(name)
	}
	if !f.hasKind {
		return id
	}
	id.Kind = cmp.Or(manifest.String(beside, "kind"), id.Kind)
	if apiVersion := manifest.String(beside, "apiVersion"); apiVersion != "" {
		id.Group = (&model.Object{APIVersion: apiVersion}).Group()
	}
	id.Group = cmp.Or(manifest.String(beside, "group"), manifest.String(beside, "apiGroup"), id.Group)
	return id
}

// withParts returns a copy of a reference for each part that it asks for, or else the reference alone.
func (f field) withParts(whole Reference, beside map[string]any) []Reference {
	var references []Reference
	if f.parts != "" {
		for path, part := range manifest.Matches(beside, f.parts) {
			reference := whole
			reference.Part = fmt.Sprint(part)
			reference.PartPath = slices.Concat(whole.Path[:len(whole.Path)-1], path)
			references = append(references, reference)
		}
	}
	if references == nil {
		return []Reference{whole}
	}
	return references
}

// classesOfClaims returns the StorageClass that each of an object's claims waits for.
func classesOfClaims(object *model.Object) []Reference {
	pattern, hasClaims := claimFields[kube.KindOf(object)]
	if !hasClaims {
		return nil
	}
	var references []Reference
	for path, spec := range manifest.Matches(object.Body(), pattern) {
		name, isNamed := manifest.Get(spec, "storageClassName").(string)
		if isNamed && name == "" || manifest.String(spec, "volumeName") != "" {
			continue // it binds to a volume that exists
		}
		references = append(references, Reference{
			To:      ID{GroupKind: storageClass, Name: cmp.Or(name, defaultName)},
			Path:    append(path, "storageClassName"),
			Effect:  Blocked,
			Implied: !isNamed,
		})
	}
	return references
}
