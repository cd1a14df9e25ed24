package reference

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// partsOf returns all the keys, ports or listeners of an object, or nil. One with none is there to be filled in.
func partsOf(object *model.Object) []string {
	var parts []string
	switch kube.KindOf(object) {
	case secret, configMap:
		if !hasMark(object, fillers) {
			parts = keysAt(object.Body(), "data", "stringData", "binaryData")
		}
	case gateway:
		parts = allStringsAt(object.Body(), "spec.listeners.*.name")
	case service:
		if manifest.String(object.Body(), "spec", "type") == "ExternalName" {
			return nil
		}
		for _, port := range manifest.Matches(object.Body(), "spec.ports.*.port") {
			parts = append(parts, fmt.Sprint(port))
		}
		parts = append(parts, allStringsAt(object.Body(), "spec.ports.*.name")...)
	}
	return parts
}

func keysAt(body any, patterns ...string) []string {
	var keys []string
	for _, pattern := range patterns {
		keys = append(keys, manifest.Keys(body, strings.Split(pattern, ".")...)...)
	}
	return keys
}

func certificateKeys(body map[string]any) []string {
	spec := manifest.Map(body, "spec")
	if spec["keystores"] != nil || spec["additionalOutputFormats"] != nil {
		return nil
	}
	return []string{"ca.crt", "tls.crt", "tls.key"}
}

func sealedSecretKeys(body map[string]any) []string {
	return keysAt(body, "spec.encryptedData", "spec.template.data")
}

func externalSecretKeys(body map[string]any) []string {
	spec := manifest.Map(body, "spec")
	template := manifest.Map(spec, "target", "template")
	policy := manifest.String(spec, "target", "creationPolicy")
	if policy == "Merge" || policy == "None" || manifest.List(template, "templateFrom") != nil {
		return nil
	}
	templated := manifest.Keys(template, "data")
	if templated != nil && template["mergePolicy"] != "Merge" {
		return templated
	}
	if len(manifest.List(spec, "dataFrom")) > 0 {
		return nil
	}
	return append(templated, allStringsAt(spec, "data.*.secretKey")...)
}
